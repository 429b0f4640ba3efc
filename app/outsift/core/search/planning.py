"""What to ask. A box is worth the wrong verdicts at stake, times the share of the doubt that its answer removes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.kind_prior import Shares
from outsift.core.search.packing import Box
from outsift.core.search.space import NONE, Floats, Mask, Points

_FIRST = 10.0
"""The urgency of finishing what has been begun: until then, its votes teach little."""
_SMALLEST_STAKE = 0.005
_ANCHORS = 9
REMOTE = 4
MISTAKE = 0.05
UNREF = 0.5
REGION = 0.25
AGAIN = 1.5
FOUND = 1.5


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
        self._stakes = np.maximum(
            belief.doubt * self.space.counts, self._begun * np.sqrt(belief.doubt * expit(-abs(said)))
        )
        # A card that the admin rejected may be mixed, so annotators see each of its rows.
        self._stakes[belief.flagged & ~known.asked & (known.word == parameters.CARD)] = expit(-parameters.CARD)
        if belief.scan:  # There a verdict is only of use once people have given it.
            self._stakes = np.where(belief.checked, self._stakes, belief.chance * self.space.counts)
        else:
            self._explore()

    def boxes(self, owed: Mask, questions: int) -> Iterator[Box]:
        """Enough for so many questions, and for all the `owed` points, which people must see in any case."""
        belief, known, space = self.belief, self.known, self.space
        stakes = np.maximum(self._stakes, owed) * self._free
        unseen = np.argsort(-stakes * ~known.asked)[: 10 * self.k * questions]
        lone = known.asked & (known.kind == NONE)
        points = np.union1d(unseen, np.flatnonzero(owed | lone | (known.asked & (stakes > _SMALLEST_STAKE))))
        points = points[stakes[points] > 0]
        # One answer also tells of the point's neighbours, so a round spreads out.
        ahead = (stakes[space.neighbours[points]] > stakes[points, None]).sum(axis=1)
        urgency = np.zeros(len(space))
        urgency[points] = np.where((owed | self._begun)[points], _FIRST, 1 / (1 + ahead / 3))
        shares = belief.shares(points)
        chance = belief.chance[points, None]
        matching = (1 - chance) * shares.inlier[:, :-1] + chance * shares.outlier[:, :-1]
        unplaced = belief.novel * (known.kind == NONE) * self._free
        # Points that were refused by mistake would found a second of the same kind.
        unplaced[points] *= np.exp(-(matching * (belief.likelihood.boxes(points) > 0)).sum(axis=1) / MISTAKE)
        yield from self._against_kinds(points, shares, matching, stakes, owed, urgency[points])
        if not belief.scan:
            yield from self._against_unplaced(points, matching, unplaced, stakes, urgency)
            yield from self._between_kinds()

    def _explore(self) -> None:
        """A point that stands for many that nobody has seen carries their stakes: in a region, or a column's tail."""
        belief, known, space, regions = self.belief, self.known, self.space, self.space.regions
        fresh = np.flatnonzero((np.bincount(regions, known.asked | ~self._free)[regions] == 0) & (known.kind == NONE))
        fresh = fresh[np.argsort(space.spacing[fresh], kind="stable")]
        typical = fresh[np.unique(regions[fresh], return_index=True)[1]]
        untried = np.array([*(not known.matched[kind.members].any() for kind in known.kinds), False])
        approved = sum(kind.founded and kind.belongs and kind.decided for kind in known.kinds)
        strange = parameters.UNEXPLORED * np.maximum(
            belief.novel[typical] / (1 + approved / 5), untried[belief.kind[typical]]
        )
        self._stakes[typical] = (belief.doubt[typical] + strange) * (
            1 + (REGION if space.components is None else 1) * (np.bincount(regions, space.counts)[regions[typical]] - 1)
        )

        inliers = space.numeric[known.seen[~belief.flagged[known.seen]]]
        fresh = np.flatnonzero(~known.asked & ~belief.flagged & self._free)
        if len(inliers) and len(fresh):
            # A table's chance of a faulty tail is shared among its columns.
            chance = 5 * parameters.UNEXPLORED / max(inliers.shape[1], 1)
            for column, low, high in zip(space.numeric.T, inliers.min(axis=0), inliers.max(axis=0), strict=True):
                for beyond in (column[fresh] - high, low - column[fresh]):
                    self._stakes[fresh[beyond.argmax()]] += chance * space.counts[fresh[beyond > 0]].sum()

    def _against_kinds(
        self, points: Points, shares: Shares, matching: Floats, stakes: Floats, owed: Mask, urgency: Floats
    ) -> Iterator[Box]:
        belief, weights = self.belief, self.known.weights
        miss, false = weights.miss + 0.01, weights.false_match + 0.01
        inlier, outlier = (false + side[:, :-1] * (1 - miss - false) for side in shares[:2])
        # The squared Hellinger distance between the answers that an inlier and an outlier would get.
        telling = 1 - np.sqrt(inlier * outlier) - np.sqrt((1 - inlier) * (1 - outlier))
        if belief.scan:
            worth = np.where(
                (owed & ~belief.flagged)[points, None], matching, np.maximum(shares.outlier[:, :-1], telling / 2)
            )
        else:
            worth = np.where((owed & ~belief.flagged)[points, None], matching, telling)
        worth /= (1 + belief.likelihood.boxes(points)) ** AGAIN
        slots = np.argsort(-worth, axis=1)[:, : self.k]
        kinds, worth = (np.take_along_axis(part, slots, 1) for part in (belief.likelihood.kinds_for(points), worth))
        for place, slot in np.argwhere((kinds != NONE) & (worth > 0.01)).tolist():
            point, kind = int(points[place]), int(kinds[place, slot])
            if (point, kind) not in self._awaited and (anchor := self._anchor(kind, point)) is not None:
                yield Box(float(stakes[point] * worth[place, slot]), point, anchor, float(urgency[place]))

    def _against_unplaced(
        self, points: Points, matching: Floats, unplaced: Floats, stakes: Floats, urgency: Floats
    ) -> Iterator[Box]:
        """To found a kind, a point of no known kind meets others near it. That would settle their likes too."""
        belief, known, space = self.belief, self.known, self.space
        founded = [kind.belongs for kind in known.kinds if kind.founded and kind.decided]
        wrongly = parameters.CROWD * (2 * sum(founded) + 2) / (len(founded) + 2)
        crowd = np.maximum(belief.doubt * belief.unrefutable**UNREF, wrongly * belief.flagged) * space.counts
        loose = (known.kind[known.votes.pairs] == NONE).all(axis=1)
        matches = 2 * sum(kind.founded for kind in known.kinds) + (known.weights.log_ratio[loose] > 0).sum() + 2
        success = (matches / (matches + (known.weights.log_ratio[loose] < 0).sum() + 2)) ** FOUND
        lone = np.flatnonzero(known.asked & (unplaced > parameters.LINK))
        for place in np.flatnonzero(unplaced[points] > parameters.LINK):
            point = int(points[place])
            if not known.asked[point] and unplaced[point] < 0.5:
                continue
            others = space.neighbours[point]
            if known.asked[point]:
                others = np.union1d(others, lone[space.scope[lone] == space.scope[point]])
            others = others[known.cluster[others] != known.cluster[point]]
            remote = space.remoteness(space.distances(np.array([point]), others)[0], space.spacing[point])
            alike = unplaced[others] * np.exp(-REMOTE * remote.clip(0))
            best = np.argsort(-alike)[: parameters.NEIGHBOURS]
            refusals = sum(
                known.kind[other] == NONE and known.cluster[other] != known.cluster[point] for other in self._met[point]
            )
            worth = success * (stakes[point] / 2 + alike[best] @ crowd[others[best]]) / (1 + refusals)
            for other, value in zip(
                others[best].tolist(), (worth * alike[best].clip(max=unplaced[point])).tolist(), strict=True
            ):
                if value > _SMALLEST_STAKE / self.k and other not in self._met[point]:
                    yield Box(value, point, other, float(urgency[point]), mutual=True)
            # The likeliest kinds come along, so that a kind is not founded twice.
            tried = belief.likelihood.boxes(points[[place]])[0] > 0
            shares = matching[place] / max(matching[place].sum(), 1e-30) * ~tried
            top = float(worth * alike.clip(max=unplaced[point]).max(initial=0))
            for slot in np.argsort(-shares)[:2]:
                if (
                    shares[slot] > parameters.LINK
                    and (anchor := self._anchor(belief.likelihood.slots[space.scope[point], slot], point)) is not None
                ):
                    yield Box(top, point, anchor, float(urgency[point]))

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
