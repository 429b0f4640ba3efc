"""What one step knows, and what it needs from either of its two jobs: a search, or a verification."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from outsift.core.grouped.boxes import Boxes
from outsift.core.grouped.groups import Flags, Floats, Rows
from outsift.core.grouped.memory import Memory
from outsift.core.grouped.targets import Standing, Trust
from outsift.core.step import Evidence, Kind, MethodSettings, Question, Verdicts

EXAMPLES = 3
OWED = 1000.0
"""The gain of a box that must be asked whatever it is expected to mend."""


@dataclass(frozen=True)
class Situation:
    settings: MethodSettings
    evidence: Evidence
    memory: Memory
    trust: Trust
    boxes: Boxes
    standing: Standing

    @classmethod
    def read(cls, settings: MethodSettings, evidence: Evidence, memory: Memory, trust: Trust) -> "Situation":
        """Weigh the answers, after replacing the founders that they discredit."""
        while True:
            boxes = Boxes(evidence, memory, trust.log_odds, trust.excluded)
            standing = Standing(trust, memory, boxes)
            if not standing.replace_founders(evidence):
                return cls(settings, evidence, memory, trust, boxes, standing)

    def belongs(self) -> Flags:
        """By kind: as the admin said, or else whether it is its group's main one."""
        belongs = self.memory.main.copy()
        belongs[list(self.evidence.kinds)] = list(self.evidence.kinds.values())
        return belongs

    def pending(self) -> Flags:
        pending = self.memory.reviewed.copy()
        pending[list(self.evidence.kinds)] = False
        return pending

    def describe(self, kinds: Rows, sizes: Floats, inliers: Flags) -> list[Kind]:
        """`sizes` is by kind. A group's trusted `inliers` stand in where people have matched too few examples."""
        memory, groups, belongs, pending = self.memory, self.trust.groups, self.belongs(), self.pending()
        described = []
        for kind in kinds.tolist():
            members = self.boxes.members(kind)
            examples = [
                row for row in members if self.evidence.rows.get(row, belongs[kind]) == belongs[kind]
            ] or members
            if len(examples) < EXAMPLES and memory.main[kind] and belongs[kind]:
                rows = groups.rows(memory.group[kind])
                examples += rows[inliers[rows] & (self.trust.rank[rows] < EXAMPLES)].tolist()
            shown = tuple(dict.fromkeys(examples))[:EXAMPLES]
            size, group = max(1, round(float(sizes[kind]))), groups.names[memory.group[kind]]
            described.append(Kind(kind, shown, size, bool(belongs[kind]), bool(pending[kind]), group))
        return described


class Wishes(NamedTuple):
    """Rows to set against kinds, with the wrong verdicts that each box is expected to mend."""

    rows: Rows
    kinds: Rows
    gains: Floats

    def only(self, some: Flags | Rows) -> "Wishes":
        return Wishes(self.rows[some], self.kinds[some], self.gains[some])


class Job(Protocol):
    now: Situation
    round_size: int
    worthwhile: float
    """The wrong verdicts that a question must be expected to mend."""
    stakes: Floats
    """For each row, the most that its open boxes may still mend."""

    def groundwork(self) -> list[Question]:
        """Questions that are asked whatever they are expected to mend."""

    def wishes(self) -> Wishes: ...

    def report(self, finished: bool) -> tuple[list[Kind], Verdicts]: ...
