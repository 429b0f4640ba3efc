"""CSV, TSV and their like."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

from app.datasets.reading import text
from app.datasets.reading.grid import read_grid
from app.datasets.reading.source import MEGABYTE, Layout, Limits, ReadError, Record, Source

# In order of preference: the rarer a character is in cells, the more it means when every line has as many.
SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma", " ": "Space"}

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_SPACED_NUMBERS = re.compile(r"\s*[-+.\deE]+( +[-+.\deE]+){2,}\s*")

csv.field_size_limit(text.LONGEST_LINE)


def read_delimited(file: IO[bytes], size: int, encoding: str, layout: Layout, limits: Limits) -> Source:
    head = _head(text.lines(file, encoding))
    declared = _DECLARATION.fullmatch(head[0]) if head else None
    separator = layout.separator or (declared[1] if declared else _find_separator(head))
    records = _records(text.lines(file, encoding), separator, _is_padded(head, separator))
    source = Source("delimited", Layout(encoding, separator), lambda: file.tell() / size)
    return read_grid(source, islice(records, 1 if declared else 0, None), layout.header_row, limits)


def _head(lines: Iterator[str]) -> list[str]:
    head: list[str] = []
    size = 0
    for line in islice(lines, 1000):
        head.append(line)
        size += len(line)
        if size > MEGABYTE:
            break
    return head


def _find_separator(head: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    evenness = {separator: _evenness(head, separator) for separator in SEPARATORS if separator != " "}
    best = max(evenness, key=evenness.__getitem__)
    if evenness[best] > 0:
        return best
    return " " if any(map(_SPACED_NUMBERS.fullmatch, head[1:2])) else ","


def _evenness(head: list[str], separator: str) -> float:
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
        widths.extend(len(cells) for cells in rows if "".join(cells).strip())
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0
    width, lines = max(split.items(), key=lambda item: item[::-1])
    # The first line that is split at all should be the header, which is as wide as the rows.
    fits_header = widths[0] == width or (widths[0] == 1 and next(w for w in widths if w > 1) == width)
    return (lines + split.total() / 2) / len(widths) * (1 if fits_header else 0.7) * (1 if widths[0] > 1 else 0.9)


def _is_padded(head: list[str], separator: str) -> bool:
    """Whether the file is written as `a, b, "c, d"`, where the space belongs to the separator."""
    sample = "".join(head)
    spaced_header = 0 < head[0].count(separator) == head[0].count(f"{separator} ") if head else False
    return separator == " " or (spaced_header and f'{separator} "' in sample and f'{separator}"' not in sample)


def _records(lines: Iterator[str], separator: str, padded: bool) -> Iterator[Record]:
    taken: list[str] = []
    returned: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    number, width = 1, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=padded, strict=True):
                yield number, cells
                number, width = number + len(taken), len(cells) or width
                taken.clear()
            return
        except csv.Error:
            yield number, _loosely_quoted(taken[0].rstrip("\r\n"), number, separator, width)
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()


def _loosely_quoted(line: str, number: int, separator: str, width: int) -> list[str]:
    """The cells of a line that breaks CSV's rules for quotes, if they can be told apart beyond doubt."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=separator, escapechar="\\", strict=True))
    cell = rf'"((?:[^"]|"")*+)" *(?={re.escape(separator)}|$)|([^{re.escape(separator)}]*)'
    found = re.findall(rf"{re.escape(separator)}(?:{cell})", separator + line)
    cells = [quoted.replace('""', '"') or bare for quoted, bare in found]
    closed = separator == "\t" or not any(bare.startswith('"') and bare.count('"') == 1 for _, bare in found)
    if closed and (len(cells) == width or width <= 1):
        return cells
    raise ReadError(
        f"Line {number:,} has a quotation mark that opens a cell and is not closed at the cell's end. "
        'Close it, and write a quotation mark inside a quoted cell twice ("").'
    )
