"""Folders of documents, in a ZIP or a directory, as a table with a row for each document."""

import io
import os
import posixpath
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from outsift.core.table import ColumnType
from outsift.reading.archive import Member, is_clutter
from outsift.reading.document_text import LARGEST_DOCUMENT, READERS, reader_for
from outsift.reading.source import MEGABYTE, Layout, Limits, ReadError, Source
from outsift.reading.text import Decoder, encoding_name, storable

COLUMNS = {"path": ColumnType.ID, "folder": ColumnType.CATEGORY, "text": ColumnType.TEXT}
FIRST_LEVEL = "top_folder"
"""One more column where folders are nested, since subfolders may be years or cases rather than topics."""
TOP_FOLDER = "(top level)"


def read_directory(root: Path, layout: Layout, limits: Limits) -> Source:
    def relative(path: str | Path) -> PurePosixPath:
        return PurePosixPath(storable(Path(path).relative_to(root).as_posix()))

    files: list[Member] = []
    left_out: list[tuple[str | Path, str]] = []
    for folder, folders, names in os.walk(
        root, onerror=lambda error: left_out.append((error.filename, f"{error.strerror}."))
    ):
        folders[:] = [name for name in folders if not is_clutter(name)]
        links = filter(Path.is_symlink, (Path(folder, name) for name in folders))
        left_out.extend((link, "Links to folders are not followed.") for link in links)
        for path in filter(Path.is_file, (Path(folder, name) for name in names if not is_clutter(name))):
            files.append(Member(relative(path), path.stat().st_size, partial(io.FileIO, path)))
        limits.check_documents(len(files))
    source = read_documents(files, layout, limits)
    source.unreadable += [(str(relative(path)), reason) for path, reason in left_out]
    return source


def read_documents(files: list[Member], layout: Layout, limits: Limits) -> Source:
    files = sorted(files, key=lambda file: file.path.parts)
    documents = [file for file in files if reader_for(file.path)]
    if not documents:
        raise ReadError(f"There are no documents here ({', '.join(READERS)}).")
    limits.check_unpacked(sum(file.size for file in documents))
    # Zipping a folder puts its name before every path, where it tells no document from another.
    shared = len(PurePosixPath(posixpath.commonpath([file.path.parent for file in documents])).parts)
    only_folder = documents[0].path.parent.name if len({file.path.parent for file in documents}) == 1 else ""
    nested = any(len(file.path.parent.parts) > shared + 1 for file in documents)
    columns = COLUMNS | ({FIRST_LEVEL: ColumnType.CATEGORY} if nested else {})
    done, decode = 0, Decoder(layout.encoding)

    def rows() -> Iterator[list[str]]:
        nonlocal done
        earlier = len(source.unreadable)
        for file in files:
            done += 1
            folder = "/".join(file.path.parent.parts[shared:]) or only_folder or TOP_FOLDER
            try:
                yield [str(file.path), folder, _text(file, decode), *([folder.partition("/")[0]] if nested else [])]
            except ReadError as error:
                source.unreadable.append((str(file.path), str(error)))
        if len(source.unreadable) - earlier == len(files):
            raise ReadError("No document could be read. {}: {}".format(*source.unreadable[earlier]))
        if decode.guesses and not layout.encoding:
            guesses = ", ".join(f"{count:,} in {encoding_name(name)}" for name, count in decode.guesses.most_common(3))
            source.notes.append(f"Some files are not in Unicode: {guesses}. If letters look wrong, choose an encoding.")

    found = Layout(layout.encoding)
    source = Source("documents", found, lambda: done / len(files), list(columns), rows(), dict(columns))
    return source


def _text(file: Member, decode: Decoder) -> str:
    suffix, read = file.path.suffix.lower(), reader_for(file.path)
    if not read:
        raise ReadError(f"Files of this type are not read ({suffix}).")
    if file.size > LARGEST_DOCUMENT:
        raise ReadError(f"It is larger than the limit of {LARGEST_DOCUMENT // MEGABYTE} MB for a document.")
    try:
        with file.open() as opened:
            content = opened.read(file.size)  # no further, whatever an archive claims
        return storable(read(content, decode)) if content else ""
    except ReadError:
        raise
    except Exception as error:  # the parsers raise all sorts on a damaged file, and the other files must go on
        raise ReadError(
            storable(f"It could not be read as {suffix or 'text'}: {error or type(error).__name__}"[:200])
        ) from None
