"""The files in a ZIP or a directory, and the unpacking of one."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from chardet import EncodingEra

from outsift.reading.source import MEGABYTE, Limits, ReadError
from outsift.reading.text import detect_encoding

_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DEFLATE64 = 9


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    """Raises ReadError if the file is encrypted, or packed in a way that cannot be read."""


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or (name.startswith((".", "~$")) and name != "..")


def members(archive: ZipFile, limits: Limits) -> tuple[list[Member], list[str]]:
    """The files that are not hidden, and a note if the encoding of their names is a guess."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    limits.check_documents(len(entries))
    names = list(map(_name, entries))
    # A name that is not marked as Unicode is in the packer's DOS code page or, from macOS, in UTF-8 all the same.
    unmarked = b"\n".join(name for name in names if isinstance(name, bytes) and not name.isascii())
    encoding = detect_encoding(unmarked, EncodingEra.MODERN_WEB | EncodingEra.DOS) or "cp437"
    found = []
    for entry, name in zip(entries, names, strict=True):
        text = name if isinstance(name, str) else name.decode(encoding, "replace")
        path = PurePosixPath(text.replace("\\", "/").lstrip("/"))
        if not any(map(is_clutter, path.parts)):
            found.append(Member(path, entry.file_size, partial(_open, archive, entry)))
    guess = f"The ZIP's names seem to be in {encoding}. If they look wrong, pack it with UTF-8 names."
    return found, [guess] if encoding != "utf-8" else []


def check_readable(entry: ZipInfo) -> None:
    if entry.flag_bits & _ENCRYPTED:
        raise ReadError("It is protected by a password.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA):
        method = "Deflate64" if entry.compress_type == _DEFLATE64 else f"method {entry.compress_type}"
        raise ReadError(f"It is compressed with {method}, which cannot be read. Pack it again with plain Deflate.")


def unpack(packed: IO[bytes], target: IO[bytes], limits: Limits) -> None:
    while True:
        try:
            piece = packed.read(MEGABYTE)
        except Exception as error:  # each decompressor has errors of its own
            raise ReadError(f"The file is damaged or incomplete, and cannot be unpacked ({error}).") from None
        if not piece:
            return
        target.write(piece)
        limits.check_unpacked(target.tell())


def _open(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    check_readable(entry)
    try:
        return archive.open(entry)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise ReadError(f"The ZIP is damaged ({error}).") from None


def _name(entry: ZipInfo) -> str | bytes:
    """Bytes where the archive does not say what they mean. zipfile does not tell if it found a Unicode Path."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    raw, extra = entry.orig_filename.encode("cp437"), entry.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and size > 5 and extra[5:9] == struct.pack("<L", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return raw
