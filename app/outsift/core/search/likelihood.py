"""The votes, gathered by kind: the log-likelihood of each point's being of each kind that it can meet.

Arrays have a column, called a slot, for each kind of the point's own scope. So many groups make them no wider.
"""

import numpy as np

from outsift.core.search import parameters
from outsift.core.search.kinds import Knowledge
from outsift.core.search.space import NONE, Floats, Mask, Points, codes, split_by


class Likelihood:
    def __init__(self, known: Knowledge) -> None:
        self.known, self.space = known, known.space
        kinds, seen = known.kinds, known.seen
        self.anchors = np.array([kind.members[0] for kind in kinds], np.intp)
        by_scope = split_by(self.space.scope[self.anchors], len(self.space.scopes))
        self.slots: Points = np.full((len(by_scope), max(1, *map(len, by_scope))), NONE)
        """Scopes × slots: the kind in each."""
        self.slot: Points = np.full(len(kinds) + 1, NONE)
        """The slot of each kind."""
        for scope, own in enumerate(by_scope):
            self.slots[scope, : len(own)], self.slot[own] = own, np.arange(len(own))
        self._homes = [
            index * len(self.space.names) + group
            for index, kind in enumerate(kinds)
            if kind.belongs
            for group in kind.groups
        ]

        self._place = np.full(len(self.space), NONE)
        self._place[seen] = np.arange(len(seen))
        # The members of a cluster that is no kind yet share their votes.
        self._unit = codes(np.where(known.kind[seen] == NONE, known.cluster[seen], seen))
        point, other = np.vstack([known.pairs, known.pairs[:, ::-1]]).T
        weight = np.tile(known.log_ratio, 2)
        counted = (known.kind[other] != NONE) & (weight != 0)
        boxes = self.slot[known.kind[other[counted]]], weight[counted]
        by_unit = self._summed(self._unit[self._place[point[counted]]], len(seen), *boxes)
        self._votes, self._boxes = (part[np.r_[self._unit, NONE]] for part in by_unit)
        by_kind = self._summed(known.kind[point[counted]], len(kinds), *boxes)
        self.kind_votes, self.kind_boxes = (part[:-1] for part in by_kind)
        """Kinds × slots: the same as `votes` and `boxes`, over all of a kind's members."""

    def kinds_for(self, points: Points) -> Points:
        return self.slots[self.space.scope[points]]

    def belongs(self, points: Points) -> Mask:
        """Whether the point would be an inlier, were it of that kind."""
        return np.isin(self.kinds_for(points) * len(self.space.names) + self.space.group[points, None], self._homes)

    def votes(self, points: Points) -> Floats:
        """The log of how much likelier the point's votes are if it is of that kind than if it is of a new one."""
        return self._votes[self._place[points]]

    def boxes(self, points: Points) -> Floats:
        """How many pairs that rests on."""
        return self._boxes[self._place[points]]

    def pooled(self, values: Floats) -> Floats:
        """From a value for each seen point to its mean over those that share their votes."""
        return (np.bincount(self._unit, values) / np.bincount(self._unit))[self._unit]

    def _summed(self, units: Points, count: int, slots: Points, weights: Floats) -> tuple[Floats, Floats]:
        """Correlated boxes count for fewer independent ones (Kish 1965). A last line of zeros serves `NONE`."""
        total, boxes = np.zeros((2, count + 1, self.slots.shape[1]), np.float32)
        np.add.at(total, (units, slots), weights)
        np.add.at(boxes, (units, slots), 1)
        return total / (1 + parameters.REPEAT * np.maximum(boxes - 1, 0)), boxes
