"""From the lines of a text file or the rows of a sheet to a table with a header and rows of one width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from outsift.reading.header import column_names, holds_names, is_header, table_start
from outsift.reading.source import MEGABYTE, Limits, ReadError, Record, Source

_HEAD_RECORDS = 200
_SHORT = "Rows with fewer cells than there are columns were filled up with empty ones"
_LONG = "Empty cells past the last column were dropped"
_REPEAT = "Repeats of the header were left out"
_TOTAL = re.compile(r"(grand |sub)?totals?|sum|summe|gesamt|totaal|totale|合计|合計|итого", re.IGNORECASE)


def read_grid(source: Source, records: Iterable[Record], header_row: int | None, limits: Limits) -> Source:
    """Fills in the names and rows of `source`."""
    filled: Iterator[Record] = (record for record in records if "".join(record[1]).strip(" \t\r\n\0\x1a\xa0"))
    if header_row:
        filled = dropwhile(lambda record: record[0] < header_row, filled)
    head = _head(filled, limits)
    if not head:
        raise ReadError(f"There is nothing on line {header_row:,} or below." if header_row else "The file is empty.")
    if not header_row and (start := table_start(head)):
        head = head[start:]
        source.notes.append(f"What stands above line {head[0][0]:,} was taken for a title and left out.")
    number, first = head[0]
    if header_row or (header_row is None and is_header(first, head[1:])):
        header, head = first, head[1:]
    else:
        number, header = 0, [""] * max(len(cells) for _, cells in head)
        source.notes.append("The first row was read as data, so the columns are numbered.")
    source.layout = replace(source.layout, header_row=number)
    source.names = column_names(header)
    if number and head and holds_names(head[0][1], head[1:]):
        source.notes.append(
            f"Line {head[0][0]:,} has words above columns of numbers or dates, as a header or a row of units has. "
            "It was kept as a row. If it holds the column names, choose it as the header row."
        )
    padded = sum(len(cells) > len(header) for _, cells in head) > len(head) / 4
    source.rows = _rows(chain(head, filled), header, padded, source.notes)
    return source


def _head(records: Iterator[Record], limits: Limits) -> list[Record]:
    head: list[Record] = []
    size = 0
    for record in records:
        limits.check_columns(len(record[1]))
        head.append(record)
        size += sum(map(len, record[1]))
        if len(head) == _HEAD_RECORDS or size > 8 * MEGABYTE:
            break
    return head


def _rows(records: Iterable[Record], header: list[str], padded: bool, notes: list[str]) -> Iterator[list[str]]:
    """Unless rows are `padded` as a rule, even an empty cell too many shows that a separator has shifted the others."""
    width = len(header)
    mended: Counter[str] = Counter()
    first_line: dict[str, int] = {}
    cells: list[str] = []
    for number, cells in records:
        if cells[0].startswith("\ufeff"):  # where two files were joined
            cells[0] = cells[0][1:]
        if len(cells) == width and (cells != header or width == 1):
            yield cells
            continue
        if len(cells) > width and (not padded or "".join(cells[width:]).strip()):
            raise ReadError(
                f"Line {number:,} has {len(cells):,} cells, but the table has {width:,} column{'s' * (width > 1)}. "
                "Put quotation marks around a cell that holds the separator, or choose another separator or header row."
            )
        fault = _REPEAT if cells == header else _SHORT if len(cells) < width else _LONG
        mended[fault] += 1
        first_line.setdefault(fault, number)
        if fault != _REPEAT:
            yield (cells + [""] * width)[:width]
    for fault, count in mended.items():
        notes.append(f"{fault}: line {first_line[fault]:,}" + (f" and {count - 1:,} more." if count > 1 else "."))
    if any(_TOTAL.fullmatch(cell.strip(" :")) for cell in cells[:3]):
        notes.append(
            f"The last row, on line {number:,}, looks like a total. It was kept, and may well be found an outlier."
        )
