"""Context inliers: one row from each big cluster of the rows that no detector flagged (sections 5.2 and 5.3)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.projection import Matrix, Rows, squared_lengths
from outsift.core.features.vectors import Features
from outsift.core.hod.candidates import Population
from outsift.core.hod.threshold import LOWEST_TAU
from outsift.core.hod.training import Model
from outsift.core.step import NO_KIND, Kind

MAX_ADMIN_DECISIONS = 60
SAMPLE = 8_000
"""A group's pivots come from this many of its rows. Its other rows then join the big clusters' pivots."""
MAX_PIVOTS = 512
"""Rows that none of them takes count as clusters of one, which are never big."""
RELAXATION = 0.05
BIG_CLUSTERS_COVER = 0.9
_PIVOTS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Context:
    cluster: NDArray[np.int32]
    """For each original row, its big cluster or NO_KIND. A cluster's number is the id of its kind."""
    inliers: Rows
    """For each cluster, its context inlier."""
    deputies: Rows
    """For each cluster, its next most central row, which settles split votes; in a cluster of one, the same row."""
    reviewed: NDArray[np.bool_]
    """For each cluster, whether the admin is asked to confirm it."""

    def kinds(self, features: Features, population: Population, decisions: Mapping[int, bool]) -> list[Kind]:
        clustered = self.cluster != NO_KIND
        sizes = np.bincount(self.cluster[clustered], population.copies[clustered])
        groups = features.table.groups
        return [
            Kind(
                id=id,
                examples=(row,),
                size=int(sizes[id]),
                belongs=decisions.get(id, True),
                pending=bool(self.reviewed[id]) and id not in decisions,
                group=None if groups is None else groups[row],
            )
            for id, row in enumerate(self.inliers.tolist())
        ]


def find_context(
    features: Features, population: Population, model: Model, tau: float, beta: float, rng: np.random.Generator
) -> Context:
    big: list[Rows] = []
    overlooked: list[Rows] = []
    for rows in population.by_group(rng.permutation(population.original)).values():
        flagged = population.flagged[rows]
        found = _big_clusters(model, population, rows[~flagged], tau, beta)
        room = max(0, MAX_ADMIN_DECISIONS - len(found))
        overlooked += _flagged_clusters(model, population, rows[flagged], found, _sizeable(len(rows)))[:room]
        big += found
    big += overlooked[:MAX_ADMIN_DECISIONS]

    cluster = np.full(features.rows, NO_KIND, np.int32)
    for id, members in enumerate(big):
        cluster[members] = id
    inliers, deputies = np.array([_two_most_central(features.vectors, members) for members in big]).T
    doubt = [population.flagged[members[0]] + population.suspicion[members].mean() for members in big]
    reviewed = np.zeros(len(big), bool)
    reviewed[np.argsort(doubt)[-MAX_ADMIN_DECISIONS:]] = True
    return Context(cluster, inliers, deputies, reviewed)


def pivot_clusters(model: Model, rows: Rows, tau: float) -> list[Rows]:
    """The first row left is a pivot, and takes all rows left whose probability with it is above τ."""
    clusters: list[Rows] = []
    while len(rows) and len(clusters) < MAX_PIVOTS:
        left = np.ones(len(rows), bool)
        for pivot, near in enumerate(model.probability(rows[:_PIVOTS_AT_ONCE], rows) > tau):
            if left[pivot]:
                near[pivot] = True
                clusters.append(rows[near & left])
                left &= ~near
        rows = rows[left]
    return clusters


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


def _big_clusters(model: Model, population: Population, rows: Rows, tau: float, beta: float) -> list[Rows]:
    """τ is relaxed while it leaves more big clusters than the admin can confirm.

    An outlier that headed a cluster unseen would vouch for its whole kind.
    """
    while True:
        clusters, sizes = _sampled_clusters(model, population, rows, tau)
        left_over = [1] * (len(rows[:SAMPLE]) - sum(sizes))
        by_rank = set(big_clusters(np.array(sizes + left_over), beta).tolist())
        sizeable = _sizeable(len(rows[:SAMPLE]))
        big = [members for index, members in enumerate(clusters) if index in by_rank or sizes[index] >= sizeable]
        if len(big) <= MAX_ADMIN_DECISIONS or tau <= LOWEST_TAU:
            return _completed(model, big, rows, tau)
        tau = max(LOWEST_TAU, tau - RELAXATION)


def _flagged_clusters(model: Model, population: Population, rows: Rows, big: list[Rows], size: float) -> list[Rows]:
    """Clusters of at least this size among the flagged rows that are unlike every big cluster, largest first.

    The detectors flag the whole of a kind that is sparse or far from the rest, and only the admin can say that it
    belongs. The members remain candidates, so a loose cluster does no harm.
    """
    rows = rows[_first_pivot_above(model, big, rows, LOWEST_TAU) == NO_KIND]
    clusters, sizes = _sampled_clusters(model, population, rows, LOWEST_TAU)
    scale = max(1, len(rows) / SAMPLE)
    largest = [clusters[index] for index in np.argsort(sizes, kind="stable")[::-1] if sizes[index] * scale >= size]
    return _completed(model, largest, rows, LOWEST_TAU)


def _sampled_clusters(model: Model, population: Population, rows: Rows, tau: float) -> tuple[list[Rows], list[int]]:
    """Clusters of the first SAMPLE rows, and their sizes. `rows` holds an original once for each of its copies."""
    sampled, copies = np.unique(rows[:SAMPLE], return_counts=True)
    # The paper draws pivots at random. The least suspect rows lie in dense regions and make larger clusters.
    clusters = pivot_clusters(model, sampled[np.argsort(population.suspicion[sampled], kind="stable")], tau)
    return clusters, [int(copies[np.searchsorted(sampled, members)].sum()) for members in clusters]


def _completed(model: Model, clusters: list[Rows], rows: Rows, tau: float) -> list[Rows]:
    """The clusters, joined by the rows that were not sampled."""
    rest = np.setdiff1d(rows, rows[:SAMPLE])
    joins = _first_pivot_above(model, clusters, rest, tau)
    return [np.append(members, rest[joins == index]) for index, members in enumerate(clusters)]


def _first_pivot_above(model: Model, clusters: list[Rows], rows: Rows, tau: float) -> Rows:
    pivots, found = np.array([members[0] for members in clusters]), np.full(len(rows), NO_KIND)
    for start in range(0, len(rows) if clusters else 0, SAMPLE):
        near = model.probability(pivots, rows[start : start + SAMPLE]) > tau
        found[start : start + SAMPLE] = np.where(near.any(axis=0), near.argmax(axis=0), NO_KIND)
    return found


def _sizeable(rows: int) -> float:
    """A cluster this large is big whatever its rank, or the last tenth of a table of many kinds would be outliers."""
    return max(10, 0.005 * rows)


def _two_most_central(vectors: Matrix, members: Rows) -> Rows:
    points = vectors[members]
    return np.resize(members[np.argsort(squared_lengths(points - points.mean(axis=0)), kind="stable")[:2]], 2)
