"""Tables in HTML and in Excel 2003's XML, both of which web applications hand out as ".xls"."""

import re
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from outsift.reading.merged import Range, fill_merged
from outsift.reading.sheets import Sheet, read_sheet
from outsift.reading.source import Layout, Limits, ReadError, Source

_START = re.compile(
    r"\s*<(?:\?xml|!doctype|!--|(?:html|head|body|meta|style|div|table|workbook|h\d)[\s>])", re.IGNORECASE
)
_EXCEL = "urn:schemas-microsoft-com:office:spreadsheet"

_Cell = tuple[str, int, int, int]
"""Its text, its column if the file says (from 1, or else 0), and the rows and columns that it spans."""


def is_markup(start: str) -> bool:
    return bool(_START.match(start))


def read_markup(markup: str, layout: Layout, limits: Limits) -> Source:
    tables = _excel_sheets(markup) if re.search(r"<(?:\w+:)?Workbook\s", markup[:4096]) else _html_tables(markup)
    if not tables:
        raise ReadError("The file is a web page or XML, and holds no table.")
    return read_sheet(list(tables), lambda name: _sheet(name, tables[name], limits), layout, limits)


def _html_tables(markup: str) -> dict[str, Iterable[list[_Cell]]]:
    from selectolax.lexbor import LexborHTMLParser

    def cell(node: Any) -> _Cell:
        lines = (" ".join(line.split()) for line in node.text().split("\u2028"))
        down, across = (_count(node.attributes.get(span)) or 1 for span in ("rowspan", "colspan"))
        return "\n".join(lines).strip(), 0, down, across

    def rows(table: Any) -> Iterable[list[_Cell]]:
        return ([cell(node) for node in row.iter() if node.tag in ("td", "th")] for row in table.css("tr"))

    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style"])
    for line_break in page.css("br, p"):
        line_break.insert_before("\u2028")
    # A table that holds another only lays out the page.
    tables = [table for table in page.css("table") if all(inner.mem_id == table.mem_id for inner in table.css("table"))]
    return {f"Table {number}": rows(table) for number, table in enumerate(tables, 1)}


def _excel_sheets(markup: str) -> dict[str, Iterable[list[_Cell]]]:
    def cell(node: ElementTree.Element) -> _Cell:
        column, down, across = (_count(node.get(f"{{{_EXCEL}}}{key}")) for key in ("Index", "MergeDown", "MergeAcross"))
        data = node.find("{*}Data")
        return "" if data is None else "".join(data.itertext()), column, down + 1, across + 1

    def rows(sheet: ElementTree.Element) -> Iterable[list[_Cell]]:
        return ([cell(node) for node in row.iterfind("{*}Cell")] for row in sheet.iterfind("{*}Table/{*}Row"))

    try:
        sheets = ElementTree.fromstring(markup.lstrip()).iterfind("{*}Worksheet")
    except ElementTree.ParseError as error:
        raise ReadError(f"The workbook's XML is damaged ({error}).") from None
    return {sheet.get(f"{{{_EXCEL}}}Name", "Sheet"): rows(sheet) for sheet in sheets}


def _count(attribute: str | None) -> int:
    return int(attribute[:9]) if attribute and attribute.isdecimal() else 0


def _sheet(name: str, table: Iterable[list[_Cell]], limits: Limits) -> Sheet:
    rows: list[list[str]] = []
    merged: list[Range] = []
    taken_until: dict[int, int] = {}
    for top, cells in enumerate(table):
        row: list[str] = []
        for text, column, down, across in cells:
            left = max(len(row), column - 1)
            while taken_until.get(left, 0) > top:
                left += 1
            across = across if len(cells) > 1 else 1  # a title may claim to span any number of columns
            limits.check_columns(left + across)
            row += [*[""] * (left - len(row)), text, *[""] * (across - 1)]
            if down > 1 or across > 1:
                merged.append(((top, left), (top + down - 1, left + across - 1)))
                taken_until |= dict.fromkeys(range(left, left + across), top + down)
        rows.append(row)
    width = max(map(len, rows), default=0)
    records = ((number, row + [""] * (width - len(row))) for number, row in enumerate(rows, 1))
    return Sheet(name, len(rows), width, fill_merged(records, merged))
