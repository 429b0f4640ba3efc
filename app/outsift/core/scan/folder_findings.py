"""What is wrong with the folders themselves: several that are one topic, or one that holds two."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from outsift.core.features.embedding import unit_rows
from outsift.core.features.projection import Matrix
from outsift.core.scan.similarity import Nearest, top_columns

_RIVALS = 3
_TOLD_APART = 0.7
"""The least chance that a document of one folder outscores one of the other, for the two to be different topics."""
_LEAST_PART, _LEAST_SHARE = 10, 0.15
_MOST_LINKS = 0.05
_MOST_LIKENESS = 0.0

Rows = NDArray[np.intp]


def one_topic(scores: Matrix, folder: NDArray[np.int32]) -> list[list[int]]:
    """All folders, in groups that the out-of-sample scores cannot tell apart. A group starts with its largest."""
    folders = scores.shape[1]
    members = [np.flatnonzero(folder == number) for number in range(folders)]
    mean = np.array([scores[rows].mean(axis=0) for rows in members])
    # Less its mean over the folders, a score is not higher for a larger folder.
    closest = top_columns(mean - mean.mean(axis=0), min(_RIVALS + 1, folders))

    def alike(one: int, other: int) -> bool:
        ours, theirs = (scores[members[n], one] - scores[members[n], other] for n in (one, other))
        area = np.searchsorted(np.sort(theirs), ours).mean() / len(theirs)  # under the ROC curve
        return area + np.sqrt((1 / len(ours) + 1 / len(theirs)) / 12) < _TOLD_APART  # with its standard error

    pairs = [(one, other) for one in range(folders) for other in closest[one] if one == other or alike(one, other)]
    graph = coo_array((np.ones(len(pairs)), np.array(pairs, np.intp).reshape(-1, 2).T), (folders, folders))
    count, group = connected_components(graph, directed=False)
    by_size = np.argsort([-len(rows) for rows in members], kind="stable")
    return [by_size[group[by_size] == number].tolist() for number in range(count)]


def two_topics(points: Matrix, nearest: Nearest, members: Rows) -> list[Rows]:
    """A folder's two parts, if they have nothing in common: the larger first, each from its most typical document.

    `points` are centred on the collection, so unrelated parts point away from each other.
    """
    if len(members) < 2 * _LEAST_PART:
        return []
    own = points[members] - points[members].mean(axis=0)
    direction = own[np.argmax((own**2).sum(axis=1))]
    for _ in range(10):  # The power method finds the main axis, from which 2-means starts.
        direction = unit_rows((own @ direction @ own)[None])[0]
    side = own @ direction > 0
    for _ in range(10):
        if side.all() or not side.any():
            return []
        centres = np.array([points[members[part]].mean(axis=0) for part in (side, ~side)])
        side = (points[members] - centres.mean(axis=0)) @ (centres[0] - centres[1]) > 0
    parts = [members[side], members[~side]]
    if min(map(len, parts)) < max(_LEAST_PART, _LEAST_SHARE * len(members)):
        return []
    links = [[np.isin(nearest.indices[part, :5], other).mean() for other in parts] for part in parts]
    likeness = unit_rows(centres).prod(axis=0).sum()
    apart = max(links[0][1], links[1][0]) < _MOST_LINKS and min(links[0][0], links[1][1]) > 0.5
    if not apart or likeness > _MOST_LIKENESS:
        return []
    typical = (
        part[np.argsort(-points[part] @ centre, kind="stable")] for part, centre in zip(parts, centres, strict=True)
    )
    return sorted(typical, key=len, reverse=True)
