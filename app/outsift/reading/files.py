"""Opens a file with the reader that its contents call for, whatever its name."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from outsift.core.features.types import infer_type
from outsift.core.table import Column, ColumnType, Table
from outsift.reading import text
from outsift.reading.archive import Member, check_readable, members, unpack
from outsift.reading.delimited import read_delimited
from outsift.reading.document_text import OLD_OFFICE
from outsift.reading.documents import read_directory, read_documents
from outsift.reading.json_lines import is_json, read_json_lines
from outsift.reading.markup import is_markup, read_markup
from outsift.reading.open_document import merged_ranges
from outsift.reading.parquet import read_parquet
from outsift.reading.source import Layout, Limits, ReadError, Source
from outsift.reading.stray_cells import without_stray_cells
from outsift.reading.workbook import read_workbook
from outsift.reading.zipped_tables import read_zipped_table, tables_among

_DETECT = Layout()
_DEFAULT_LIMITS = Limits()
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY&SY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DEEPEST_PACKING = 2
_ADVICE = "Outsift reads CSV, TSV, Excel, JSON and Parquet files, and a ZIP of folders of documents."
_OTHER_FORMATS = {
    b"%PDF-": "a single PDF",
    b"{\\rtf": "a single document",
    b"SQLite format 3": "an SQLite database",
    b"\x93NUMPY": "a NumPy array, which can only give the vectors of a table's rows",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
}


def read_table(path: Path, layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Table:
    """A file, or a directory of documents, as a table with inferred types. Raises ReadError."""
    with open_path(path, layout, limits) as source:
        return as_table(source)


def as_table(source: Source) -> Table:
    columns = list(zip(*source.rows, strict=True))
    return Table(len(columns[0]), tuple(map(Column, source.names, types_of(source, columns), columns, strict=True)))


def types_of(source: Source, columns: Iterable[Sequence[str]]) -> list[ColumnType]:
    named = zip(source.names, columns, strict=True)
    return [source.types.get(name) or infer_type(name, cells) for name, cells in named]


@contextmanager
def open_path(path: Path, layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Iterator[Source]:
    if path.is_dir():
        yield read_directory(path, layout, limits)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        yield open_file(file, layout, limits)


def open_file(file: IO[bytes], layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Source:
    """`file` must be seekable and stay open while the rows are read, which may also raise ReadError."""
    limits.check_size(file.seek(0, os.SEEK_END))
    with ExitStack() as unpacked:
        source = _open(file, layout, limits, unpacked, 0)
        unpacked.callback(setattr, source, "progress", lambda: 1.0)  # a closed file cannot tell its position
        source.rows = _counted(source.rows, limits, unpacked.pop_all())
    return source


def _open(file: IO[bytes], layout: Layout, limits: Limits, unpacked: ExitStack, depth: int) -> Source:
    def open_packed(packed: IO[bytes], layout: Layout) -> Source:
        if depth == _DEEPEST_PACKING:
            raise ReadError("The file is packed several times over. Unpack it first.")
        with packed:
            inner = unpacked.enter_context(TemporaryFile())  # noqa: SIM115
            unpack(packed, inner, limits)
        return _open(inner, layout, limits, unpacked, depth + 1)

    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    start = file.read(4096)
    file.seek(0)
    if start.startswith(_ZIP):
        return _open_zip(file, layout, limits, lambda member, layout: open_packed(member.open(), layout))
    if start.startswith(OLD_OFFICE):
        return read_workbook(file, layout, limits)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(file, size, limits)
    for signature, decompress in _COMPRESSED.items():
        if start.startswith(signature):
            return open_packed(decompress(file), layout)
    for signature, description in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise ReadError(f"The file is {description}. {_ADVICE}")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise ReadError(f"The file is a tar archive. {_ADVICE}")
    return _open_text(file, size, start, layout, limits)


def _open_text(file: IO[bytes], size: int, start: bytes, layout: Layout, limits: Limits) -> Source:
    known = layout.encoding or (text.declared_encoding(start) if is_markup(start.decode("latin-1")) else None)
    encoding = known or text.detect_encoding(file.read())
    if encoding is None:
        raise ReadError("The file is not text. If it is, choose its encoding.")
    if is_markup(start.decode(encoding, "ignore").lstrip("\ufeff")):
        file.seek(0)
        source = read_markup(file.read().decode(encoding, "replace").lstrip("\ufeff"), layout, limits)
        source.layout = replace(source.layout, encoding=encoding)
    elif is_json(text.lines(file, encoding)):
        source = read_json_lines(file, size, encoding, limits)
    else:
        source = read_delimited(file, size, encoding, layout, limits)
    if not known and not encoding.startswith("utf"):
        name = text.encoding_name(encoding)
        source.notes.append(f"The text seems to be in {name}. If letters look wrong, choose another encoding.")
    return source


def _open_zip(file: IO[bytes], layout: Layout, limits: Limits, read: Callable[[Member, Layout], Source]) -> Source:
    try:
        archive = ZipFile(file)
        names = set(archive.namelist())
        if names & {"xl/workbook.xml", "xl/workbook.bin"} or {"mimetype", "content.xml"} <= names:
            return _open_zipped_workbook(file, archive, layout, limits)
    except BadZipFile, NotImplementedError, ValueError, EOFError, zlib.error:
        raise ReadError("The file is damaged or incomplete: it starts as a ZIP or a workbook does.") from None
    if "[Content_Types].xml" in names:
        raise ReadError(f"The file is a single Office document. {_ADVICE}")
    files, notes = members(archive, limits)
    tables = tables_among(files)
    source = read_zipped_table(tables, read, layout) if tables else read_documents(files, layout, limits)
    source.notes += notes
    return source


def _open_zipped_workbook(file: IO[bytes], archive: ZipFile, layout: Layout, limits: Limits) -> Source:
    limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        check_readable(entry)
    if "mimetype" in archive.namelist() and b"spreadsheet" not in archive.open("mimetype").read(100):
        raise ReadError(f"The file is a single Office document. {_ADVICE}")
    mended, strays = without_stray_cells(archive)
    merged = merged_ranges(archive) if "content.xml" in archive.namelist() else None
    source = read_workbook(mended or file, layout, limits, merged)
    if strays:
        source.notes.append(f"Stray cells far from the rest of their sheet were left out: {', '.join(strays[:10])}.")
    return source


def _counted(rows: Iterator[list[str]], limits: Limits, unpacked: ExitStack) -> Iterator[list[str]]:
    count = 0
    with unpacked:
        for count, row in enumerate(rows, 1):
            limits.check_rows(count)
            yield row
    if not count:
        raise ReadError("The file has a header but no rows.")
