"""Questions about suspects: the boxes that promise to mend the most verdicts, packed into the fewest questions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from app.core.adaptive.situation import Situation
from app.core.adaptive.space import Floats, Points
from app.core.step import Question

EXPLORING = 0.25
"""The share of a round's boxes that go to points unlike any that people have seen."""
SWAY = 2.0
CAP = 0.5
CROWDING = 0.3
"""What is left of a point's worth once a neighbour is in the same round, whose answer will tell of both."""


@dataclass(frozen=True)
class Offer:
    question: Question
    worth: float
    """The wrong verdicts that it is expected to mend."""
    owed: float
    """The part of that on points which people have begun on, or have to check."""


def offers(now: Situation, wanted: int, scouted) -> list[Offer]:
    """Questions with no option in common, the best first."""
    if not now.groups:
        return []
    k = now.settings.k
    doubt, owed = _doubt(now)
    points = _shortlist(now, doubt, owed, wanted * k, scouted)
    worth = doubt[points, None] * _openings(now, points)
    points, worth = points[worth.any(axis=1)], worth[worth.any(axis=1)]
    found = _against_groups(now, points, worth, owed) + _against_points(now, points, worth, owed)
    taken: set[int] = set()
    chosen = []
    for offer, subjects in sorted(found, key=lambda entry: -entry[0].worth):
        if taken.isdisjoint(subjects):
            taken.update(subjects)
            chosen.append(offer)
    return chosen


def _doubt(now: Situation) -> tuple[Floats, np.ndarray]:
    """The rows that each point's verdict is expected to get wrong, and whether people owe the point an answer."""
    belief = now.belief
    doubt = np.minimum(belief.outlier, 1 - belief.outlier) * now.space.counts
    owed = now.asked.copy()
    # A wrong label also misleads the learners about its neighbours, which then seem to confirm it.
    doubt[owed] = SWAY * np.maximum(doubt, (belief.evidence > 0) * expit(-belief.evidence - CAP))[owed]
    if now.settings.check_every_outlier:
        unchecked = belief.flagged & ~now.checked
        doubt[unchecked], owed[unchecked] = 10.0, True
    doubt[now.among(now.reading.unanswered) | belief.deferred] = 0
    return doubt, owed


def _shortlist(now: Situation, doubt: Floats, owed: np.ndarray, boxes: int, scouted) -> Points:
    """The points worth a look. Lowers the doubt of those in a crowd, and raises that of the ones to explore."""
    length = max(4 * boxes, 3 * now.settings.k * len(now.groups))
    ranked = np.argsort(-doubt, kind="stable")[: 4 * length]
    crowded = np.zeros(len(doubt), bool)
    for point in ranked[~owed[ranked]].tolist():
        if crowded[point]:
            doubt[point] *= CROWDING
        else:
            crowded[now.space.neighbours[point]] = True
    ranked = ranked[np.argsort(-doubt[ranked], kind="stable")[:length]]
    explorers = np.array(list(scouted), np.intp)
    doubt[explorers] = np.maximum(doubt[explorers], doubt[ranked[min(boxes // 3, len(ranked) - 1)]])
    return np.union1d(ranked, explorers)


def _openings(now: Situation, points: Points) -> Floats:
    """Points × groups: the share of a point's doubt that one box against the group would settle."""
    openings = now.belief.share[points].astype(float)
    spent = (now.refusals[points] >= now.settings.h)[:, None] & (now.belief.ticks[points] == 0)
    openings[spent & now.belongs] = 0
    place = {point: index for index, point in enumerate(points.tolist())}
    boxes = np.zeros(openings.shape, int)
    for key in now.reading.shown:
        for point, other in (key, key[::-1]):
            if point in place and now.member[other] >= 0:
                boxes[place[point], now.member[other]] += 99 if key in now.reading.awaited else 1
    openings[boxes >= np.minimum([len(group.members) for group in now.groups], 3)] = 0
    for index, group in enumerate(now.groups):
        if group.members[0] in place:
            openings[place[group.members[0]], index] = 0
    return openings


def _against_groups(now: Situation, points: Points, worth: Floats, owed: np.ndarray) -> list[tuple[Offer, list[int]]]:
    """Each point goes against its best group, k to a question."""
    best = worth.argmax(axis=1)
    value = dict(zip(points.tolist(), worth.max(axis=1).tolist(), strict=True))
    found = []
    for index, group in enumerate(now.groups):
        queue = sorted(points[best == index].tolist(), key=lambda point: -value[point])
        # A group must not vouch for anyone before its own examples have vouched for it.
        unconfirmed = [] if group.settled else [p for p in group.presumed if not now.asked[p]][:1]
        queue = [point for point in queue if point not in unconfirmed]
        while queue:
            options, unconfirmed, rest = unconfirmed[: now.settings.k - 1], [], []
            for place, point in enumerate(queue):
                if len(options) == now.settings.k:
                    rest += queue[place:]
                    break
                if now.stand_in(index, [*options, point]) is not None:
                    options.append(point)
                elif now.stand_in(index, [point]) is not None:
                    rest.append(point)
            target, queue = now.stand_in(index, options), rest
            if options and target is not None:
                total = sum(value.get(point, 0) for point in options)
                due = sum(value.get(point, 0) for point in options if owed[point])
                found.append((Offer(Question(target, tuple(options)), total, due), options))
    return found


def _against_points(now: Situation, points: Points, worth: Floats, owed: np.ndarray) -> list[tuple[Offer, list[int]]]:
    """A point that might be of several groups goes against them all at once, as the target."""
    found = []
    for place in np.flatnonzero(worth.max(axis=1) < 0.6 * worth.sum(axis=1)):
        point = int(points[place])
        best = [index for index in np.argsort(-worth[place])[: now.settings.k] if worth[place, index] > 0]
        options = tuple(member for index in best if (member := now.stand_in(index, [point])) is not None)
        total = float(max(worth[place, best][now.belongs[best]].sum(), worth[place].max()))
        if options:
            found.append((Offer(Question(point, options), total, total * owed[point]), [point]))
    return found
