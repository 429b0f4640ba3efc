"""Three unsupervised detectors, scored as PyOD scores them: higher is more suspect. KNN and LOF share one graph."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from outsift.core.features.neighbours import Neighbours, nearest
from outsift.core.features.projection import Matrix, sample

CBLOF_CLUSTERS = 8
CBLOF_SAMPLE = 100_000
BIG_CLUSTERS_COVER = 0.9


class Scores(NamedTuple):
    knn: Matrix
    lof: Matrix
    cblof: Matrix


def knn(graph: Neighbours) -> Matrix:
    """The distance to the last of a point's neighbours (Ramaswamy et al. 2000)."""
    return graph.distances[:, -1]


def lof(graph: Neighbours) -> Matrix:
    """The local outlier factor: the density around a point's neighbours over its own (Breunig et al. 2000)."""
    density = 1 / (np.maximum(graph.distances, knn(graph)[graph.indices]).mean(axis=1) + 1e-10)
    return density[graph.indices].mean(axis=1) / density


def cblof(points: Matrix, beta: float) -> Matrix:
    """The distance to the centre of the nearest big cluster (He et al. 2003, without the weighting by size)."""
    distinct = len(np.unique(points[sample(len(points), 1_000)], axis=0))
    kmeans = KMeans(min(CBLOF_CLUSTERS, distinct), random_state=0).fit(points[sample(len(points), CBLOF_SAMPLE)])
    centres, labels = kmeans.cluster_centers_, kmeans.predict(points)
    big = big_clusters(np.bincount(labels, minlength=len(centres)), beta)
    return nearest(centres[big], points, 1).distances[:, 0]


def big_clusters(sizes: NDArray[np.intp], beta: float) -> NDArray[np.intp]:
    """The big clusters, largest first (He et al. 2003, definition 1).

    They hold 90% of the rows, and go on to a gap where the next cluster is `beta` times smaller if there is one.
    An earlier gap does not count, as a kind with a tenth of the rows would then be small beside one with half.
    """
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranked = sizes[order]
    covered = ranked.cumsum() >= BIG_CLUSTERS_COVER * ranked.sum()
    gap = np.append(ranked[:-1] >= beta * ranked[1:], False)
    return order[: (covered & gap if (covered & gap).any() else covered).argmax() + 1]
