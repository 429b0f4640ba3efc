"""Nearest neighbours and clusters of dense vectors, on faiss."""

from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from app.core.features.projection import Matrix, sample

EXACT_UP_TO = 15_000
_PROBES = 12


class Neighbours(NamedTuple):
    """One row for each query, nearest first."""

    distances: Matrix
    indices: NDArray[np.int32]


def nearest(points: Matrix, queries: Matrix, k: int) -> Neighbours:
    """The k points nearest to each query, or all of them if there are fewer; exact, by Euclidean distance."""
    squared, indices = faiss.knn(queries, points, min(k, len(points)))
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
    kmeans = faiss.Kmeans(points.shape[1], min(clusters, len(points)), niter=20, seed=seed, min_points_per_centroid=1)
    kmeans.train(points[sample(len(points), 256 * clusters)])
    return kmeans.centroids, nearest(kmeans.centroids, points, 1).indices[:, 0]


def _approximate(points: Matrix, k: int) -> Neighbours:
    index = faiss.index_factory(points.shape[1], f"IVF{int(len(points) ** 0.5)},Flat")
    index.train(points[sample(len(points), 40 * index.nlist)])
    index.add(points)
    index.nprobe = _PROBES
    squared, indices = index.search(points, k)
    found = Neighbours(np.sqrt(squared), indices.astype(np.int32))
    short = indices[:, -1] < 0
    found.distances[short], found.indices[short] = nearest(points, points[short], k)
    return found
