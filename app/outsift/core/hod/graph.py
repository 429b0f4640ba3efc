"""The bipartite graph of candidates and context inliers (section 4.1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from outsift.core.features.projection import Matrix, Rows
from outsift.core.hod.candidates import Population
from outsift.core.hod.context import Context
from outsift.core.hod.training import Model
from outsift.core.step import NO_KIND

NO_ROW = -1
MEMBERS = 500
"""A candidate is compared with about this many members of its group's clusters, which keeps the work linear."""
SHOWN_WEIGHT = 0.3
"""Definition 4.1 takes a cluster's likeliest member alone. Annotators see its context inlier, so that counts too."""
_BATCH = 4_096


@dataclass(frozen=True, eq=False)
class Graph:
    candidates: Rows
    """Ascending."""
    closest: Rows
    """Candidates × h: the context inliers of the likeliest clusters, best first; NO_ROW where there are fewer."""
    likelihood: Matrix
    """Each candidate's likelihood with its closest cluster (definition 4.1)."""

    @property
    def green(self) -> NDArray[np.bool_]:
        """Presumed inliers, which have an edge to their closest context inlier alone. The others are red."""
        return self.likelihood > 0.5


def closest_clusters(likelihoods: Matrix, alike: Matrix, h: int) -> Rows:
    """For each row of a matrix of candidates × clusters, up to h clusters in the order in which to try them.

    One kind often makes many clusters, which would crowd out all others. So each choice lowers the likelihood of the
    clusters that are `alike` to it, as a failed match would. With `alike` zero, these are the paper's h closest.
    """
    left, chosen = likelihoods.astype(float), []
    for _ in range(min(h, len(alike))):
        chosen.append(left.argmax(axis=1))
        left *= 1 - alike[chosen[-1]]
        left[np.arange(len(left))[:, None], np.column_stack(chosen)] = -1
    return np.column_stack(chosen)


def build_graph(model: Model, population: Population, context: Context, refused: list[int], h: int) -> Graph:
    """The candidates are the flagged rows, the small clusters and the clusters that the admin refused."""
    rows = population.originals
    vouching = np.isin(rows, [context.inliers, context.deputies])
    outside = np.isin(context.cluster[rows], [NO_KIND, *refused]) | (population.flagged[rows] & ~vouching)
    candidates = np.setdiff1d(rows[outside], context.inliers[refused])
    graph = Graph(candidates, np.full((len(candidates), h), NO_ROW), np.zeros(len(candidates), np.float32))
    waiting = population.by_group(candidates)
    for group, accepted in population.by_group(rows[~outside]).items():
        members = _thinned(accepted, context.cluster)
        clusters, starts = np.unique(context.cluster[members], return_index=True)
        inliers = context.inliers[clusters]
        alike = model.probability(inliers, inliers)
        for start in range(0, len(waiting.get(group, ())), _BATCH):
            batch = waiting[group][start : start + _BATCH]
            likeliest = np.maximum.reduceat(model.log_odds(batch, members), starts, axis=1)
            likelihoods = expit((1 - SHOWN_WEIGHT) * likeliest + SHOWN_WEIGHT * model.log_odds(batch, inliers))
            at = np.searchsorted(candidates, batch)
            graph.closest[at, : len(inliers)] = inliers[closest_clusters(likelihoods, alike, h)]
            graph.likelihood[at] = likelihoods.max(axis=1)
    return graph


def _thinned(members: Rows, cluster: NDArray[np.int32]) -> Rows:
    """Members in order of cluster: at even steps, and the first of each."""
    members = members[np.argsort(cluster[members], kind="stable")]
    kept = np.diff(cluster[members], prepend=NO_KIND) > 0
    kept[:: -(-len(members) // MEMBERS)] = True
    return members[kept]
