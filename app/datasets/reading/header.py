"""Where a table starts among the first lines of a file, and what its columns are called."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from app.core.features.values import is_missing, parse_dates, parse_numbers
from app.datasets.reading.source import Record

_NUMBER, _DATE = "\0number", "\0date"
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")
_COLUMNS_JUDGED = 40
_ROWS_JUDGED = 50


def table_start(head: Sequence[Record]) -> int:
    """The index of the first record below any titles."""
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    usual = median_high(filled[len(filled) // 2 :])
    start = next(i for i, count in enumerate(filled) if count >= min(usual, 2) or _has_row_names(head[i][1], usual))
    # Lines such as "Exported by,Ann" or a band of group names are narrower than the names beneath them.
    full = next(i for i, count in enumerate(filled) if i >= start and count >= usual)
    if full > start and full + 1 < len(head):
        number, cells = head[full]
        set_apart = number > head[full - 1][0] + 1 or filled[full - 1] <= usual / 2
        if _names_values(cells, head[full + 1 :]) or (set_apart and _could_be_names(cells, head[full + 1 :])):
            return full
    return start


def is_header(cells: list[str], below: Sequence[Record]) -> bool:
    """A first row holds names unless it looks like the rows below it."""
    if _names_values(cells, below) or (len(cells) > 2 and cells == [str(i) for i in range(len(cells))]):
        return True
    return not any(
        kinds[_kind(cell)] >= max(kinds.total() / 5, 1 if _kind(cell) in (_NUMBER, _DATE) else 3)
        for cell, kinds in _columns(cells, below)
        if not _YEAR.fullmatch(cell)
    )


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


def _names_values(cells: list[str], below: Sequence[Record]) -> bool:
    """Whether words stand above most of the columns of numbers and dates."""
    above = [
        _kind(cell) for cell, kinds in _columns(cells, below) if kinds[_NUMBER] + kinds[_DATE] > kinds.total() * 0.8
    ]
    return sum(kind not in (_NUMBER, _DATE) for kind in above) >= max(1, len(above) / 2)


def _could_be_names(cells: list[str], below: Sequence[Record]) -> bool:
    return all(len(cell) < 60 and _kind(cell) not in (_NUMBER, _DATE) for cell in cells) and is_header(cells, below)


def _columns(cells: list[str], below: Sequence[Record]) -> list[tuple[str, Counter[str]]]:
    """Each filled cell, with the kinds of cell beneath it."""
    rows = [row for _, row in below[:_ROWS_JUDGED] if row != cells]
    return [
        (cell.strip(), Counter(_kind(row[i]) for row in rows if i < len(row) and not is_missing(row[i])))
        for i, cell in enumerate(cells[:_COLUMNS_JUDGED])
        if not is_missing(cell)
    ]


def _kind(cell: str) -> str:
    """Number, date, or else the cell with its digits blurred."""
    if not math.isnan(parse_numbers([cell])[0]):
        return _NUMBER
    return _DIGITS.sub("0", cell) if math.isnan(parse_dates([cell])[0]) else _DATE
