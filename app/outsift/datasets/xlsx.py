"""An Excel workbook of text and numbers, and never formulas, written in constant memory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767
CUT = "… [cut to fit Excel]"

_DIGITS = 15
_GENERAL = 7
_NUMBER = re.compile(r"(?!-0\.?0*\Z)-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")


def encode(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Rows past a sheet's capacity go on to the next sheet, under the same header."""
    from xlsxwriter import Workbook

    with TemporaryDirectory() as folder, TemporaryFile() as file:
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        as_text = workbook.add_format({"quote_prefix": True})  # so that editing the cell runs nothing
        with_decimals = [workbook.add_format({"num_format": f"{0:.{count}f}"}) for count in range(_DIGITS)]
        sheet, line = _add_sheet(workbook, header), 1
        for row in rows:
            if line == SHEET_ROWS:
                sheet, line = _add_sheet(workbook, header), 1
            for column, cell in enumerate(row):
                if len(cell) <= _DIGITS and (number := _NUMBER.fullmatch(cell)):
                    # A format makes the cell dearer to write, and a short number shows as typed without one.
                    plain = len(cell) <= _GENERAL and not (number[1] and cell[-1] == "0")
                    format = None if plain else with_decimals[len(number[1] or "")]
                    sheet.write_number(line, column, float(cell), format)
                elif cell:
                    sheet.write_string(line, column, _fitted(cell), None if cell[0].isalpha() else as_text)
            line += 1
            if line % 1000 == 0:
                yield b""  # Nothing can be sent before the end, but a download that was given up stops here.
        workbook.close()
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")


def _add_sheet(workbook: Any, header: Sequence[str]) -> Any:
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(header) - 1, 20)
    bold = workbook.add_format({"bold": True, "quote_prefix": True})
    for column, name in enumerate(header):
        sheet.write_string(0, column, _fitted(name), bold)
    return sheet


def _fitted(text: str) -> str:
    """Excel counts a cell's length in UTF-16 units."""
    if len(text) > CELL_LENGTH // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_LENGTH:
        return units[: 2 * (CELL_LENGTH - len(CUT))].decode("utf-16-le", "ignore") + CUT
    return text
