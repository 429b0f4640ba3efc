"""From the lines of a text file or the rows of a sheet to a table with a header and rows of one width."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, dropwhile

from outsift.reading import header as names
from outsift.reading.source import MEGABYTE, Layout, Limits, ReadError, Record, Source
from outsift.reading.summaries import without_summaries

_HEAD_RECORDS = 200
_SHORT = "Rows with fewer cells than there are columns were filled up with empty ones"
_LONG = "Empty cells past the last column were dropped"
_REPEAT = "Repeats of the header were left out"
_UNITS = "A row of units or descriptions was left out"
_MOST_HEADER_LINES = 4


class _Changes:
    """What was done to which lines, for the notes."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first_line: dict[str, int] = {}

    def add(self, change: str, line: int) -> None:
        self._counts[change] += 1
        self._first_line.setdefault(change, line)

    def notes(self) -> Iterator[str]:
        for change, count in self._counts.items():
            yield f"{change}: line {self._first_line[change]:,}" + (f" and {count - 1:,} more." if count > 1 else ".")


def read_grid(source: Source, records: Iterable[Record], layout: Layout, limits: Limits) -> Source:
    """Fills in the names and rows of `source`."""
    filled: Iterator[Record] = (record for record in records if "".join(record[1]).strip(" \t\r\n\0\x1a\xa0"))
    if line := layout.header_row:
        filled = dropwhile(lambda record: record[0] < line, filled)
    head = _head(filled, limits)
    if not head:
        raise ReadError(f"There is nothing on line {line:,} or below." if line else "The file is empty.")
    start, end = _header_span(head, layout, source.layout.separator)
    header, body = [cells for _, cells in head[start:end]], head[end:]
    if start:
        source.notes.append(f"What stands above line {head[start][0]:,} was taken for a title and left out.")
    if len(header) > 1:
        source.notes.append(f"Lines {head[start][0]:,} to {head[end - 1][0]:,} were joined into the column names.")
    if not header:
        source.notes.append("The first row was read as data, so the columns are numbered.")
    source.layout = replace(
        source.layout,
        header_row=head[start][0] if header else 0,
        header_lines=len(header),
        keep_summaries=layout.keep_summaries,
    )
    header = header or [[""] * max(len(cells) for _, cells in body)]
    source.names = names.column_names(names.joined(header))
    changes = _Changes()
    if end > start and body and not layout.keep_summaries and names.is_units(body[0][1], body[1:]):
        changes.add(_UNITS, body.pop(0)[0])
    elif end > start and body and names.holds_names(body[0][1], body[1:]):
        source.notes.append(
            f"Line {body[0][0]:,} has words above columns of numbers or dates, as a header or a row of units has. "
            "It was kept as a row. If it holds the column names, choose it as the header row."
        )
    width = len(source.names)
    padded = sum(len(cells) > width for _, cells in body) > len(body) / 4
    rest: Iterable[Record] = chain(body, filled)
    if not layout.keep_summaries:
        rest = without_summaries(rest, width, changes.add)
    source.rows = _rows(rest, header, width, padded, changes, source.notes)
    return source


def _header_span(head: list[Record], layout: Layout, separator: str | None) -> tuple[int, int]:
    """The indexes of the header's first record and of the first below it. They are equal if there is no header."""
    start = 0 if layout.header_row else names.table_start(head)
    if layout.header_row == 0:
        return start, start
    if _lacks_the_row_names(head[start][1], head[start + 1 :], separator):
        head[start][1].insert(0, "")
    first, below = head[start][1], head[start + 1 :]
    if not layout.header_row and not names.is_header(first, below):
        return start, start
    if layout.header_lines:
        return start, min(len(head), start + layout.header_lines)
    end = start + 1
    while start and head[start - 1][0] + 1 == head[start][0] and names.is_band(head[start - 1][1], head[start][1]):
        start -= 1
    while end < min(len(head), start + _MOST_HEADER_LINES) and names.continues_header(
        [cells for _, cells in head[start:end]], head[end][1], head[end + 1 :]
    ):
        end += 1
    return start, end


def _lacks_the_row_names(header: list[str], body: list[Record], separator: str | None) -> bool:
    """R starts each row with a name of its own, and the header with nothing."""
    rows = [cells for _, cells in body]
    if len(rows) < 2 or any(len(cells) != len(header) + 1 for cells in rows) or not any(cells[-1] for cells in rows):
        return False
    # With commas, the extra cell may as well be the decimals of a number.
    split = separator == "," and any(all(cells[i].isdigit() for cells in rows) for i in range(2, len(header) + 1))
    counted = len(rows) > 2 and all(cells[0] == str(number) for number, cells in enumerate(rows, 1))
    keyed = header[0].strip().lower().endswith(("id", "no", "nr"))
    return len({cells[0] for cells in rows}) == len(rows) and (not split or (counted and not keyed))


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


def _rows(
    records: Iterable[Record], header: list[list[str]], width: int, padded: bool, changes: _Changes, notes: list[str]
) -> Iterator[list[str]]:
    """Unless rows are `padded` as a rule, even an empty cell too many shows that a separator has shifted the others."""
    for number, cells in records:
        if cells[0].startswith("\ufeff"):  # where two files were joined
            cells[0] = cells[0][1:]
        if len(cells) == width and (cells not in header or width == 1):
            yield cells
            continue
        if len(cells) > width and (not padded or "".join(cells[width:]).strip()):
            raise ReadError(
                f"Line {number:,} has {len(cells):,} cells, but the table has {width:,} column{'s' * (width > 1)}. "
                "Put quotation marks around a cell that holds the separator, or choose another separator or header row."
            )
        change = _REPEAT if cells in header else _SHORT if len(cells) < width else _LONG
        changes.add(change, number)
        if change != _REPEAT:
            yield (cells + [""] * width)[:width]
    notes += changes.notes()
