"""Looks for further kinds in a group that its main kind does not explain, and puts the large ones to the admin."""

from collections.abc import Iterator

import numpy as np

from outsift.core.grouped.belief import Belief
from outsift.core.grouped.groups import Flags, Floats, Rows
from outsift.core.grouped.signals import Signals
from outsift.core.grouped.situation import EXAMPLES, Situation
from outsift.core.step import MAX_ADMIN_DECISIONS

MAX_KINDS = 16
"""In one group."""
_TRIAL = 5
"""A new kind is set against this many rows for each member that it has, until it has enough to show."""


class Rivals:
    def __init__(self, now: Situation, signals: Signals, belief: Belief) -> None:
        self._now, self._memory, self._groups = now, now.memory, signals.groups
        self._signals, self._belief = signals, belief
        self._refused: Flags = (belief.votes.min(axis=1) < 0) & (belief.votes.max(axis=1) <= 0)
        """The rows that people have set against some kind, and matched with none."""
        self._strays: Flags = self._refused & (belief.unexplained > 0.5)
        self.grown: Flags = np.zeros(len(now.memory.group), bool)
        """The kinds with enough members to show."""
        self.grown[[kind for kind in now.boxes.weights if len(now.boxes.members(kind)) >= EXAMPLES]] = True
        main = np.bincount(now.memory.group, belief.sizes * (now.memory.main & belief.belongs))
        self._large = np.minimum(main / 3, np.maximum(main / 8, 25))
        """By group: so many rows of one kind may be meant to be there."""

    def rearrange(self) -> bool:
        """Change the kinds as the answers demand, and say whether the beliefs must be worked out again."""
        return self._put_to_admin() or self._promote() or self._found()

    def trials(self) -> Iterator[tuple[int, list[int]]]:
        """Each new kind that has yet to show how far it reaches, with the rows to set against it."""
        for kind in range(len(self._groups), len(self._memory.group)):
            if kind not in self._now.boxes.unanswered and (rows := self._trial(kind)):
                yield kind, rows

    def unsettled(self) -> Flags:
        """The groups in which a new kind is on trial."""
        trying = [kind for kind in range(len(self._groups), len(self._memory.group)) if not self._settled(kind)]
        return np.isin(np.arange(len(self._groups)), self._memory.group[trying])

    def _put_to_admin(self) -> bool:
        """Large rivals, main kinds that are under half of their group, and kinds whose founder the admin overruled."""
        memory, belief, groups, evidence = self._memory, self._belief, self._groups, self._now.evidence
        others = self._count(belief.votes.min(axis=1) < 0)[memory.group]
        minority = (belief.sizes < groups.sizes[memory.group] / 2) & (others >= EXAMPLES)
        wanted = np.where(memory.main, minority, belief.sizes >= self._large[memory.group])
        for kind in np.flatnonzero(self.grown & ~memory.main).tolist():
            wanted[kind] |= self._now.trust.typical[self._now.boxes.members(kind)].sum() > 1
        wanted |= belief.belongs & np.isin(memory.founder, [row for row, stays in evidence.rows.items() if not stays])
        wanted[list(evidence.kinds)] = False
        kinds = np.flatnonzero(wanted & self.grown & ~memory.reviewed)
        room = MAX_ADMIN_DECISIONS - memory.reviewed.sum()
        memory.reviewed[kinds[np.argsort(-belief.sizes[kinds], kind="stable")[:room]]] = True
        return bool(len(kinds) and room)

    def _promote(self) -> bool:
        """Where the admin cannot be asked about a main kind, let a larger rival take its place.

        Only a later kind can, since being the main one changes the estimated sizes, and two could swap for ever.
        """
        memory, belief = self._memory, self._belief
        main = np.empty(len(self._groups), int)
        main[memory.group[memory.main]] = np.flatnonzero(memory.main)
        main = main[memory.group]
        unasked = ~memory.reviewed & ~np.isin(np.arange(len(main)), list(self._now.evidence.kinds))
        full = memory.reviewed.sum() >= MAX_ADMIN_DECISIONS
        eligible = self.grown & (belief.belongs | (unasked & full)) & (np.arange(len(main)) > main)
        kinds = np.flatnonzero(eligible & unasked[main] & (belief.sizes > belief.sizes[main] + 0.5))
        kinds = kinds[np.unique(main[kinds], return_index=True)[1]]
        memory.main[main[kinds]], memory.main[kinds] = False, True
        return bool(len(kinds))

    def _found(self) -> bool:
        """Found a kind in each group whose strays are many, or include typical rows, until too many prove small."""
        memory, belief, groups = self._memory, self._belief, self._groups
        before = len(memory.group)
        free = np.asarray(((belief.counts > 0) | ~belief.inside).all(axis=1))
        free[[*memory.founder, *self._now.evidence.rows]] = False
        strays, typical = self._strays & free, self._typical_strays(free)
        odd = self._count(typical) > 1
        many = (self._count(belief.unexplained > 0.5) >= self._large) & (self._count(strays) >= EXAMPLES)
        for group in np.flatnonzero(many | odd).tolist():
            kinds, rows = belief.kinds_in(group), groups.rows(group)
            in_vain = (~belief.tracked[kinds]).sum()
            patience = belief.tracked[kinds].sum() + 2 * (odd[group] or not belief.belongs[kinds].any())
            if len(kinds) < MAX_KINDS and in_vain < patience and self._settled(kinds[-1]):
                memory.found(group, self._centre(rows[(typical if odd[group] else strays)[rows]]))
        return len(memory.group) > before

    def _typical_strays(self, free: Flags) -> Flags:
        """Single votes do not outweigh the model on a typical row, but on a quarter of those asked about they do."""
        typical = self._now.trust.typical
        refused = self._refused & typical & free
        split = self._count(refused) >= np.maximum(EXAMPLES, self._count(typical & self._belief.votes.any(axis=1)) / 4)
        return refused & (self._strays | split[self._groups.of])

    def _trial(self, kind: int) -> list[int]:
        """The rows nearest to a young kind, or for a tracked one the typical rows that the other kinds refused."""
        boxes, belief, circle = self._now.boxes, self._belief, self._signals.circle
        if not boxes.targets(kind):
            return []
        group, founder = self._memory.group[kind], self._memory.founder[kind]
        founders, tried = self._memory.founder[belief.kinds_in(group)].tolist(), set(boxes.counts.get(kind, ()))
        rows = self._groups.rows(group)
        rows = rows[~(belief.votes[rows] > 0).any(axis=1) & ~np.isin(rows, [*founders, *tried])]
        if belief.tracked[kind] and self._now.standing.probed[kind] < 3 * _TRIAL:
            return rows[self._refused[rows] & self._now.trust.typical[rows]].tolist()
        if self.grown[kind] or len(tried.difference(founders)) >= _TRIAL * len(boxes.members(kind)):
            return []
        apart = self._distances(rows, self._signals.vectors[founder]) * (circle[rows] != circle[founder])
        return rows[np.argsort(apart * np.where(self._strays[rows], 1, 2), kind="stable")[:_TRIAL]].tolist()

    def _settled(self, kind: int) -> bool:
        """Whether a group's newest kind has had its trial."""
        return kind < len(self._groups) or not (kind in self._now.boxes.unanswered or self._trial(kind))

    def _centre(self, rows: Rows) -> int:
        """The row in the largest circle that is nearest to the middle of these."""
        _, circle, sizes = np.unique(self._signals.circle[rows], return_inverse=True, return_counts=True)
        distances = self._distances(rows, self._signals.vectors[rows].mean(axis=0))
        return int(rows[np.lexsort((distances, -sizes[circle]))[0]])

    def _count(self, rows: Flags) -> Rows:
        """By group."""
        return np.bincount(self._groups.of[rows], minlength=len(self._groups))

    def _distances(self, rows: Rows, point: Floats) -> Floats:
        return np.linalg.norm(self._signals.vectors[rows] - point, axis=1)
