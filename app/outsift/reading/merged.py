"""Merged cells, whose value a workbook or a web page holds only once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from outsift.reading.source import Record

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a range's first and last cell, from 0."""


def fill_merged(records: Iterable[Record], ranges: Iterable[Range]) -> Iterator[Record]:
    """Gives each cell of a range its value. A title or a footnote, alone on its line, stays one cell."""
    starting: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for (top, left), (bottom, right) in ranges:
        starting[top + 1].append((bottom + 1, left, right))
    active: list[tuple[int, int, int, str]] = []
    for number, cells in records:
        if active or number in starting:
            filled = sum(map(bool, cells))
            active = [merge for merge in active if merge[0] >= number]
            for last, left, right in starting.pop(number, ()):
                if left < len(cells) and (left == right or filled > 1):
                    active.append((last, left, right, cells[left]))
            for _, left, right, value in active if filled else ():
                cells[left : right + 1] = [cell or value for cell in cells[left : right + 1]]
        yield number, cells
