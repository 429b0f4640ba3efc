"""The merged cells of an OpenDocument spreadsheet, which calamine does not report."""

from collections import defaultdict
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from outsift.reading.merged import Range
from outsift.reading.source import MEGABYTE, ReadError

_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
_HAS_VALUE = "urn:oasis:names:tc:opendocument:xmlns:office:1.0 value-type"
_MOST_RANGES = 5_000_000


def merged_ranges(archive: ZipFile) -> dict[str, list[Range]]:
    """By sheet. Ranges that hold no value are left out."""
    with archive.open("content.xml") as content:
        if not _has_spans(content):
            return {}
    sheets, parser = _Sheets(), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = sheets.start
    try:
        with archive.open("content.xml") as content:
            parser.ParseFile(content)
    except expat.ExpatError as error:
        raise ReadError(f"The file is damaged, or is not a workbook ({error}).") from None
    return sheets.ranges


def _has_spans(content: IO[bytes]) -> bool:
    """Searching the bytes is many times quicker than parsing them."""
    piece = b""
    while more := content.read(MEGABYTE):
        if b"-spanned" in (piece := piece[-8:] + more):
            return True
    return False


class _Sheets:
    def __init__(self) -> None:
        self.ranges: dict[str, list[Range]] = defaultdict(list)
        self._name, self._rows, self._columns = "", range(0), range(0)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(what: str) -> int:
            return int(attributes.get(f"{_TABLE}number-{what}", 1))

        match tag.removeprefix(_TABLE):
            case "table" if f"{_TABLE}name" in attributes:
                self._name, self._rows = attributes[f"{_TABLE}name"], range(0)
            case "table-row":
                self._rows = range(self._rows.stop, self._rows.stop + count("rows-repeated"))
                self._columns = range(0)
            case "table-cell" | "covered-table-cell":
                self._columns = range(self._columns.stop, self._columns.stop + count("columns-repeated"))
                down, across = count("rows-spanned") - 1, count("columns-spanned") - 1
                if (down > 0 or across > 0) and _HAS_VALUE in attributes:
                    found = self.ranges[self._name]
                    if len(found) + len(self._rows) * len(self._columns) > _MOST_RANGES:
                        raise ReadError(f"A sheet has more than the limit of {_MOST_RANGES:,} merged ranges.")
                    found += (((r, c), (r + down, c + across)) for r in self._rows for c in self._columns)
