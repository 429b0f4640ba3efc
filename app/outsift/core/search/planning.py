"""What to ask. A box is worth the wrong verdicts at stake, times the share of the doubt that its answer removes.

There are three sorts of box: a point against a member of a kind, a point against others of no known kind, and one kind
against another.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.packing import Box
from outsift.core.search.space import NONE, Floats, Mask, Points
from outsift.core.search.stakes import crowd_doubt, stakes_of, unfinished, untested

_FIRST = 10.0
"""The urgency of what must be asked anyway."""
_BEGUN = 2.0
"""That of a point that has been refused but not settled: until then, its votes teach little."""
_NEGLIGIBLE = 0.005
_ANCHORS = 9


class Planner:
    def __init__(self, belief: Belief, left_alone: Mask, k: int, turn: int) -> None:
        self.belief, self.known, self.space, self.k, self.turn = belief, belief.known, belief.space, k, turn
        known, votes = self.known, self.known.votes
        self._met: dict[int, set[int]] = defaultdict(set)
        for a, b in votes.pairs.tolist():
            self._met[a].add(b)
            self._met[b].add(a)
        self._idle = self.space.comparable & ~left_alone
        self._idle[votes.pairs[votes.total() == 0]] = False
        self._free = self._idle.copy()
        # A match that still lacks votes needs only those. A refusal can be followed up meanwhile.
        self._free[votes.pairs[votes.awaited & (known.weights.log_ratio > 0)]] = False
        self._lone = known.asked & (known.kind == NONE)
        self.stakes = stakes_of(belief, self._free)

    def postpone(self, points: Points) -> None:
        """The admin is being asked about these, and the answer will bear on their neighbours too."""
        self._free[points] = self._free[self.space.neighbours[points]] = False

    def boxes(self, owed: Mask, drawn: Mask, questions: int) -> Iterator[Box]:
        """Enough for so many questions, and for the `owed` points, which people must see, as the `drawn`."""
        belief, known = self.belief, self.known
        stakes = np.maximum(self.stakes, owed) * self._free
        unseen = np.argsort(-stakes * ~known.asked)[: 10 * self.k * questions]
        points = np.union1d(unseen, np.flatnonzero(owed | self._lone | (known.asked & (stakes > _NEGLIGIBLE))))
        points = points[stakes[points] > 0]
        urgency = np.select([owed[points], unfinished(belief)[points]], [_FIRST, _BEGUN], self._spread(stakes, points))

        inlier, outlier = (side[:, :-1] for side in belief.shares(points)[:2])
        chance = belief.chance[points, None]
        matching = (1 - chance) * inlier + chance * outlier
        # Only a match confirms a row of the audit sample, or of a card.
        worth = np.where((drawn | untested(belief))[points, None], matching, self._telling(points, inlier, outlier))
        yield from self._against_kinds(points, stakes[points], worth, urgency)
        if not belief.scan:
            yield from self._against_unplaced(points, stakes[points], matching, urgency)
            yield from self._between_kinds()

    def to_mark(self, owed: Mask, size: int, price: float) -> Points:
        """The `owed` points, and up to so many others whose mark is worth its price, the most suspect first."""
        worth = np.flatnonzero(self._free & (self.stakes > price))
        best = worth[np.argsort(-self.stakes[worth] * self._spread(self.stakes, worth), kind="stable")[:size]]
        points = np.union1d(best, np.flatnonzero(owed & self._free))
        return points[np.argsort(-self.belief.chance[points], kind="stable")]

    def _spread(self, stakes: Floats, points: Points) -> Floats:
        """One answer also tells of the point's neighbours, so those with more at stake go first."""
        return 1 / (1 + (stakes[self.space.neighbours[points]] > stakes[points, None]).sum(axis=1) / 3)

    def _telling(self, points: Points, inlier: Floats, outlier: Floats) -> Floats:
        """Points × slots: the squared Hellinger distance between an inlier's answers and an outlier's."""
        miss, false = self.known.weights.miss + 0.01, self.known.weights.false_match + 0.01
        one, other = (false + side * (1 - miss - false) for side in (inlier, outlier))
        telling = 1 - np.sqrt(one * other) - np.sqrt((1 - one) * (1 - other))
        if self.belief.scan:  # Finding its folder settles a document at once.
            return np.maximum(outlier, telling / 2)
        # A point that may be of a new kind goes to the admin, for five boxes more, once its likeliest has refused it.
        likeliest = inlier == inlier.max(axis=1, keepdims=True)
        telling += likeliest * (self.belief.unrefutable * ~self.known.asked)[points, None] / 6
        # A match with a kind that belongs clears a refused point at once.
        return np.maximum(telling, inlier * (self._lone & self.belief.flagged)[points, None])

    def _against_kinds(self, points: Points, stakes: Floats, worth: Floats, urgency: Floats) -> Iterator[Box]:
        likelihood = self.belief.likelihood
        worth = worth * _fresh(likelihood.boxes(points))
        slots = np.argsort(-worth, axis=1)[:, : self.k]
        kinds, worth = np.take_along_axis(likelihood.kinds_for(points), slots, 1), np.take_along_axis(worth, slots, 1)
        for place, slot in np.argwhere((kinds != NONE) & (worth > _NEGLIGIBLE)).tolist():
            point = int(points[place])
            if (anchor := self._anchor(int(kinds[place, slot]), point)) is not None:
                yield Box(float(stakes[place] * worth[place, slot]), point, anchor, float(urgency[place]))

    def _against_unplaced(self, points: Points, stakes: Floats, matching: Floats, urgency: Floats) -> Iterator[Box]:
        """To found a kind, a point of no known kind meets others near it. That would settle their likes too."""
        belief, known, space = self.belief, self.known, self.space
        tried = belief.likelihood.boxes(points) > 0
        unplaced = belief.novel * (known.kind == NONE) * self._free
        # Points that were refused by mistake would found a second of the same kind.
        unplaced[points] *= np.exp(-(matching * tried).sum(axis=1) / parameters.ERROR)
        settled = np.maximum(belief.doubt * np.sqrt(belief.unrefutable), crowd_doubt(belief)) * space.counts
        success, refused = self._founding_rate(), np.flatnonzero(self._lone & (unplaced > parameters.LINK))

        for place in np.flatnonzero(unplaced[points] > np.where(known.asked[points], parameters.LINK, 0.5)):
            point, first = int(points[place]), float(urgency[place])
            others = np.union1d(space.neighbours[point], refused if known.asked[point] else refused[:0])
            others = others[
                (space.scope[others] == space.scope[point]) & (known.cluster[others] != known.cluster[point])
            ]
            remoteness = space.remoteness(space.distances(points[[place]], others)[0], space.spacing[point])
            alike = unplaced[others] * np.exp(-parameters.REACH * remoteness.clip(0))
            nearest = np.argsort(-alike)[: parameters.NEIGHBOURS]
            others, alike = others[nearest], alike[nearest]
            failures = sum(known.kind[other] == NONE for other in self._met[point])
            worth = success * (stakes[place] / 2 + alike @ settled[others]) / (1 + failures)
            values = worth * alike.clip(max=unplaced[point])
            for other, value in zip(others.tolist(), values.tolist(), strict=True):
                if value > _NEGLIGIBLE / self.k and other not in self._met[point]:
                    yield Box(value, point, other, first, mutual=True)
            # The likeliest kinds come along, so that a kind is not founded twice.
            likeliest = (matching[place] > parameters.LINK * matching[place].sum()) & ~tried[place]
            for kind in belief.likelihood.slots[space.scope[point], likeliest][:2].tolist():
                if (anchor := self._anchor(kind, point)) is not None:
                    yield Box(float(values.max(initial=0)), point, anchor, first)

    def _founding_rate(self) -> float:
        """How often points of no kind have matched so far; a little less, as a kind takes two matches."""
        known = self.known
        loose = known.weights.log_ratio[(known.kind[known.votes.pairs] == NONE).all(axis=1)]
        matches = 2 * sum(kind.founded for kind in known.kinds) + (loose > 0).sum() + 2
        return float(matches / (matches + (loose < 0).sum() + 2)) ** 1.5

    def _between_kinds(self) -> Iterator[Box]:
        likelihood, likeness = self.belief.likelihood, self.belief.likeness
        others, worth = likelihood.kinds_for(likelihood.anchors), likeness * _fresh(likelihood.kind_boxes)
        for kind, slot in np.argwhere(worth > parameters.LINK).tolist():
            members = self.known.kinds[kind].members
            point = int(members[int(likelihood.kind_boxes[kind, slot]) % len(members)])
            if self._idle[point] and (anchor := self._anchor(int(others[kind, slot]), point)) is not None:
                yield Box(float(worth[kind, slot]), point, anchor, _FIRST)

    def _anchor(self, kind: int, point: int) -> int | None:
        """The kind's first member or, for a second look, one of the next few in turn."""
        first, *rest = self.known.kinds[kind].members[:_ANCHORS].tolist()
        turn = self.turn % max(len(rest), 1)
        for member in (first, *rest[turn:], *rest[:turn]):
            overruled = self.known.overruled.get(member) == (not self.known.kinds[kind].belongs)
            if member != point and member not in self._met[point] and not overruled:
                return member
        return None


def _fresh(boxes: Floats) -> Floats:
    """What one more box is worth after so many. A row that people cannot agree on is let go."""
    return (1 + boxes) ** -1.5
