"""Everything that a step has worked out before it plans."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outsift.core.adaptive.belief import Belief
from outsift.core.adaptive.evidence import Reading
from outsift.core.adaptive.groups import Group, Shown, membership
from outsift.core.adaptive.space import Mask, Points, Space
from outsift.core.step import MethodSettings
from outsift.core.voting import Pair, pair

SIZEABLE = 0.03
"""A kind with less than this share of the flagged rows is presumed not to belong, and the admin is spared it."""


@dataclass(frozen=True)
class Situation:
    settings: MethodSettings
    space: Space
    reading: Reading
    shown: list[Shown]
    groups: list[Group]
    belief: Belief

    @cached_property
    def member(self) -> Points:
        """The group that each point is a member of, or -1."""
        return membership(self.groups, len(self.space))

    @cached_property
    def belongs(self) -> Mask:
        return np.array([group.belongs for group in self.groups], bool)

    @cached_property
    def sizes(self) -> Points:
        """The estimated rows of each group."""
        return np.bincount(self.belief.group + 1, self.space.counts, len(self.groups) + 1)[1:].astype(np.intp)

    @cached_property
    def asked(self) -> Mask:
        """The points that are in some question."""
        return self._among(self.reading.shown)

    @cached_property
    def waiting(self) -> Mask:
        """The points in open questions whose votes so far, if any, are tied."""
        return self._among(key for key in self.reading.awaited if not self.reading.weights.get(key))

    @property
    def sizeable(self) -> float:
        return max(3, min(SIZEABLE * self.outliers, 0.004 * len(self.space.point)))

    @property
    def outliers(self) -> int:
        """The rows that are flagged."""
        return int(self.space.counts[self.belief.flagged].sum())

    @cached_property
    def eliminated(self) -> Mask:
        """The points that h groups that belong have refused, or all of them if there are fewer."""
        return self.belief.refusals >= min(self.settings.h, max(1, self.belongs.sum()))

    @cached_property
    def matched(self) -> Mask:
        """The points that annotators have matched with a group that does not belong."""
        return np.asarray((self.belief.ticks[:, ~self.belongs] > 0).any(axis=1))

    @cached_property
    def checked(self) -> Mask:
        """The points whose verdict annotators' votes bear out."""
        belief = self.belief
        vouched = (belief.ticks[:, self.belongs] > 0).any(axis=1) & (belief.evidence < -1)
        refused = ((belief.refusals > 0) | self.matched) & (belief.evidence > 1)
        return np.where(belief.flagged, refused | self.eliminated, vouched)

    @cached_property
    def unchecked(self) -> Mask:
        """The flagged points that people have yet to check, in a session where they check every one."""
        return self.belief.flagged & ~self.checked & self.settings.check_every_outlier

    def fresh(self, a: int, b: int) -> bool:
        """Whether two points make a pair that no question has shown."""
        return a != b and pair(a, b) not in self.reading.shown

    def stand_in(self, group: int, point: int) -> int | None:
        """The group's most trusted member that this point has not met."""
        return next((member for member in self.groups[group].members if self.fresh(member, point)), None)

    def _among(self, pairs: Iterable[Pair]) -> Mask:
        found = np.zeros(len(self.space), bool)
        found[[point for key in pairs for point in key]] = True
        return found
