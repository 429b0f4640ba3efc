"""The two made-up, worked examples in the guidelines."""

from collections.abc import Sequence
from dataclasses import dataclass

from outsift.core.table import ColumnType
from outsift.datasets.columns import describe
from outsift.sessions.questions.display import Comparison, Shown, compare


@dataclass(frozen=True)
class Example:
    comparison: Comparison
    same: Sequence[int]
    lesson: str


def _example(target: str, options: Sequence[str], same: Sequence[int], lesson: str) -> Example:
    column = Shown(0, describe("product", ColumnType.TEXT, options))
    return Example(compare([column], [target], [[option] for option in options]), same, lesson)


EXAMPLES = (
    _example(
        "Trailhead walking boots, brown",
        ["Fellside leather boots, black", "Trailhead rucksack, brown", "Children’s hiking boots"],
        same=[0, 2],
        lesson="1 and 3 are boots too. 2 shares the brand and the colour, but is another type of product.",
    ),
    _example(
        "Laces for walking boots",
        ["Trailhead walking boots, brown", "Two-person tent", "Folding walking poles"],
        same=[],
        lesson="Laces are not boots, however many words they share. “None of these” is an answer like any other.",
    ),
)
