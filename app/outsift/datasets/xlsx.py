"""An Excel workbook written as a stream (ECMA-376 part 1, section 18), of text and numbers and never formulas.

The libraries for this finish the whole file on disk before its first byte can be sent, and are several times slower.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767
CUT = "… [cut to fit Excel]"

_SHEET_BYTES = 1_500_000_000  # more would need ZIP64, which Excel offers to repair
_PIECE_BYTES = 1 << 18
_DIGITS = 15

_NUMBER = re.compile(r"(?!-0\.?0*\Z)-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SHEET_START = (
    f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    '<sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/><sheetData>'
)

# Style n + 1 shows a number with n decimals, as it was typed. Text is marked as quoted, so editing it runs nothing.
_TEXT_STYLE, _HEADER_STYLE = _DIGITS + 1, _DIGITS + 2
_FONT = '<sz val="11"/><name val="Calibri"/>'
_STYLES = (
    f'<styleSheet {_MAIN}><numFmts count="{_DIGITS}">'
    + "".join(f'<numFmt numFmtId="{164 + n}" formatCode="{0:.{n}f}"/>' for n in range(_DIGITS))
    + f'</numFmts><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>'
    '</fills><borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    f'<cellXfs count="{_HEADER_STYLE + 1}"><xf/>'
    + "".join(f'<xf numFmtId="{164 + n}" applyNumberFormat="1"/>' for n in range(_DIGITS))
    + '<xf quotePrefix="1"/><xf fontId="1" applyFont="1" quotePrefix="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


class _Pipe(io.RawIOBase):
    """Holds what the archive has written until it is taken."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, content: bytes) -> int:  # type: ignore[override]
        self.held += content
        return len(content)

    def take(self) -> bytes:
        taken, self.held = bytes(self.held), bytearray()
        return taken


def encode(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Rows past a sheet's capacity go on to the next sheet, under the same header."""
    pipe = _Pipe()
    letters = [_letters(index) for index in range(len(header))]
    names = "".join(_text(f"{letter}1", name, _HEADER_STYLE) for letter, name in zip(letters, header, strict=True))
    remaining = iter(rows)
    row = next(remaining, None)
    sheets = 0
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        while row is not None or not sheets:
            sheets += 1
            with archive.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                piece, number, size = bytearray(f'{_SHEET_START}<row r="1">{names}</row>'.encode()), 2, 0
                while row is not None and number <= SHEET_ROWS and size < _SHEET_BYTES:
                    piece += _row(str(number), letters, row)
                    row, number = next(remaining, None), number + 1
                    if len(piece) > _PIECE_BYTES:
                        size += sheet.write(piece)
                        piece.clear()
                        yield pipe.take()
                sheet.write(piece + b"</sheetData></worksheet>")
        for name, content in _other_parts(range(1, sheets + 1)).items():
            archive.writestr(name, _XML + content)
    yield pipe.take()


def _letters(index: int) -> str:
    """A column's name: A to Z, then AA."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _row(number: str, letters: Sequence[str], texts: Sequence[str]) -> bytes:
    cells = [_cell(letter + number, text) for letter, text in zip(letters, texts, strict=True) if text]
    return f'<row r="{number}">{"".join(cells)}</row>'.encode()


def _cell(address: str, text: str) -> str:
    if len(text) <= _DIGITS and (number := _NUMBER.fullmatch(text)):
        return f'<c r="{address}" s="{len(number[1] or "") + 1}"><v>{text}</v></c>'
    return _text(address, text, _TEXT_STYLE)


def _text(address: str, text: str, style: int) -> str:
    if len(text) > CELL_LENGTH // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_LENGTH:
        text = units[: 2 * (CELL_LENGTH - len(CUT))].decode("utf-16-le", "ignore") + CUT
    escaped = _SPECIAL.sub(_escape, text)
    return f'<c r="{address}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{escaped}</t></is></c>'


def _escape(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"


def _other_parts(sheets: range) -> dict[str, str]:
    parts = {f"worksheets/sheet{n}.xml": "worksheet" for n in sheets} | {"styles.xml": "styles"}
    overrides = "".join(
        f'<Override PartName="/xl/{part}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    listed = "".join(f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in sheets)
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relationships(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relationships(parts: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATIONS}/{kind}" Target="{part}"/>'
        for n, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'
