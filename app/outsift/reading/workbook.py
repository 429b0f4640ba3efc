"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time
from functools import partial
from typing import IO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from outsift.reading.grid import read_grid
from outsift.reading.source import Layout, Limits, ReadError, Record, Source

_ROWS_OF_A_COVER = 10


def read_workbook(file: IO[bytes], layout: Layout, limits: Limits) -> Source:
    file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        described = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sorted(described, key=lambda s: s.visible != SheetVisibleEnum.Visible)]
        sheet = _choose_sheet(workbook, names, layout.sheet)
    except PasswordError:
        raise ReadError("The workbook is protected by a password. Save a copy without one.") from None
    except CalamineError as error:
        raise ReadError(f"The file is damaged, or is not a workbook ({error}).") from None
    done = 0

    def records() -> Iterator[Record]:
        nonlocal done
        if not sheet.height:
            return
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for done, row in enumerate(rows, 1):
            yield done, [cell if isinstance(cell, str) else _as_text(cell) for cell in row]

    source = Source("workbook", Layout(sheet=sheet.name), lambda: done / (sheet.total_height + 1), sheets=names)
    if len(names) > 1 and layout.sheet is None:
        source.notes.append(f"The workbook has {len(names)} sheets, of which “{sheet.name}” was read.")
    try:
        return read_grid(source, records(), layout.header_row, limits)
    except ReadError as error:
        error.sheets = names
        raise


def _choose_sheet(workbook: CalamineWorkbook, names: list[str], chosen: str | None) -> CalamineSheet:
    """The chosen sheet, or else the first that holds a table and not just a cover note, or else the largest."""
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if chosen is not None:
        if chosen not in names:
            raise ReadError(f"The workbook has no sheet “{chosen}”. Its sheets are: {', '.join(names)}.")
        return load(chosen)
    slight = []
    for sheet in map(load, names):
        if sheet.height > _ROWS_OF_A_COVER and sheet.width > 1:
            return sheet
        slight.append(sheet)
    if not slight:
        raise ReadError("The workbook has no sheet of cells.")
    return max(slight, key=lambda sheet: sheet.height * sheet.width)


def _as_text(cell: object) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            # Excel shows 15 digits, so that 0.1 + 0.2 is 0.3; a whole number keeps all that it has.
            return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
        case datetime() if cell.time() == time():
            return str(cell.date())
        case CellError():
            return cell.value
    return str(cell)
