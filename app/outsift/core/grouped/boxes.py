"""What the answers say about rows and kinds, and which row can stand for a kind in the next question."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from outsift.core.adaptive.evidence import read, seen_rows
from outsift.core.grouped.groups import Flags, Floats
from outsift.core.grouped.memory import Memory
from outsift.core.step import Evidence, Question
from outsift.core.voting import pair

MAX_BOXES = 3
"""A row is set against this many members of one kind at most."""
_MISLEADING = 0.002
"""The share of pairs that mislead every annotator alike. It caps what one box can prove."""
_UNCONFIRMED = 0.1
"""The same for a box that is short of votes: nobody's error rate is known while they work alone."""


class Boxes:
    def __init__(self, evidence: Evidence, memory: Memory, trust: Floats, excluded: Flags) -> None:
        """Neither an `excluded` row nor one that the admin has called an outlier can be a target."""
        reading = read(evidence.tallies, np.arange(len(trust)))
        self._founder, self._trust, self._shown = memory.founder, trust, set(reading.shown)
        self._barred = excluded.copy()
        self._barred[[row for row, belongs in evidence.rows.items() if not belongs]] = True
        self.seen = seen_rows(evidence.tallies, len(trust))
        self.weights: dict[int, dict[int, float]] = defaultdict(dict)
        """By kind and row: the log of how much likelier the votes are if the row is of the kind."""
        self.counts: dict[int, Counter[int]] = defaultdict(Counter)
        """By kind and row: the boxes that show them together, answered or not."""
        self.awaited: dict[int, set[int]] = defaultdict(set)
        """By kind: the rows whose box is still short of votes."""
        self.kind_of: dict[int, int] = {}
        """The kind that each target stands for."""

        self._partners: dict[int, dict[int, float]] = defaultdict(dict)
        for a, b in reading.shown:
            odds = np.exp(np.clip(reading.weights.get((a, b), 0.0), -30, 30))
            doubt = _UNCONFIRMED if (a, b) in reading.awaited else _MISLEADING
            weight = float(np.log((odds + doubt) / (doubt * odds + 1)))
            self._partners[a][b] = self._partners[b][a] = weight
        self._open = reading.awaited
        targets = {tally.target for tally in evidence.tallies}.difference(memory.founder.tolist())
        for kind in np.flatnonzero(np.isin(memory.founder, list(self._partners)) & ~excluded[memory.founder]).tolist():
            founder = int(memory.founder[kind])
            self._count(kind, founder)
            # Another member speaks for the kind only while its own match with the founder stands.
            for row, weight in self._partners[founder].items():
                if weight > 0 and row in targets and row not in self.kind_of and not self._barred[row]:
                    self._count(kind, row)
        waiting = {tally.target for tally in evidence.tallies if not tally.answers}
        self.unanswered = {kind for target, kind in self.kind_of.items() if target in waiting}
        """The kinds with a question that nobody has answered yet."""

    def members(self, kind: int) -> list[int]:
        """The founder, and then the rows that people matched with the kind, the surest first."""
        weights = self.weights.get(kind, {})
        matched = (row for row, weight in weights.items() if weight > 0)
        return [int(self._founder[kind]), *sorted(matched, key=lambda row: (-weights[row], -self._trust[row]))]

    def targets(self, kind: int) -> list[int]:
        """The rows that may stand for a kind: its founder, and those that both people and the model are surest of."""
        founder = int(self._founder[kind])
        weights = self._partners[founder] if kind in self.weights else {}
        sure = [
            row
            for row, weight in weights.items()
            if min(weight, self.weights[kind][row]) > 0 and pair(founder, row) not in self._open
        ]
        sure.sort(key=lambda row: (self.kind_of.get(row) != kind, -weights[row] - self._trust[row].clip(-3, 3), row))
        return [row for row in (founder, *sure) if not self._barred[row]][: MAX_BOXES + 1]

    def question(self, targets: Iterable[int], rows: Sequence[int], k: int) -> Question | None:
        """The first rows that fit, against the target that leaves the fewest out. No pair is shown twice."""
        fitting = {
            target: [place for place, row in enumerate(rows) if row != target and pair(target, row) not in self._shown]
            for target in targets
        }
        target = min(fitting, key=lambda target: [*fitting[target][:k], len(rows)], default=None)
        if target is None or not fitting[target]:
            return None
        options = tuple(rows[place] for place in fitting[target][:k])
        self._shown.update(pair(target, option) for option in options)
        return Question(target, options)

    def _count(self, kind: int, target: int) -> None:
        self.kind_of[target] = kind
        weights = self.weights[kind]
        for row, weight in self._partners[target].items():
            if row != self._founder[kind]:
                weights[row] = weights.get(row, 0.0) + weight
                self.counts[kind][row] += 1
                if pair(target, row) in self._open:
                    self.awaited[kind].add(row)
