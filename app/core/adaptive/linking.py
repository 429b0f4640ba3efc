"""Questions that confirm a group or merge two."""

import numpy as np
from numpy.typing import NDArray

from app.core.adaptive.groups import merging_weight
from app.core.adaptive.situation import Situation
from app.core.adaptive.space import Floats
from app.core.features.neighbours import nearest
from app.core.step import Question

RIVALS = 3
"""A group is told apart from this many others, the nearest first."""
MOST_BOXES = 4
"""Two groups whose votes stay inconclusive after this many boxes are left apart."""


def comparisons(now: Situation) -> list[Question]:
    """Set groups against the nearest ones that they might be, and against their own unconfirmed examples.

    A group is in one question at most, as a merge makes further boxes needless.
    """
    if not now.groups:
        return []
    between, met = _between(now)
    hopeless = min(0, merging_weight(now.reading, now.shown) - 5)
    centres = np.array([now.space.vectors[group.points].mean(axis=0) for group in now.groups])
    by_distance = nearest(centres, centres, len(centres)).indices
    shown = np.array([bool(group.shown) for group in now.groups])
    matters = shown | [now.space.counts[group.members].sum() > 2 for group in now.groups]
    busy = now.waiting[[group.anchor for group in now.groups]]
    questions = []
    for index in np.argsort(-now.sizes, kind="stable"):
        group, target = now.groups[index], now.groups[index].anchor
        if busy[index] or not matters[index]:
            continue
        possible = matters & ((now.belongs == group.belongs) | ~shown | ~shown[index])
        rivals = [other for other in by_distance[index] if other != index and possible[other]]
        doubtful = [
            other for other in rivals if between[index, other] > hopeless and 0 < met[index, other] < MOST_BOXES
        ]
        unmet = [other for other in rivals if not met[index, other]]
        lonely = (len(rivals) - len(unmet) < RIVALS or rivals[0] in unmet) and (group.belongs or not group.shown)
        own = [] if group.settled else [point for point in group.presumed if now.fresh(target, point)][:1]
        wanted = doubtful + unmet[:RIVALS] * lonely
        if not (any(not busy[other] for other in wanted[:1]) or (own and group.belongs and not wanted)):
            continue
        # Two kinds that belong confirm each other by merging, so a first question keeps its places for that.
        options = own if met[index].any() else []
        for other in doubtful + unmet:
            option = next((point for point in now.groups[other].points if now.fresh(target, point)), None)
            if option is not None and not busy[other] and len(options) < now.settings.k:
                options, busy[other] = [*options, option], True
        options += [point for point in own if point not in options]
        if options:
            busy[index] = True
            questions.append(Question(target, tuple(options[: now.settings.k])))
    return questions


def _between(now: Situation) -> tuple[Floats, NDArray[np.intp]]:
    """Groups × groups: the weight of the votes between the members of two groups, and the number of boxes."""
    size = len(now.groups)
    between, met = np.zeros((size, size)), np.zeros((size, size), np.intp)
    for key in now.reading.shown:
        a, b = now.member[key[0]], now.member[key[1]]
        if a >= 0 and b >= 0 and a != b:
            between[a, b] = between[b, a] = between[a, b] + now.reading.weights.get(key, 0.0)
            met[a, b] = met[b, a] = met[a, b] + 1
    return between, met
