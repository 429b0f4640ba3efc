"""Opens a file with the reader that its contents call for, whatever its name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from outsift.core.features.types import infer_type
from outsift.core.table import Column, Table
from outsift.reading import text
from outsift.reading.delimited import read_delimited
from outsift.reading.documents import read_archive, read_directory
from outsift.reading.json_lines import is_json, read_json_lines
from outsift.reading.source import Layout, Limits, ReadError, Source
from outsift.reading.workbook import read_workbook

_DETECT = Layout()
_DEFAULT_LIMITS = Limits()
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ADVICE = "Outsift reads CSV, TSV, Excel and JSON Lines files, and a ZIP of folders of documents."
_OTHER_FORMATS = {
    b"%PDF-": "a single PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
    b"SQLite format 3": "an SQLite database",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}


def read_table(path: Path, layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Table:
    """A file, or a directory of documents, as a table with inferred types. Raises ReadError."""
    with open_path(path, layout, limits) as source:
        return as_table(source)


def as_table(source: Source) -> Table:
    columns = list(zip(*source.rows, strict=True))
    types = source.types or map(infer_type, source.names, columns)
    return Table(len(columns[0]), tuple(map(Column, source.names, types, columns)))


@contextmanager
def open_path(path: Path, layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Iterator[Source]:
    if path.is_dir():
        yield read_directory(path, limits)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{path} cannot be opened: {error.strerror}.") from None
    with file:
        yield open_file(file, layout, limits)


def open_file(file: IO[bytes], layout: Layout = _DETECT, limits: Limits = _DEFAULT_LIMITS) -> Source:
    """`file` must be seekable and stay open while the rows are read, which may also raise ReadError."""
    size = file.seek(0, os.SEEK_END)
    limits.check_size(size)
    source = _open(file, size, layout, limits)
    source.rows = _counted(source.rows, limits)
    return source


def _open(file: IO[bytes], size: int, layout: Layout, limits: Limits) -> Source:
    file.seek(0)
    start = file.read(4096)
    if start.startswith(_ZIP):
        return _open_zip(file, layout, limits)
    if start.startswith(_OLD_OFFICE):
        return read_workbook(file, layout, limits)
    for signature, description in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise ReadError(f"The file is {description}. {_ADVICE}")
    encoding = layout.encoding or text.file_encoding(file)
    if is_json(text.lines(file, encoding)):
        source = read_json_lines(file, size, encoding, limits)
    else:
        source = read_delimited(file, size, encoding, layout, limits)
    if not layout.encoding and not encoding.startswith("utf"):
        name = text.ENCODINGS[encoding]
        source.notes.append(f"The text seems to be in {name}. If letters look wrong, choose another encoding.")
    return source


def _open_zip(file: IO[bytes], layout: Layout, limits: Limits) -> Source:
    try:
        archive = ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError):
        raise ReadError("The file is damaged or incomplete: it starts as a ZIP or a workbook does.") from None
    names = set(archive.namelist())
    if names & {"xl/workbook.xml", "xl/workbook.bin"} or {"mimetype", "content.xml"} <= names:
        limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
        return read_workbook(file, layout, limits)
    if "[Content_Types].xml" in names:
        raise ReadError(f"The file is a single Office document. {_ADVICE}")
    return read_archive(archive, limits)


def _counted(rows: Iterator[list[str]], limits: Limits) -> Iterator[list[str]]:
    count = 0
    for count, row in enumerate(rows, 1):
        limits.check_rows(count)
        yield row
    if not count:
        raise ReadError("The file has a header but no rows.")
