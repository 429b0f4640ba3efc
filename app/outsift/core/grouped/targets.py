"""Confirms each group's target with typical rows of the group, and replaces one that they do not match."""

from functools import cached_property

import numpy as np

from outsift.core.grouped.boxes import Boxes
from outsift.core.grouped.groups import Flags, Floats, Groups, Rows, ranks_within
from outsift.core.grouped.memory import Memory
from outsift.core.step import Evidence

MAX_REPLACEMENTS = 2


class Trust:
    """Which rows are typical of their group, going by the data alone."""

    def __init__(self, groups: Groups, log_odds: Floats, circle: Rows, excluded: Flags) -> None:
        self.groups, self.log_odds, self.excluded, self._circle = groups, log_odds, excluded, circle
        self.rank = ranks_within(groups.of, np.where(excluded, -np.inf, log_odds))
        self.typical: Flags = (self.rank < np.maximum(3, groups.sizes // 2)[groups.of]) & ~excluded
        first = np.flatnonzero(self.rank == 0)
        self.founders: Rows = first[np.argsort(groups.of[first])]
        """Each group's most trusted row."""

    def probes(self, memory: Memory, boxes: Boxes, kind: int, seed: int) -> list[int]:
        """Typical rows not yet set against a kind, in random order. A match outside the founder's circle says more."""
        founder, rows = memory.founder[kind], self.groups.rows(memory.group[kind])
        rows = rows[self.typical[rows] & (rows != founder) & ~np.isin(rows, list(boxes.counts.get(kind, ())))]
        rng = np.random.default_rng([seed % 2**32, kind])
        return rows[np.argsort(rng.random(len(rows)) + (self._circle[rows] == self._circle[founder]))[:20]].tolist()


class Standing:
    """How each group's main kind has fared with the group's typical rows. Arrays have an entry for each kind."""

    def __init__(self, trust: Trust, memory: Memory, boxes: Boxes) -> None:
        self._trust, self._memory, self._boxes = trust, memory, boxes
        self.probed, self.matched, self.refused = np.zeros((3, len(memory.group)), int)
        for kind, weights in boxes.weights.items():
            rows = np.fromiter(weights, int)
            own = trust.typical[rows] & (trust.groups.of[rows] == memory.group[kind])
            votes = np.fromiter(weights.values(), float)[own]
            self.probed[kind], self.matched[kind], self.refused[kind] = len(votes), sum(votes > 0), sum(votes < 0)

    @cached_property
    def doubted(self) -> Flags:
        """Typical rows were set against the group's first kind, and none matched."""
        first = np.arange(len(self.probed)) < len(self._trust.groups)
        return first & self._memory.main & (self.matched == 0) & (self.refused > 0)

    @cached_property
    def failed(self) -> Flags:
        """Two refusals, since a single one may be the other row's fault."""
        return self.doubted & (self.refused > 1) & (self.refused == self.probed)

    def replace_founders(self, evidence: Evidence) -> bool:
        """Replace the founders that failed, or that the admin overruled and nobody stands in for. Say if any was."""
        memory, trust = self._memory, self._trust
        overruled = [row for row, belongs in evidence.rows.items() if not belongs]
        unusable = self.failed & (memory.replaced < MAX_REPLACEMENTS)
        for kind in np.flatnonzero(np.isin(memory.founder[: len(trust.groups)], overruled)).tolist():
            unusable[kind] = len(self._boxes.members(kind)) == 1
        unusable[[*evidence.kinds, *np.flatnonzero(memory.reviewed)]] = False
        before = memory.replaced.sum()
        for kind in np.flatnonzero(unusable).tolist():
            rows = trust.groups.rows(kind)
            rows = rows[(trust.rank[rows] > trust.rank[memory.founder[kind]]) & trust.typical[rows]]
            if len(rows):
                # A row that the old founder refused is of another kind, and is preferred for that.
                untried = ~np.isin(rows, list(self._boxes.weights.get(kind, ())))
                memory.founder[kind] = rows[np.lexsort((trust.rank[rows], untried))[0]]
                memory.replaced[kind] += 1
        return bool(memory.replaced.sum() > before)
