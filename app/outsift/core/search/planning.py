"""What to ask. A box is worth the wrong verdicts at stake, times the share of the doubt that its answer removes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.packing import Box
from outsift.core.search.space import NONE, Floats, Mask, Points

_FIRST = 10.0
"""The urgency of finishing what has been begun: until then, its votes teach little."""
_SMALLEST_STAKE = 0.005
_ANCHORS = 9


class Planner:
    def __init__(self, belief: Belief, left_alone: Mask, k: int, turn: int) -> None:
        self.belief, self.known, self.space, self.k, self.turn = belief, belief.known, belief.space, k, turn
        known, votes = self.known, self.known.votes
        self._met: dict[int, set[int]] = defaultdict(set)
        self._awaited: set[tuple[int, int]] = set()
        for (a, b), awaited in zip(votes.pairs.tolist(), votes.awaited.tolist(), strict=True):
            for point, other in ((a, b), (b, a)):
                self._met[point].add(other)
                if awaited:
                    self._awaited.add((point, int(known.kind[other])))
        self._free = self.space.comparable & ~left_alone
        # A match that still lacks votes needs only those. A refusal can be followed up meanwhile.
        self._free[votes.pairs[(votes.total() == 0) | (votes.awaited & (known.weights.log_ratio > 0))]] = False
        said = belief.voted + known.word
        self._begun = known.asked & (known.kind == NONE) & (said > -1) & (said < parameters.TEACHING)
        self._stakes = np.maximum(belief.doubt * self.space.counts, self._begun * expit(-abs(said)))
        if belief.scan:  # There a verdict is only of use once people have given it.
            self._stakes = np.where(belief.checked, self._stakes, belief.chance * self.space.counts)
        else:
            self._explore()

    def boxes(self, owed: Mask, questions: int) -> Iterator[Box]:
        """Enough for so many questions, and for all the `owed` points, which people must see in any case."""
        belief, known, space = self.belief, self.known, self.space
        stakes = np.maximum(self._stakes, owed) * self._free
        unplaced = belief.novel * (known.kind == NONE) * self._free
        crowd = np.maximum(belief.doubt, parameters.CROWD * belief.flagged) * unplaced * space.counts
        # Founding a kind settles the point's likes too. It takes two matches, which come less than half of the time.
        founding = 0.4 * unplaced * (stakes / 2 + crowd[space.neighbours].sum(axis=1)) * (not belief.scan)
        founding *= known.asked | (unplaced > 0.3)
        unseen = np.argsort(-stakes * ~known.asked)[: 10 * self.k * questions]
        wanted = owed | (known.asked & (stakes + founding > _SMALLEST_STAKE))
        points = np.union1d(unseen, np.flatnonzero(wanted))
        points = points[stakes[points] > 0]
        # One answer also tells of the point's neighbours, so a round spreads out.
        ahead = (stakes[space.neighbours[points]] > stakes[points, None]).sum(axis=1)
        urgency = np.where((owed | self._begun)[points], _FIRST, 1 / (1 + ahead / 3))
        yield from self._against_kinds(points, stakes, owed, urgency)
        for point, first in zip(points.tolist(), urgency.tolist(), strict=True):
            if founding[point] > _SMALLEST_STAKE:
                yield from self._against_neighbours(point, float(founding[point]), unplaced, first)
        if not belief.scan:
            yield from self._between_kinds()

    def _explore(self) -> None:
        """A point that stands for many that nobody has seen carries their stakes: in a region, or a column's tail."""
        belief, known, space, regions = self.belief, self.known, self.space, self.space.regions
        fresh = np.flatnonzero((np.bincount(regions, known.asked | ~self._free)[regions] == 0) & (known.kind == NONE))
        fresh = fresh[np.argsort(space.spacing[fresh], kind="stable")]
        typical = fresh[np.unique(regions[fresh], return_index=True)[1]]
        untried = np.array([*(not known.matched[kind.members].any() for kind in known.kinds), False])
        strange = parameters.UNEXPLORED * np.maximum(belief.novel[typical], untried[belief.kind[typical]])
        self._stakes[typical] = (belief.doubt[typical] + strange) * np.bincount(regions, space.counts)[regions[typical]]

        inliers = space.numeric[known.seen[~belief.flagged[known.seen]]]
        fresh = np.flatnonzero(~known.asked & ~belief.flagged & self._free)
        if len(inliers) and len(fresh):
            # A table's chance of a faulty tail is shared among its columns.
            chance = 5 * parameters.UNEXPLORED / max(inliers.shape[1], 1)
            for column, low, high in zip(space.numeric.T, inliers.min(axis=0), inliers.max(axis=0), strict=True):
                for beyond in (column[fresh] - high, low - column[fresh]):
                    self._stakes[fresh[beyond.argmax()]] += chance * space.counts[fresh[beyond > 0]].sum()

    def _against_kinds(self, points: Points, stakes: Floats, owed: Mask, urgency: Floats) -> Iterator[Box]:
        belief, weights = self.belief, self.known.weights
        shares, chance = belief.shares(points), belief.chance[points, None]
        miss, false = weights.miss + 0.01, weights.false_match + 0.01
        inlier, outlier = (false + side[:, :-1] * (1 - miss - false) for side in shares[:2])
        # The squared Hellinger distance between the answers that an inlier and an outlier would get.
        telling = 1 - np.sqrt(inlier * outlier) - np.sqrt((1 - inlier) * (1 - outlier))
        matching = (1 - chance) * shares.inlier[:, :-1] + chance * shares.outlier[:, :-1]
        if belief.scan:
            worth = np.where(
                (owed & ~belief.flagged)[points, None], matching, np.maximum(shares.outlier[:, :-1], telling / 2)
            )
        else:
            worth = np.where((owed & ~belief.flagged)[points, None], matching, telling)
        worth /= (1 + belief.likelihood.boxes(points)) ** 2
        slots = np.argsort(-worth, axis=1)[:, : self.k]
        kinds, worth = (np.take_along_axis(part, slots, 1) for part in (belief.likelihood.kinds_for(points), worth))
        for place, slot in np.argwhere((kinds != NONE) & (worth > 0.01)).tolist():
            point, kind = int(points[place]), int(kinds[place, slot])
            if (point, kind) not in self._awaited and (anchor := self._anchor(kind, point)) is not None:
                yield Box(float(stakes[point] * worth[place, slot]), point, anchor, float(urgency[place]))

    def _against_neighbours(self, point: int, worth: float, unplaced: Floats, urgency: float) -> Iterator[Box]:
        known = self.known

        def apart(other: int) -> bool:
            return bool(known.kind[other] == NONE and known.cluster[other] != known.cluster[point])

        worth /= 1 + sum(map(apart, self._met[point]))
        for rank, other in enumerate(self.space.neighbours[point].tolist()):
            if apart(other) and other not in self._met[point] and self._free[other]:
                alike = min(1, unplaced[other] / unplaced[point]) / (1 + rank / parameters.NEIGHBOURS)
                yield Box(float(worth * alike), point, other, urgency)

    def _between_kinds(self) -> Iterator[Box]:
        likelihood, likeness = self.belief.likelihood, self.belief.likeness
        others = likelihood.kinds_for(likelihood.anchors)
        for kind, slot in np.argwhere(likeness > parameters.LINK).tolist():
            members, boxes = self.known.kinds[kind].members, int(likelihood.kind_boxes[kind, slot])
            point = int(members[boxes % len(members)])
            if self._free[point] and (anchor := self._anchor(others[kind, slot], point)) is not None:
                yield Box(float(likeness[kind, slot]) / (1 + boxes) ** 2, point, anchor, _FIRST)

    def _anchor(self, kind: int, point: int) -> int | None:
        """The kind's best attested member or, for a second look, one of the next best in turn."""
        first, *rest = self.known.kinds[kind].members[:_ANCHORS].tolist()
        turn = self.turn % max(len(rest), 1)
        for member in (first, *rest[turn:], *rest[:turn]):
            doubted = self.known.overruled.get(member) == (not self.known.kinds[kind].belongs)
            if member != point and member not in self._met[point] and not doubted:
                return member
        return None
