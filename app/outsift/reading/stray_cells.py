"""Cells far from the rest of an .xlsx sheet, up to which the reader would allocate every empty cell."""

import io
import re
import shutil
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import IO
from zipfile import ZipFile, ZipInfo

from outsift.reading.source import MEGABYTE

_CELL = re.compile(rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>(?!</)""")
_CELL_END = re.compile(rb"</(?:\w+:)?c>")
_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_SMALL_AREA = 2_000_000
_ROW_GAP, _COLUMN_GAP = 1000, 100
_MOST_STRAYS = 100


def without_stray_cells(archive: ZipFile) -> tuple[IO[bytes] | None, list[str]]:
    """A copy of the workbook without its stray cells, if it has any, and their addresses."""
    mended: dict[str, bytes] = {}
    addresses: list[str] = []
    for part in archive.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename) and _may_be_sparse(archive, part):
            sheet = archive.read(part)
            if strays := _strays(sheet):
                ends = [end.end() if (end := _CELL_END.search(sheet, cell.end())) else len(sheet) for cell in strays]
                kept = zip([0, *ends], [*(cell.start() for cell in strays), len(sheet)], strict=True)
                mended[part.filename] = b"".join(sheet[start:end] for start, end in kept)
                addresses += [(cell[1] + cell[2]).decode() for cell in strays]
    if not mended:
        return None, []
    with ZipFile(copy := io.BytesIO(), "w", archive.infolist()[0].compress_type, compresslevel=1) as written:
        for name in dict.fromkeys(archive.namelist()):
            with written.open(name, "w", force_zip64=True) as target:
                shutil.copyfileobj(io.BytesIO(mended[name]) if name in mended else archive.open(name), target)
    return copy, addresses


def _may_be_sparse(archive: ZipFile, part: ZipInfo) -> bool:
    """A large sheet is spared the search if the size that it declares is in keeping with its bytes."""
    with archive.open(part) as sheet:
        corner = _DIMENSION.search(sheet.read(4096))
    return part.file_size < MEGABYTE or not corner or _column(corner[1]) * int(corner[2]) > part.file_size / 8


def _strays(sheet: bytes) -> list[re.Match[bytes]]:
    rows: Counter[int] = Counter()
    letters: Counter[bytes] = Counter()
    for cell in _CELL.finditer(sheet):
        letters[cell[1]] += 1
        rows[int(cell[2])] += 1
    columns = Counter({_column(name): count for name, count in letters.items()})
    if max(rows, default=0) * max(columns, default=0) <= max(_SMALL_AREA, 4 * rows.total()):
        return []
    last_row, last_column = _last_of_the_rest(rows, _ROW_GAP), _last_of_the_rest(columns, _COLUMN_GAP)
    return [cell for cell in _CELL.finditer(sheet) if int(cell[2]) > last_row or _column(cell[1]) > last_column]


def _last_of_the_rest(cells_in: Counter[int], gap: int) -> int:
    """The last row or column before a wide gap that has only a few cells beyond it."""
    places = sorted(cells_in, reverse=True)
    last, beyond = places[0], 0
    for place, before in pairwise(places):
        beyond += cells_in[place]
        if beyond > min(_MOST_STRAYS, cells_in.total() / 2):
            break
        if place - before > gap:
            last = before
    return last


def _column(letters: Iterable[int]) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
