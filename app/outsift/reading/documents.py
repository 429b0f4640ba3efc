"""Folders of documents, in a ZIP or a directory, as a table with a row for each document."""

import io
import os
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

from outsift.core.table import ColumnType
from outsift.reading.document_text import LARGEST_DOCUMENT, READERS
from outsift.reading.source import MEGABYTE, Layout, Limits, ReadError, Source
from outsift.reading.text import detect_encoding, storable

COLUMNS = {"path": ColumnType.ID, "folder": ColumnType.CATEGORY, "text": ColumnType.TEXT}
FIRST_LEVEL = "top_folder"
"""One more column where folders are nested, since subfolders may be years or cases rather than topics."""
TOP_FOLDER = "(top level)"

_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class _File:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    encrypted: bool = False


def read_archive(archive: ZipFile, limits: Limits) -> Source:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    limits.check_documents(len(entries))
    # A ZIP says only whether a name is UTF-8, and macOS does not even say that. Python reads the rest as cp437.
    unmarked = "\n".join(entry.filename for entry in entries if not entry.flag_bits & _UTF8_NAME).encode(
        "cp437", "replace"
    )
    encoding = (
        detect_encoding(unmarked, ("utf-8", "cp850", "cp866", "cp932", "gb18030", "cp949"))
        if not unmarked.isascii()
        else "ascii"
    )
    files = []
    for entry in entries:
        name = entry.filename
        if not entry.flag_bits & _UTF8_NAME:
            name = name.encode("cp437", "replace").decode(encoding, "replace")
        path = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        files.append(_File(path, entry.file_size, partial(archive.open, entry), bool(entry.flag_bits & _ENCRYPTED)))
    source = _read_files(files, limits)
    if encoding not in ("ascii", "utf-8"):
        source.notes.append(f"The ZIP's names seem to be in {encoding}. If they look wrong, pack it with UTF-8 names.")
    return source


def read_directory(root: Path, limits: Limits) -> Source:
    def relative(path: str | Path) -> PurePosixPath:
        return PurePosixPath(storable(Path(path).relative_to(root).as_posix()))

    files: list[_File] = []
    left_out: list[tuple[str | Path, str]] = []
    for folder, folders, names in os.walk(
        root, onerror=lambda error: left_out.append((error.filename, f"{error.strerror}."))
    ):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        links = filter(Path.is_symlink, (Path(folder, name) for name in folders))
        left_out.extend((link, "Links to folders are not followed.") for link in links)
        for path in filter(Path.is_file, (Path(folder, name) for name in names)):
            files.append(_File(relative(path), path.stat().st_size, partial(io.FileIO, path)))
        limits.check_documents(len(files))
    source = _read_files(files, limits)
    source.unreadable += [(str(relative(path)), reason) for path, reason in left_out]
    return source


def _read_files(files: list[_File], limits: Limits) -> Source:
    files = sorted((file for file in files if not any(map(_is_clutter, file.path.parts))), key=lambda f: f.path.parts)
    documents = [file for file in files if file.path.suffix.lower() in READERS]
    if not documents:
        raise ReadError(f"There are no documents here ({', '.join(READERS)}). If this holds a table, unpack it first.")
    limits.check_unpacked(sum(file.size for file in documents))
    # Zipping a folder puts its name before every path, where it tells no document from another.
    shared = len(PurePosixPath(posixpath.commonpath([file.path.parent for file in documents])).parts)
    only_folder = documents[0].path.parent.name if len({file.path.parent for file in documents}) == 1 else ""
    nested = any(len(file.path.parent.parts) > shared + 1 for file in documents)
    columns = COLUMNS | ({FIRST_LEVEL: ColumnType.CATEGORY} if nested else {})
    done = 0

    def rows() -> Iterator[list[str]]:
        nonlocal done
        earlier = len(source.unreadable)
        for file in files:
            done += 1
            folder = "/".join(file.path.parent.parts[shared:]) or only_folder or TOP_FOLDER
            try:
                yield [str(file.path), folder, _text(file), *([folder.partition("/")[0]] if nested else [])]
            except ReadError as error:
                source.unreadable.append((str(file.path), str(error)))
        if len(source.unreadable) - earlier == len(files):
            raise ReadError("No document could be read. {}: {}".format(*source.unreadable[earlier]))

    source = Source("documents", Layout(), lambda: done / len(files), list(columns), rows(), list(columns.values()))
    return source


def _is_clutter(name: str) -> bool:
    return name in _CLUTTER or (name.startswith((".", "~$")) and name != "..")


def _text(file: _File) -> str:
    suffix = file.path.suffix.lower()
    if suffix not in READERS:
        raise ReadError(f"Files of this type are not read ({suffix or 'no extension'}).")
    if file.encrypted:
        raise ReadError("It is protected by a password.")
    if file.size > LARGEST_DOCUMENT:
        raise ReadError(f"It is larger than the limit of {LARGEST_DOCUMENT // MEGABYTE} MB for a document.")
    try:
        with file.open() as opened:
            content = opened.read(file.size)  # no further, whatever an archive claims
        return storable(READERS[suffix](content)) if content else ""
    except ReadError:
        raise
    except Exception as error:  # the parsers raise all sorts on a damaged file, and the other files must go on
        raise ReadError(storable(f"It could not be read as {suffix}: {error or type(error).__name__}"[:200])) from None
