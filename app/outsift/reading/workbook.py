"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from outsift.reading.merged import Range, fill_merged
from outsift.reading.sheets import Sheet, read_sheet
from outsift.reading.source import Layout, Limits, ReadError, Record, Source


def read_workbook(
    file: IO[bytes], layout: Layout, limits: Limits, merged: Mapping[str, Sequence[Range]] | None = None
) -> Source:
    """`merged` has each sheet's merged ranges, for a format whose ranges calamine does not give."""
    file.seek(0)
    with _causes():
        workbook = CalamineWorkbook.from_filelike(file)
    described = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(described, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    hidden = {sheet.name for sheet in described if sheet.visible != SheetVisibleEnum.Visible}
    return read_sheet(names, partial(_load, workbook, hidden, merged or {}), layout, limits)


@contextmanager
def _causes() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise ReadError("The file is protected by a password. Save a copy without one.") from None
    except CalamineError as error:
        if "limit" in str(error):
            raise ReadError(
                "A sheet spans more than the limit of 100,000,000 cells, counting the empty ones up to its last. "
                "Delete the rows and columns past the table, or save it as CSV."
            ) from None
        raise ReadError(f"The file is damaged, or is not a workbook ({error}).") from None


def _load(workbook: CalamineWorkbook, hidden: set[str], merged: Mapping[str, Sequence[Range]], name: str) -> Sheet:
    with _causes():
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            found: Sequence[Range] = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet, found = workbook.get_sheet_by_name(name, load_merged_cells=False), merged.get(name, ())
    margin = sheet.start[1] if sheet.start else 0  # rows come without the empty columns to their left
    ranges = (((a, max(0, b - margin)), (c, max(0, d - margin))) for (a, b), (c, d) in found)
    return Sheet(name, sheet.height, sheet.width, fill_merged(_records(sheet), ranges), name in hidden)


def _records(sheet: CalamineSheet) -> Iterator[Record]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())
    for number, row in enumerate(rows, 1):
        yield number, [cell if isinstance(cell, str) else _as_text(cell) for cell in row]


def _as_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            # Excel shows 15 digits, so that 0.1 + 0.2 is 0.3. A whole number keeps those that tell it from the next.
            return str(int(Decimal(repr(cell)))) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return str(cell.date())
        case timedelta():
            minutes, milliseconds = divmod(round(abs(cell) / timedelta(milliseconds=1)), 60_000)
            seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".")
            return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
        case CellError():
            return cell.value
    return str(cell)
