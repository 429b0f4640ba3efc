"""Where a table starts among the first lines of a file, and what its columns are called."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median_high

import numpy as np

from outsift.core.features.values import is_missing, parse_dates, parse_numbers
from outsift.reading.source import Record

_VALUES = _NUMBER, _YEAR, _DATE = "\0number", "\0year", "\0date"
_YEAR_DIGITS = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")
_COLUMNS_JUDGED = 40
_ROWS_JUDGED = 50
_MOST_TITLES = 40


def table_start(head: Sequence[Record]) -> int:
    """The index of the first record below any titles."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    usual = median_high(filled[len(filled) // 2 :])
    start = next(i for i, count in enumerate(filled) if count >= min(usual, 2) or _has_row_names(head[i][1], usual))
    # Titles may have several cells too: "Exported by,Ann", a band of group names, a sentence with commas.
    for index in range(start + 1, min(len(head) - 1, _MOST_TITLES)):
        (previous, above), (number, cells), below = head[index - 1], head[index], head[index + 1 :]
        narrower = max(filled[start:index]) < usual
        if not narrower and not is_header(above, below):
            break
        set_apart = above[0].startswith("#") or (number > previous + 1 and below[0][0] == number + 1)
        if filled[index] < usual or cells[0].startswith("#") or not (narrower or set_apart):
            continue
        unlike = len(above) <= len(cells) / 2 or (set_apart and (narrower or len(above) != len(cells)))
        if holds_names(cells, below) or (unlike and _could_be_names(cells, below)):
            return index
        break
    # With no header below it, a lone cell that is as wide as the table is a header with blank names.
    if start and len(head[start - 1][1]) == len(head[start][1]) > 1 and head[start - 1][0] + 1 == head[start][0]:
        return start - (not is_header(head[start][1], head[start + 1 :]))
    return start


def holds_names(cells: list[str], below: Sequence[Record]) -> bool:
    """Whether there are columns of numbers or dates, and nearly all have something else above them."""
    return _named_share(cells, below) > 0.8


def is_header(cells: list[str], below: Sequence[Record]) -> bool:
    """A first row holds names unless it looks like the rows below it."""
    if _named_share(cells, below) >= 0.5 or (_is_scale(cells) and not any(_is_scale(row) for _, row in below[:1])):
        return True
    judged = [(_kind(cell), kinds) for cell, kinds in _columns(cells, below)]
    alike = sum(kinds[kind] >= max(kinds.total() / 5, 1 if kind in _VALUES else 3) for kind, kinds in judged)
    # Where every cell below recurs, a cell seen nowhere else is unlikely to be one of them.
    foreign = sum(kinds.total() >= 20 and min(kinds.values()) > 2 and not kinds[kind] for kind, kinds in judged)
    return foreign >= alike


def column_names(header: Sequence[str]) -> list[str]:
    """Names that are printable, never blank and never the same twice."""
    typed = [" ".join(name.replace("\0", "").split()) for name in header]
    reserved = set(typed)
    names: dict[str, None] = {}
    for position, name in enumerate(typed, 1):
        unique = stem = name or f"Column {position}"
        repeat = 1
        while unique in names or (unique != name and unique in reserved):
            repeat += 1
            unique = f"{stem} ({repeat})"
        names[unique] = None
    return list(names)


def _has_row_names(cells: list[str], usual: int) -> bool:
    """R and pandas leave the name of the first column blank."""
    return usual == len(cells) == 2 and not cells[0]


def _is_scale(cells: list[str]) -> bool:
    """Names such as 0, 1, 2 or 400, 410, 420."""
    if cells == ["0", "1", "2"]:
        return True
    numbers = parse_numbers(cells)
    steps = np.diff(numbers[1:] if np.isnan(numbers[0]) else numbers)
    return len(steps) > 2 and bool(steps[0] > 0 and np.allclose(steps, steps[0]))


def _named_share(cells: list[str], below: Sequence[Record]) -> float:
    """The share of the columns of numbers and dates that have something else above them."""
    named = [
        _kind(cell) not in _VALUES or (_kind(cell) != _NUMBER and not kinds[_kind(cell)])
        for cell, kinds in _columns(cells, below)
        if sum(kinds[kind] for kind in _VALUES) > kinds.total() * 0.8
    ]
    return fmean(named) if named else 0


def _could_be_names(cells: list[str], below: Sequence[Record]) -> bool:
    recurs = any(kinds[_kind(cell)] for cell, kinds in _columns(cells, below))
    return not recurs and all(len(cell) < 60 and _kind(cell) not in _VALUES for cell in cells)


def _columns(cells: list[str], below: Sequence[Record]) -> list[tuple[str, Counter[str]]]:
    """Each filled cell, with the kinds of cell beneath it."""
    rows = [row for _, row in below[:_ROWS_JUDGED] if row != cells]
    return [
        (cell.strip(), Counter(_kind(row[i]) for row in rows if i < len(row) and not is_missing(row[i])))
        for i, cell in enumerate(cells[:_COLUMNS_JUDGED])
        if not is_missing(cell)
    ]


def _kind(cell: str) -> str:
    """One of `_VALUES`, or else the cell's start with its digits blurred."""
    if _YEAR_DIGITS.fullmatch(cell.strip()):
        return _YEAR
    if not math.isnan(parse_numbers([cell])[0]):
        return _NUMBER
    return _DIGITS.sub("0", cell[:100].strip()) if math.isnan(parse_dates([cell])[0]) else _DATE
