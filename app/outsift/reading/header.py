"""Where a table starts among the first lines of a file, and what its columns are called."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import fmean, median_high

import numpy as np

from outsift.core.features.values import is_missing, is_plain_number, parse_dates, parse_numbers
from outsift.reading.source import Record

_VALUES = _NUMBER, _YEAR, _DATE = "\0number", "\0year", "\0date"
_YEAR_DIGITS = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")
_UNIT = re.compile(
    r"[(\[][^()]+[)\]]|units?:?|einheit|text|string|[%#$€£¥]|°.|[kmcµ]?(?:g|m|l|s|v|a|w|wh|hz|pa)[²³23]?(?:/\w+)?|eur|usd"
    r"|gbp|pcs|h|min|[ymd]{2,4}[-./][-./ymdhs: ]+",
    re.IGNORECASE,
)
_FILLERS = ("Response", "Open-Ended Response")
"""What SurveyMonkey puts under a question that has no options."""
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


def is_band(cells: list[str], names: list[str]) -> bool:
    """Whether a line right above the names has labels for runs of them, as `2023` has over `Units` and `Sales`."""
    labels = [i for i, cell in enumerate(cells) if cell.strip() and (not i or cell != cells[i - 1])]
    if len(cells) != len(names) or labels in ([], [0]) or any(cells[i].rstrip().endswith(":") for i in labels):
        return False
    typed = [name for name in names if name.strip()]
    needed = len(set(typed)) < len(typed) or any(not names[i].strip() for i in labels)
    runs = sum(end - start > 1 for start, end in pairwise([*labels, len(cells)]))
    return runs > 1 or (runs > 0 and (needed or (labels[0] > 0 and len(labels) > 1)))


def continues_header(header: Sequence[list[str]], cells: list[str], below: Sequence[Record]) -> bool:
    """Whether the line under the header holds more of the names."""
    above = header[-1]
    if len(cells) > len(above) or len(below) < 3 or cells == above:
        return False
    lines = list(zip_longest(above, cells, fillvalue=""))
    # A gap or a repeat is where a label spans several columns, which only this line tells apart.
    spanned = [cell for (left, _), (name, cell) in pairwise(lines) if not name.strip() or name == left]
    blank_over_values = any(not cells[i : i + 1] or not cells[i].strip() for i in _always_values(len(above), below))
    told_apart = spanned and (any(cell.strip() for cell in spanned) or holds_names(below[0][1], below[1:]))
    if told_apart and not any(map(_is_measure, _columns(cells, below))):
        return holds_names(cells, below) or blank_over_values or any(name == cell != "" for name, cell in lines)
    if len(header) > 1 and all(not name for name, cell in lines if cell):
        return blank_over_values  # pandas gives the index's name a line of its own
    foreign = _words_over_values(cells, below)
    recurs = any(kinds[_kind(cell)] for cell, kinds in _columns(cells, below))
    return len(set(foreign)) > 1 and all(cells[1:]) and not recurs and not is_units(cells, below)


def is_units(cells: list[str], below: Sequence[Record]) -> bool:
    """Whether a line under the header says how the columns are measured or, in a survey's export, imported."""
    if all(cell.startswith('{"ImportId"') for cell in cells):
        return True
    foreign = _words_over_values(cells, below)
    others = [cell for cell, _ in _columns(cells, below) if cell not in foreign and not _UNIT.fullmatch(cell)]
    known = [cell for cell in foreign if _UNIT.fullmatch(cell)]
    return len(below) >= 3 and bool(foreign) and (not others or (len(others) == 1 and len(known) > 1))


def joined(header: Sequence[list[str]]) -> list[str]:
    """One name for each column, from the header's lines. A label reaches over the gaps to its right."""
    columns: list[list[str]] = []
    for typed in zip_longest(*header, fillvalue=""):
        parts = [part.strip() for part in typed]
        first = next((level for level, part in enumerate(parts) if part), 0)
        columns.append(columns[-1][:first] + parts[first:] if columns else parts)
    return [
        " ".join(dict.fromkeys(part for level, part in enumerate(parts) if part and not (level and part in _FILLERS)))
        for parts in columns
    ]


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


def _is_measure(column: tuple[str, Counter[str]]) -> bool:
    """Whether a cell is a number or date like those beneath it."""
    cell, kinds = column
    return _kind(cell) in _VALUES and kinds[_kind(cell)] > kinds.total() / 5


def _are_values(kinds: Counter[str]) -> bool:
    return sum(kinds[kind] for kind in _VALUES) > kinds.total() * 0.8


def _always_values(width: int, below: Sequence[Record]) -> list[int]:
    """The columns that have a number or a date in every row."""
    columns = enumerate(_columns(["?x"] * width, below))
    return [i for i, (_, kinds) in columns if _are_values(kinds) and kinds.total() == len(below[:_ROWS_JUDGED])]


def _words_over_values(cells: list[str], below: Sequence[Record]) -> list[str]:
    """The cells above columns of numbers or dates, if none is a value or a marker such as `(D)` that stands for one."""
    over_values = [(cell, kinds) for cell, kinds in _columns(cells, below) if _are_values(kinds)]
    if any(_kind(cell) in _VALUES or kinds[_kind(cell)] or cell[0] in "<>:" for cell, kinds in over_values):
        return []
    words = [cell for cell, _ in over_values]
    return words if np.isnan(parse_numbers(words)).all() or any(map(_UNIT.fullmatch, words)) else []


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
        if _are_values(kinds)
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
    if is_plain_number(cell):
        return _NUMBER
    return _DIGITS.sub("0", cell[:100].strip()) if math.isnan(parse_dates([cell])[0]) else _DATE
