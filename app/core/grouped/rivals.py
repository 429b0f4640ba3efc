"""Looks for further kinds in a group that its main kind does not explain, and puts the large ones to the admin."""

from collections.abc import Iterator

import numpy as np

from app.core.grouped.belief import Belief
from app.core.grouped.groups import NONE, Flags, Floats, Rows
from app.core.grouped.signals import Signals
from app.core.grouped.situation import EXAMPLES, Situation
from app.core.step import MAX_ADMIN_DECISIONS, Evidence

MAX_KINDS = 16
"""In one group."""
_TRIAL = 5
"""A new kind is set against this many rows to see whether it grows."""


class Rivals:
    def __init__(self, now: Situation, signals: Signals, belief: Belief) -> None:
        memory, boxes = now.memory, now.boxes
        self._signals, self._typical, self._evidence = signals, now.trust.typical, now.evidence
        self._memory, self._boxes, self._belief = memory, boxes, belief
        self.strays: Flags = (belief.unexplained > 0.5) & (belief.votes < 0).any(axis=1)
        """The rows that people have matched with no kind."""
        self.grown: Flags = np.zeros(len(memory.group), bool)
        """The kinds with enough members to show."""
        self.grown[[kind for kind in boxes.weights if len(boxes.members(kind)) >= EXAMPLES]] = True
        main = np.bincount(memory.group, belief.sizes * (memory.main & belief.belongs))
        self._large = np.minimum(main / 3, np.maximum(main / 8, 25))
        """By group: rows of one kind that are this many may be meant to be there."""

    def rearrange(self) -> bool:
        """Change the kinds as the answers demand, and say whether the beliefs must be worked out again."""
        if self._promote():
            return True
        self._put_to_admin(self._evidence)
        return self._found(self._evidence)

    def _promote(self) -> bool:
        """Make a kind that has outgrown its group's main one the main one, and say whether there was any."""
        memory, sizes = self._memory, self._belief.sizes
        main = np.empty(len(self._large), int)
        main[memory.group[memory.main]] = np.flatnonzero(memory.main)
        promoted = False
        for kind in np.flatnonzero(self.grown & ~memory.main & ~memory.reviewed):
            group = memory.group[kind]
            if sizes[kind] > sizes[main[group]] + 0.5 and not memory.reviewed[main[group]]:
                memory.main[main[group]], memory.main[kind], main[group], promoted = False, True, kind, True
        return promoted

    def _put_to_admin(self, evidence: Evidence) -> None:
        """Large rivals, main kinds that are under half of their group, and kinds whose founder the admin overruled."""
        memory, belief, groups = self._memory, self._belief, self._signals.groups
        strays = np.bincount(groups.of, (belief.outlier > 0.5) & belief.votes.any(axis=1))[memory.group]
        minority = (belief.sizes < groups.sizes[memory.group] / 2) & (strays >= EXAMPLES)
        wanted = np.where(memory.main, minority, belief.sizes >= self._large[memory.group])
        for kind in np.flatnonzero(self.grown & ~memory.main):
            wanted[kind] |= self._typical[self._boxes.members(kind)].sum() > 1
        wanted |= belief.belongs & np.isin(memory.founder, [row for row, stays in evidence.rows.items() if not stays])
        wanted[list(evidence.kinds)] = False
        kinds = np.flatnonzero(wanted & self.grown & ~memory.reviewed)
        room = MAX_ADMIN_DECISIONS - memory.reviewed.sum()
        memory.reviewed[kinds[np.argsort(-belief.sizes[kinds], kind="stable")[:room]]] = True

    def _found(self, evidence: Evidence) -> bool:
        """Found a kind in each group that has many strays, and say whether there was any."""
        memory, belief, groups = self._memory, self._belief, self._signals.groups
        strays = self.strays & ~np.isin(np.arange(len(self.strays)), [*memory.founder, *evidence.rows])
        many = np.bincount(groups.of, belief.unexplained) >= self._large
        odd = np.bincount(groups.of, strays & self._typical) > 1
        founded = False
        for group in np.flatnonzero((many | odd) & (np.bincount(groups.of, strays) >= EXAMPLES)).tolist():
            kinds = belief.kinds_of[group][belief.kinds_of[group] != NONE]
            in_vain = ~belief.belongs[kinds] & ~memory.main[kinds]
            allowed = belief.belongs[kinds].sum() + 2 * odd[group] or 2
            if len(kinds) < MAX_KINDS and in_vain.sum() < allowed and self._settled(kinds[-1], evidence):
                rows = groups.rows(group)
                rows = rows[strays[rows] & ((belief.counts[rows] > 0) | ~belief.inside[rows]).all(axis=1)]
                if len(rows) >= EXAMPLES:
                    memory.found(
                        group,
                        self._centre(rows[self._typical[rows]] if odd[group] and self._typical[rows].any() else rows),
                    )
                    founded = True
        return founded

    def trials(self) -> Iterator[tuple[int, list[int]]]:
        """Each new kind that has yet to show whether it grows, with the rows likeliest to be of it."""
        for kind in range(len(self._large), len(self._memory.group)):
            if kind not in self._boxes.unanswered and (rows := self._trial(kind)):
                yield kind, rows

    def _trial(self, kind: int) -> list[int]:
        founder, tried = self._memory.founder[kind], self._boxes.counts.get(kind, {})
        group = self._memory.group[kind]
        rows = self._signals.groups.rows(group)
        asked = [row for row in tried if row not in self._memory.founder]
        if self.grown[kind] or len(asked) >= _TRIAL * len(self._boxes.members(kind)):
            return []
        placed = (self._belief.votes[rows] > 0).any(axis=1) | np.isin(rows, [*self._memory.founder, *tried])
        rows = rows[~placed]
        apart = self._distances(rows, self._signals.vectors[founder]) * (
            self._signals.circle[rows] != self._signals.circle[founder]
        )
        return rows[np.argsort(apart * np.where(self.strays[rows], 1, 2), kind="stable")[:_TRIAL]].tolist()

    def _settled(self, kind: int, evidence: Evidence) -> bool:
        """Whether a group's newest kind has had its trial and its review."""
        if kind < len(self._large):
            return True
        unanswered = kind in self._boxes.unanswered
        return not (unanswered or self._trial(kind) or (self._memory.reviewed[kind] and kind not in evidence.kinds))

    def _centre(self, rows: Rows) -> int:
        """The row in the largest circle that is nearest to the middle of these."""
        _, circle, sizes = np.unique(self._signals.circle[rows], return_inverse=True, return_counts=True)
        return int(
            rows[np.lexsort((self._distances(rows, self._signals.vectors[rows].mean(axis=0)), -sizes[circle]))[0]]
        )

    def _distances(self, rows: Rows, point: Floats) -> Floats:
        return np.linalg.norm(self._signals.vectors[rows] - point, axis=1)
