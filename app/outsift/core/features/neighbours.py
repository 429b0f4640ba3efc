"""Nearest neighbours and clusters of dense vectors, on faiss."""

from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from outsift.core.features.projection import Matrix, Rows, sample, squared_lengths

EXACT_UP_TO = 15_000
_CELL = 256
_PROBES = 18
_LARGEST_CELL = 2_048
"""Equal points all fall into one cell, of which a sample then serves."""


class Neighbours(NamedTuple):
    """One row for each query, nearest first."""

    distances: Matrix
    indices: NDArray[np.int32]


def nearest(points: Matrix, queries: Matrix, k: int) -> Neighbours:
    """The k points nearest to each query, or all of them if there are fewer; exact, by Euclidean distance."""
    k = min(k, len(points))
    if not len(queries):  # on several threads, faiss would divide by zero and end the process
        return Neighbours(np.empty((0, k), np.float32), np.empty((0, k), np.int32))
    squared, indices = faiss.knn(queries, points, k)
    return Neighbours(np.sqrt(np.maximum(squared, 0)), indices.astype(np.int32))


def neighbour_graph(points: Matrix, k: int) -> Neighbours:
    """The k other points nearest to each point: exact up to EXACT_UP_TO points, and approximate beyond."""
    found = nearest(points, points, k + 1) if len(points) <= EXACT_UP_TO else _approximate(points, k + 1)
    # Rounding can put a near twin ahead of the point itself, so it is not always the first that goes.
    itself = found.indices == np.arange(len(points))[:, None]
    itself[~itself.any(axis=1), -1] = True
    return Neighbours(*(array[~itself].reshape(len(points), -1) for array in found))


def cluster(points: Matrix, clusters: int, seed: int = 0) -> tuple[Matrix, NDArray[np.int32]]:
    """The centres that k-means finds on a sample, and each point's nearest centre."""
    centres = _centres(points[sample(len(points), 256 * clusters)], min(clusters, len(points)), 20, seed)
    return centres, nearest(centres, points, 1).indices[:, 0]


def _centres(points: Matrix, clusters: int, iterations: int, seed: int = 0) -> Matrix:
    kmeans = faiss.Kmeans(points.shape[1], clusters, niter=iterations, seed=seed, min_points_per_centroid=1)
    kmeans.train(points)
    return np.asarray(kmeans.centroids)


def _approximate(points: Matrix, k: int) -> Neighbours:
    """An inverted file: each point is compared with the points of its nearest k-means cells.

    Going cell by cell makes the comparisons matrix products, which is faster than faiss's own index.
    """
    cells = len(points) // _CELL
    probed = nearest(_centres(points[sample(len(points), 24 * cells)], cells, 5), points, _PROBES).indices
    squares = squared_lengths(points)
    heap = faiss.ResultHeap(len(points), k)
    for members, probes in zip(_places(probed[:, 0], cells), _places(probed.ravel(), cells), strict=True):
        members = members[sample(len(members), _LARGEST_CELL)]
        doubled = -2 * points[members].T
        for start in range(0, len(probes) if len(members) else 0, _LARGEST_CELL):
            queries = probes[start : start + _LARGEST_CELL] // probed.shape[1]
            partial = points[queries] @ doubled
            partial += squares[members]
            heap.add_result_subset(queries, partial, members)
    heap.finalize()
    heap.D += squares[:, None]
    found = Neighbours(np.sqrt(np.maximum(heap.D, 0, out=heap.D), out=heap.D), heap.I.astype(np.int32))
    short = found.indices[:, -1] < 0
    found.distances[short], found.indices[short] = nearest(points, points[short], k)
    return found


def _places(cells: NDArray[np.int32], count: int) -> list[Rows]:
    """For each cell, where it occurs."""
    return np.split(np.argsort(cells, kind="stable"), np.bincount(cells, minlength=count).cumsum()[:-1])
