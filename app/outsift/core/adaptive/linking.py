"""Questions that confirm a group or merge two."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from outsift.core.adaptive.groups import Group, link_weights, merging_weight
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Floats, Mask
from outsift.core.step import Question
from outsift.core.voting import Pair

RIVALS = 2
"""A group that annotators found is told apart from this many of the nearest; one that belongs, from the nearest."""
MOST_BOXES = 8
"""Two groups whose votes stay inconclusive after this many boxes are left apart."""
HOPE = 5.0
"""Votes that fall short of merging two groups by less than this weight call for another box."""


def comparisons(now: Situation) -> list[Question]:
    """Set groups against the ones that they might be, the most promising first.

    A round's boxes form a forest over the groups, so that no merge can make another of them needless.
    """
    if not now.groups:
        return []
    promise, wanted = _promise(now)
    tree = np.arange(len(now.groups))
    questions = []
    while (gains := np.sort(promise * wanted * (tree[:, None] != tree))[:, -now.settings.k :].sum(axis=1)).any():
        index = int(gains.argmax())
        group = now.groups[index]
        # Two kinds confirm each other by merging, so the first round keeps its places for that.
        options = list(_example(now, group)) if now.reading.shown and now.settings.k > 1 else []
        for other in np.lexsort((-promise[index], ~wanted[index])):
            option = next((point for point in now.groups[other].points if now.fresh(group.anchor, point)), None)
            welcome = promise[index, other] > 0 and tree[other] != tree[index] and len(options) < now.settings.k
            if welcome and option is not None:
                options.append(option)
                tree[tree == tree[other]] = tree[index]
        wanted[index] = False
        if options:
            questions.append(Question(group.anchor, tuple(options)))
    if len(questions) < 2:
        # With the merging all but over, a kind that has found no twin to confirm it needs its own examples.
        busy = {question.target for question in questions}
        unconfirmed = [group for group in now.groups if group.belongs and not group.settled]
        questions += [
            Question(group.anchor, own)
            for group in unconfirmed
            if group.anchor not in busy and not now.waiting[group.anchor] and (own := _example(now, group))
        ]
    return questions


def _example(now: Situation, group: Group) -> tuple[int, ...]:
    """An example that could settle the group, if it needs one and has one."""
    return tuple(point for point in group.presumed if not group.settled and now.fresh(group.anchor, point))[:1]


def _promise(now: Situation) -> tuple[Floats, Mask]:
    """Groups × groups: how likely a box is to merge the two, and whether that is worth a question."""
    merging = merging_weight(now.reading, now.shown, len(now.space))
    between, met = _between(now, link_weights(now.reading, merging))
    shown = np.array([bool(group.shown) for group in now.groups])
    matters = shown | [now.space.counts[group.members].sum() > 2 for group in now.groups]
    possible = matters & matters[:, None] & ((now.belongs == now.belongs[:, None]) | ~(shown & shown[:, None]))
    np.fill_diagonal(possible, False)
    centres = np.array([now.space.vectors[group.points].mean(axis=0) for group in now.groups])
    rank = np.where(possible, cdist(centres, centres), np.inf).argsort(axis=1).argsort(axis=1)

    ready = ~now.waiting[[group.anchor for group in now.groups]]
    possible &= ready & ready[:, None]
    unmet = possible & (met == 0)
    short = merging - between
    doubtful = possible & ~unmet & (met < MOST_BOXES) & ((between > 0) | (short < HOPE))
    # Kinds that the admin refused need no merging, unless annotators found them and the admin may be spared one.
    near = unmet & (rank < np.where(shown, now.belongs, RIVALS)[:, None])
    return doubtful + unmet / (1 + np.minimum(rank, rank.T)), doubtful | near | near.T


def _between(now: Situation, weights: Mapping[Pair, float]) -> tuple[Floats, NDArray[np.intp]]:
    """Groups × groups: the weight of the votes between two groups, and the number of boxes."""
    size = len(now.groups)
    between, met = np.zeros((size, size)), np.zeros((size, size), np.intp)
    group_of = {point: index for index, group in enumerate(now.groups) for point in group.points}
    for key in now.reading.shown:
        a, b = group_of.get(key[0], -1), group_of.get(key[1], -1)
        if a >= 0 and b >= 0 and a != b:
            between[a, b] = between[b, a] = between[a, b] + weights.get(key, 0.0)
            met[a, b] = met[b, a] = met[a, b] + 1
    return between, met
