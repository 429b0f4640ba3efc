"""Lays a target and its options out so that they can be compared at a glance, whatever the dataset's shape."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from markupsafe import Markup, escape

from outsift.core.table import ColumnType
from outsift.datasets.columns import DatasetColumn
from outsift.sessions.questions.highlight import highlighter

MOST_COLUMNS = 16
COLUMNS_OF_MANY = 8
"""How many are shown when there are more than MOST_COLUMNS."""
CHARACTERS_A_QUESTION = 10_000
"""Texts are cut to share this many, which keeps the page small in any script."""
FEWEST_OUTLINED = 6
"""This many numbers are also drawn as one line, whose shape is quicker to compare than the figures."""
MOST_OUTLINED = 200


@dataclass(frozen=True)
class Shown:
    """A column that annotators see."""

    position: int
    column: DatasetColumn

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.column.type is ColumnType.NUMBER

    def width(self, rows: Sequence[Sequence[str]]) -> str:
        """It goes by the column's profile, so that columns keep their places, but widens before a number breaks."""
        longest = max(map(len, self.column.profile.examples), default=0)
        if self.is_number:
            longest = max(longest, *(len(row[self.position]) for row in rows))
            return "digits" if longest <= 4 else "figure" if longest <= 7 else "short"
        if longest <= (10 if self.column.type in (ColumnType.TEXT, ColumnType.TOKENS) else 20):
            return "short"
        return "line" if longest < 80 else "passage"


class Cell(NamedTuple):
    name: str
    width: str
    text: Markup
    place: int | None
    """Where a number or a date lies in its column, from 0 to 100."""
    target_place: int | None


@dataclass(frozen=True)
class Row:
    cells: list[Cell]
    outline: str
    """An SVG path through the places of all its numbers, or nothing."""


@dataclass(frozen=True)
class Comparison:
    target: Row
    options: list[Row]
    outlined: int
    left_out: str
    """An offer of what did not fit, if anything."""


def compare(columns: Sequence[Shown], target: Sequence[str], options: Sequence[Sequence[str]]) -> Comparison:
    rows = [target, *options]
    visible = _visible(columns)
    numbers = [shown for shown in columns if shown.is_number]
    outlined = numbers[:: math.ceil(len(numbers) / MOST_OUTLINED)] if len(numbers) >= FEWEST_OUTLINED else []
    places = {shown.position: _places(shown, rows) for shown in (*visible, *outlined)}
    widths = [shown.width(rows) for shown in visible]
    longest = CHARACTERS_A_QUESTION // len(rows) // max(1, widths.count("line") + widths.count("passage"))

    by_column = []
    for shown, width in zip(visible, widths, strict=True):
        cell = partial(Cell, shown.name, width)
        first, *others = (_cut(row[shown.position], longest) for row in rows)
        target_place, *option_places = places[shown.position]
        marked = map(highlighter(shown.column.type, first), others)
        cells = [cell(text, place, target_place) for text, place in zip(marked, option_places, strict=True)]
        by_column.append([cell(escape(first), target_place, None), *cells])
    laid_out = [
        Row([cells[index] for cells in by_column], _outline([places[shown.position][index] for shown in outlined]))
        for index in range(len(rows))
    ]

    left_out = ""
    if len(visible) < len(columns):
        left_out = f"Show all {len(columns):,} columns"
    elif any(len(row[shown.position]) > longest for shown in visible for row in rows):
        left_out = "Show the whole texts"
    return Comparison(laid_out[0], laid_out[1:], len(outlined), left_out)


def summary(columns: Sequence[Shown], row: Sequence[str]) -> str:
    """A row in one line."""
    return _cut(" · ".join(filter(None, (row[shown.position][:200] for shown in _visible(columns)))), 140)


def _visible(columns: Sequence[Shown]) -> Sequence[Shown]:
    """Words come before numbers, which the outline shows anyway."""
    if len(columns) <= MOST_COLUMNS:
        return columns
    chosen = {shown.position for shown in sorted(columns, key=lambda shown: shown.is_number)[:COLUMNS_OF_MANY]}
    return [shown for shown in columns if shown.position in chosen]


def _places(shown: Shown, rows: Sequence[Sequence[str]]) -> list[int | None]:
    shares = shown.column.places([row[shown.position] for row in rows]).tolist()
    return [None if math.isnan(share) else round(100 * share) for share in shares]


def _cut(cell: str, longest: int) -> str:
    return cell.strip() if len(cell) <= longest else cell[:longest].strip() + "…"


def _outline(places: Sequence[int | None]) -> str:
    known = [(index, place) for index, place in enumerate(places) if place is not None]
    points = " ".join(f"{1000 * index // (len(places) - 1)} {100 - place}" for index, place in known)
    return points and f"M{points}"
