"""Questions about suspects: the boxes that promise to mend the most verdicts, packed into the fewest questions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from outsift.core.adaptive.belief import SURE
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Floats, Mask, Points
from outsift.core.step import Question

CROWDING = 0.3
"""What is left of a point's worth once a neighbour is in the same round, whose answer will tell of both."""
SWAY = 2.0
"""A point that people have begun on is worth more than its own verdict, as the learners will take it for a lesson."""
BESIDE = 2
"""How many of a confirmed outlier's neighbours are its closest."""
UNBORN = 0.1
"""What is left of the worth of a point that looks like a kind just founded."""
COMPULSORY = 100.0
MOST_BOXES = 3
"""How often a point may be set against one group, each time against another member."""


class Offer(NamedTuple):
    question: Question
    suspects: tuple[int, ...]
    worth: float
    """The wrong verdicts that it is expected to mend."""
    owed: float
    """The part of that on points which people have begun on, or have to check."""


class Shortlist:
    """The points worth a look, and what a box of each against each group is worth."""

    def __init__(self, now: Situation, boxes: int, scouted: Collection[int], taken: Collection[int]) -> None:
        self.now = now
        doubt, self._owed = _doubt(now)
        doubt[list(taken)] = 0
        points = self._choose(doubt, boxes, scouted)
        worth = doubt[points, None] * _openings(now, points)
        self._points, self._worth = points[worth.any(axis=1)], worth[worth.any(axis=1)]

    def fill(self, question: Question) -> Question:
        """Give the spare places of a question about a group to the suspects that are best set against it."""
        group, spare = self.now.member[question.target], self.now.settings.k - len(question.options)
        if group < 0:
            return question
        ranked = [place for place in np.argsort(-self._worth[:, group]) if self._worth[place, group] > 0]
        places = [place for place in ranked if self.now.fresh(question.target, int(self._points[place]))][:spare]
        self._worth[places] = 0
        return replace(question, options=(*question.options, *self._points[places].tolist()))

    def offers(self) -> Iterator[Offer]:
        """Questions with no suspect in common, the best first."""
        taken: set[int] = set()
        for offer in sorted([*self._against_groups(), *self._against_points()], key=lambda offer: -offer.worth):
            if taken.isdisjoint(offer.suspects):
                taken.update(offer.suspects)
                yield offer

    def _choose(self, doubt: Floats, boxes: int, scouted: Collection[int]) -> Points:
        """Also lowers the doubt of points in a crowd, and raises that of the scouted to a good rank in the round."""
        length = max(4 * boxes, 3 * self.now.settings.k * len(self.now.groups))
        ranked = np.argsort(-doubt, kind="stable")[: 4 * length]
        crowded = np.zeros(len(doubt), bool)
        for point in ranked[~self._owed[ranked]].tolist():
            if crowded[point]:
                doubt[point] *= CROWDING
            else:
                crowded[self.now.space.neighbours[point]] = True
        ranked = ranked[np.argsort(-doubt[ranked], kind="stable")[:length]]
        extra = np.array([point for point in scouted if doubt[point]], np.intp)
        doubt[extra] = np.maximum(doubt[extra], doubt[ranked[: boxes // 3 + 1]].min())
        return np.union1d(ranked, extra)

    def _against_groups(self) -> Iterator[Offer]:
        """Each point goes against its best group, k to a question."""
        now = self.now
        value = self._worth.max(axis=1, initial=0)
        for index, group in enumerate(now.groups):
            places = np.flatnonzero((self._worth[:, index] == value) & (value > 0))
            worth = dict(zip(self._points[places].tolist(), value[places].tolist(), strict=True))
            queue = sorted(worth, key=lambda point: -worth[point])
            if queue and not group.settled:
                # A group must not vouch for anyone unless its own examples vouch for it.
                queue = list(dict.fromkeys([point for point in group.presumed if not now.asked[point]][:1] + queue))
            for question in self._packed(index, queue):
                values = np.array([worth.get(point, 0) for point in question.options])
                yield Offer(question, question.options, values.sum(), values @ self._owed[list(question.options)])

    def _packed(self, group: int, queue: Sequence[int]) -> Iterator[Question]:
        """The first point in the queue picks the target, and the next ones that are new to that target join it."""
        while queue:
            target, options = self.now.stand_in(group, queue[0]), [queue[0]]
            if target is not None:
                options = list(islice((point for point in queue if self.now.fresh(target, point)), self.now.settings.k))
                yield Question(target, tuple(options))
            queue = [point for point in queue if point not in options]

    def _against_points(self) -> Iterator[Offer]:
        """A point that might be of several groups goes against them all at once, as the target."""
        now = self.now
        for place in np.flatnonzero(self._worth.max(axis=1, initial=0) < 0.6 * self._worth.sum(axis=1)):
            point, worth = int(self._points[place]), self._worth[place]
            best = [index for index in np.argsort(-worth)[: now.settings.k] if worth[index] > 0]
            options = tuple(member for index in best if (member := now.stand_in(index, point)) is not None)
            total = max(worth[best] @ now.belongs[best], worth.max())
            if options:
                yield Offer(Question(point, options), (point,), total, total * self._owed[point])


def _doubt(now: Situation) -> tuple[Floats, Mask]:
    """The rows that each point's verdict is expected to get wrong, and the points owed an answer after the search."""
    belief = now.belief
    doubt = belief.doubt * now.space.counts
    # Looks count for nothing where refusals are all there is: the learners may only be echoing a false outlier.
    unproven = (belief.evidence > 0) * expit(-belief.evidence - 0.5)
    begun = now.asked | (belief.evidence > 0)
    doubt = np.where(begun, SWAY * np.maximum(doubt, unproven), doubt)
    # A handful of outliers teaches the learners too little to flag others, or clear their closest neighbours, unseen.
    beside = belief.flagged
    beside[now.space.neighbours[belief.evidence > SURE, :BESIDE]] = True
    beside &= ~begun
    doubt[beside] = np.maximum(doubt[beside], 0.8 / max(now.outliers, 8))
    # A new kind is about to be merged or put to the admin, and either settles its likes for nothing.
    unborn = np.array([len(group.members) > 2 and not group.shown for group in now.groups], bool) & (
        now.sizes >= now.sizeable
    )
    doubt[np.append(unborn, False)[belief.group]] *= UNBORN
    doubt[now.unchecked] = COMPULSORY
    doubt[now.waiting | belief.deferred] = 0
    return doubt, begun | beside | now.unchecked


def _openings(now: Situation, points: Points) -> Floats:
    """Points × groups: the share of a point's doubt that one box against the group would settle."""
    belief = now.belief
    openings = belief.share[points].astype(float)
    spent = (belief.refusals[points] >= now.settings.h)[:, None] & (belief.ticks[points] == 0)
    openings[spent & now.belongs] = 0
    place = {point: index for index, point in enumerate(points.tolist())}
    boxes = np.zeros(openings.shape, np.intp)
    for key in now.reading.shown:
        for point, other in (key, key[::-1]):
            if point in place and now.member[other] >= 0:
                # Votes that are still to come will do the work of another box.
                boxes[place[point], now.member[other]] += MOST_BOXES if key in now.reading.awaited else 1
    openings[boxes >= np.minimum([len(group.members) for group in now.groups], MOST_BOXES)] = 0
    openings[points[:, None] == [group.anchor for group in now.groups]] = 0
    return openings
