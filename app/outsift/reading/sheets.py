"""Choosing among a file's several tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from outsift.reading.grid import read_grid
from outsift.reading.source import Layout, Limits, ReadError, Record, Source

_ABOUT_THE_DATA = re.compile(
    r"(?<![a-z])(?:notes?|read.?me|cover|contents|info|about|meta.?data|legend|dictionary|codebook|instructions"
    r"|definitions|glossary|licen[cs]e|changelog|hinweise|erläuterungen|inhalt)(?![a-z])",
    re.IGNORECASE,
)
_CELLS_OF_A_TABLE = 2000


@dataclass(frozen=True)
class Sheet:
    name: str
    height: int
    width: int
    records: Iterator[Record]
    hidden: bool = False


def is_about_the_data(name: str) -> bool:
    return bool(_ABOUT_THE_DATA.search(name))


def read_sheet(names: Sequence[str], load: Callable[[str], Sheet], layout: Layout, limits: Limits) -> Source:
    """Reads the sheet that the layout names, or else the one that holds the data."""
    if not names:
        raise ReadError("The file has no sheet or table.")
    try:
        if layout.sheet is not None and layout.sheet not in names:
            raise ReadError(f"The workbook has no sheet “{layout.sheet}”. Its sheets are: {', '.join(names)}.")
        sheet = _data_sheet(names, load) if layout.sheet is None else load(layout.sheet)
        done = 0

        def records() -> Iterator[Record]:
            nonlocal done
            for record in sheet.records:
                done = record[0]
                yield record

        source = Source("workbook", Layout(sheet=sheet.name), lambda: done / (sheet.height + 1), sheets=list(names))
        if len(names) > 1 and layout.sheet is None:
            source.notes.append(f"The file has {len(names)} sheets, of which “{sheet.name}” was read.")
        return read_grid(source, records(), layout, limits)
    except ReadError as error:
        error.sheets = names
        raise


def _data_sheet(names: Sequence[str], load: Callable[[str], Sheet]) -> Sheet:
    """The first large sheet, or else the first with half the cells of the largest. Notes and hidden ones count less."""
    sizes: list[tuple[float, Sheet]] = []
    for sheet in map(load, names):
        size = sheet.height * sheet.width / (1e9 if sheet.hidden else 20 if is_about_the_data(sheet.name) else 1)
        if size > _CELLS_OF_A_TABLE and sheet.width > 1:
            return sheet
        sizes.append((size, sheet))
    largest = max(size for size, _ in sizes)
    return next(sheet for size, sheet in sizes if size >= 0.5 * largest)
