"""Questions about the groups themselves: to confirm one, to merge two, and to found one where none fits."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from app.core.adaptive.situation import Situation
from app.core.adaptive.space import Floats, Mask
from app.core.features.neighbours import nearest
from app.core.packing import pack
from app.core.step import Question
from app.core.voting import pair

RIVALS = 3
"""A group is told apart from this many of the groups nearest to it."""
SIZEABLE = 0.004
"""A kind with less than this share of the rows is presumed not to belong, and the admin is spared it."""


def sizeable(now: Situation) -> float:
    return max(3, SIZEABLE * len(now.space.point))


def opening(now: Situation) -> list[Question]:
    """Set the largest group against all others. Where most of the table is of one kind, that merges them at once."""
    order = np.lexsort((-now.sizes, ~now.belongs))
    anchors = [now.groups[index].members[0] for index in order if now.belongs[index] or not now.belongs.any()]
    pairs = [(anchors[0], other) for other in [*now.groups[order[0]].presumed[:1], *anchors[1:]]] if anchors else []
    return pack(pairs, now.settings.k)


def comparisons(now: Situation) -> list[Question]:
    """Set each group that matters against its own unconfirmed examples and the nearest groups that it might be."""
    if not now.groups:
        return []
    between, met = _between(now)
    centres = np.array([now.space.vectors[group.points].mean(axis=0) for group in now.groups])
    by_distance = nearest(centres, centres, len(centres)).indices
    settled = np.array([group.settled for group in now.groups])
    matters = now.belongs | (now.sizes >= sizeable(now)) | [len(group.members) > 2 for group in now.groups]
    waiting = now.among(now.reading.unanswered)
    busy = np.zeros(len(now.groups), bool)
    questions = []
    for index in np.argsort(-now.sizes, kind="stable"):
        group = now.groups[index]
        if busy[index] or not matters[index] or waiting[group.members[0]]:
            continue
        hinted = np.array([bool(other.shown) for other in now.groups])
        possible = matters & ((now.belongs == group.belongs) | ~hinted | (not group.shown))
        rivals = [other for other in by_distance[index] if other != index and possible[other]]
        doubtful = [other for other in rivals if between[index, other] > 0 and met[index, other] < 4]
        unmet = [other for other in rivals if not met[index, other]]
        lonely = len(rivals) - len(unmet) < RIVALS and (group.belongs or not group.shown)
        unconfirmed = [] if settled[index] else group.presumed
        if not (doubtful or (unmet and lonely) or (unconfirmed and group.belongs)):
            continue
        target = group.members[0]
        options = [point for point in unconfirmed if pair(target, point) not in now.reading.shown][:1]
        for other in doubtful + unmet:
            option = _partner(now, other, target)
            if option is not None and len(options) < now.settings.k:
                options.append(option)
                busy[other] |= other == (doubtful + unmet)[0] or other in doubtful
                met[index, other] = met[other, index] = met[index, other] + 1
        if options:
            questions.append(Question(target, tuple(options)))
    return questions


def foundings(now: Situation) -> Iterator[Question]:
    """Set a stray against the unexplained points nearest to it, in each region of them that might be a kind."""
    space, belief = now.space, now.belief
    small = np.append([len(group.members) < 3 and not group.shown for group in now.groups], True)
    unexplained = np.flatnonzero(belief.flagged & small[belief.group] & small[now.member])
    strays = belief.evidence[unexplained] > 1
    if not strays.any():
        return
    links = space.neighbours[unexplained]
    graph = space.graph[unexplained][:, unexplained]
    _, region = connected_components(graph, directed=False)
    rows = np.bincount(region, space.counts[unexplained])
    company = np.isin(links, unexplained).sum(axis=1)
    tried = _tried(now, unexplained)
    least = sizeable(now) if _kinds_may_be_missing(now) else max(sizeable(now), 0.02 * len(space.point), 15)
    for index in np.argsort(-rows, kind="stable"):
        inside = region == index
        if rows[index] < least:
            break
        founders = np.flatnonzero(inside & strays & ~tried)
        if len(founders) and (inside & tried).sum() < 1 + rows[index] / least / 2:
            target = int(unexplained[founders[company[founders].argmax()]])
            others = unexplained[inside & (unexplained != target)]
            if len(others):
                close = others[nearest(space.vectors[others], space.vectors[[target]], now.settings.k).indices[0]]
                options = tuple(point for point in close.tolist() if pair(target, point) not in now.reading.shown)
                if options:
                    yield Question(target, options)


def _tried(now: Situation, unexplained: np.ndarray) -> Mask:
    """Which of these points have been the target of a founding question: they have met two others of them."""
    inside = set(unexplained.tolist())
    met = [point for key in now.reading.shown if inside.issuperset(key) for point in key]
    return np.bincount(np.array(met, np.intp), minlength=len(now.space))[unexplained] >= 2


def _kinds_may_be_missing(now: Situation) -> bool:
    """Good and Turing's argument: kinds that the admin met just once suggest others that they have not met."""
    return bool(now.belongs.sum() != 1)


def _between(now: Situation) -> tuple[Floats, np.ndarray]:
    """Groups × groups: the weight of the votes between the members of two groups, and the boxes between anchors."""
    size = len(now.groups)
    between, met = np.zeros((size, size)), np.zeros((size, size), int)
    for key in now.reading.shown:
        a, b = now.member[key[0]], now.member[key[1]]
        if a >= 0 and b >= 0 and a != b:
            between[a, b] = between[b, a] = between[a, b] + now.reading.weights.get(key, 0.0)
            met[a, b] = met[b, a] = met[a, b] + 1
    return between, met


def _partner(now: Situation, group: int, target: int) -> int | None:
    return next((point for point in now.groups[group].points if pair(target, point) not in now.reading.shown), None)
