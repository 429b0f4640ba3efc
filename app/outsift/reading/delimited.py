"""CSV, TSV and their like."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from typing import IO

from outsift.reading import text
from outsift.reading.grid import read_grid
from outsift.reading.source import MEGABYTE, Layout, Limits, ReadError, Record, Source

# In order of preference: the rarer a character is in cells, the more it means when every line has as many.
SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma", " ": "Space"}

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"-?(\d{1,3}(\.\d{3})+|\d*)(,\d+)?\s*")
_QUOTED = re.compile(r'^"((?:[^"]|"")*+)" *$')
_NUMBERED = re.compile(r"\s*[^\W\d]*[-+]?\d[-\d.,:/]*\s*")
_COMMA_OUTSIDE_PROSE = re.compile(r",(?! +[^\W\d])")
_SPACED_NUMBERS = re.compile(r"\s*[-+.\deE]+( +[-+.\deE]+){2,}\s*")
_SPACED_NAMES = re.compile(r'"[^"]*"( "[^"]*")+\s*')  # as R writes them

csv.field_size_limit(text.LONGEST_LINE)


def read_delimited(file: IO[bytes], size: int, encoding: str, layout: Layout, limits: Limits) -> Source:
    head = _head(text.lines(file, encoding))
    declared = _DECLARATION.fullmatch(head[0]) if head else None
    separator = layout.separator or (declared[1] if declared else _find_separator(head))
    records = _records(text.lines(file, encoding), separator, _is_padded(head, separator))
    source = Source("delimited", Layout(encoding, separator), lambda: file.tell() / size)
    return read_grid(source, islice(records, 1 if declared else 0, None), layout, limits)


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
    if head and _SPACED_NAMES.fullmatch(head[0]):
        return " "
    widths = {separator: _widths(head, separator) for separator in SEPARATORS if separator != " "}
    best = max(widths, key=lambda separator: _evenness(widths[separator]))
    if not _is_one_column(head, widths[best]) and not (best == "," and _is_prose(head)):
        return best
    if head[1:] and _SPACED_NUMBERS.fullmatch(head[1]) and len(head[0].split()) == len(head[1].split()):
        return " "
    # One column: any separator will do that cuts no line.
    return min(reversed(widths), key=lambda separator: sum(width > 1 for width in widths[separator]))


def _widths(head: list[str], separator: str) -> list[int]:
    widths: list[int] = []
    with suppress(csv.Error):
        rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
        widths.extend(len(cells) for cells in rows if "".join(cells).strip())
    return widths or [1]


def _evenness(widths: list[int]) -> float:
    """The true separator cuts an unbroken run of lines, header included, and most of them into as many cells."""
    run = max((len(list(lines)) for is_cut, lines in groupby(widths, lambda width: width > 1) if is_cut), default=0)
    alike = max(Counter(width for width in widths if width > 1).values(), default=0)
    return (2 * run + alike) / len(widths)


def _is_one_column(head: list[str], widths: list[int]) -> bool:
    """Under a first line that is not cut, either few lines are, or each is one number such as 1,5."""
    lower = widths[len(widths) // 2 :]
    mostly_whole = lower.count(1) > len(lower) / 5 and _evenness(widths) < 0.8
    return widths[0] == 1 and (mostly_whole or all(map(_GROUPED_NUMBER.fullmatch, head[1:])))


def _is_prose(head: list[str]) -> bool:
    """Right under a name, lines such as `Smith, John`, in which a space and a word follow each comma."""
    under_a_name = len(head) > 1 and "," not in head[0] and bool(head[1].strip())
    return under_a_name and sum(bool(_COMMA_OUTSIDE_PROSE.search(line)) for line in head) <= len(head) / 5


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
                if len(taken) > 1 and _are_rows(taken, separator, width):
                    if separator == "\t":  # Most programs that write tabs quote nothing.
                        raise csv.Error
                    raise ReadError(
                        f"Line {number:,} opens a quotation mark that closes only on line {number + len(taken) - 1:,}, "
                        "yet these lines look like rows of their own. Write a cell that holds a quotation mark in "
                        'quotation marks, with its own doubled ("").'
                    )
                yield number, cells
                number, width = number + len(taken), len(cells) or width
                taken.clear()
            return
        except csv.Error:
            yield number, _loosely_quoted(taken[0].rstrip("\r\n"), number, separator, width)
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether two stray quotation marks have made one cell of what are whole rows."""
    lines = [line for line in lines if line.strip()]
    even = [line.count(separator) == width - 1 for line in lines]
    if width < 2 or len(lines) < 2:
        return False
    if separator == "\t":
        return even[0] and sum(even) > 0.8 * len(even)
    # The lines in between have a table's separators, which prose would follow with a space.
    if len(lines) > 3 and all(even[1:]) and not any(f"{separator} " in line for line in lines[1:]):
        return True
    columns = zip(*(line.split(separator) for line in lines), strict=True)
    return all(even) and any(all(map(_NUMBERED.fullmatch, cells)) for cells in columns)


def _loosely_quoted(line: str, number: int, separator: str, width: int) -> list[str]:
    """The cells of a line that breaks CSV's rules for quotes, if they can be told apart beyond doubt."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=separator, escapechar="\\", strict=True))
    if separator == "\t" and line.count("\t") == width - 1:
        return [_QUOTED.sub(lambda quoted: quoted[1].replace('""', '"'), cell) for cell in line.split("\t")]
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
