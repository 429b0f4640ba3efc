"""Bytes to text."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TextIO

import chardet

from outsift.reading.source import MEGABYTE, ReadError

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE, no byte-order mark",
    "utf-16-be": "UTF-16 BE, no byte-order mark",
    "utf-32": "UTF-32",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
LONGEST_LINE = 32 * MEGABYTE

# Left to choose among all encodings, the detector takes French for Baltic.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
)
_WIDE = re.compile(rb"\xff\xfe|(?:\0\0)?\xfe\xff|\0?(?:[^\0]\0){3}")


def detect_encoding(content: bytes, among: Iterable[str] = _DETECTED) -> str:
    # The detector takes NULs for a sign of binary data. In text that is not UTF-16 or UTF-32 they are only padding.
    content = content if _WIDE.match(content) else content.translate(None, b"\0\x1a\x1b")
    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=among, compat_names=False)
    if found["encoding"] is None:
        raise ReadError("The file is not text.")
    return "utf-8" if found["encoding"] in ("ascii", "utf-8-sig") else found["encoding"]


def file_encoding(file: IO[bytes]) -> str:
    """Judged on the first stretch that is not plain ASCII, which may come late in a large file."""
    file.seek(0)
    stretches = iter(lambda: file.read(MEGABYTE) + file.readline(MEGABYTE), b"")
    first = next(stretches, b"")
    return detect_encoding(next((s for s in stretches if not s.isascii()), first) if first.isascii() else first)


def lines(file: IO[bytes], encoding: str) -> Iterator[str]:
    """The file's lines from its start, with their ends and without a byte-order mark."""
    try:
        with _decoded(file, encoding, "strict") as text:
            number, line = 1, text.readline(LONGEST_LINE).lstrip("\ufeff")
            while line:
                if len(line) == LONGEST_LINE:
                    raise ReadError(f"Line {number:,} is longer than the limit of {LONGEST_LINE:,} characters.")
                yield line
                number, line = number + 1, text.readline(LONGEST_LINE)
    except UnicodeError:
        raise ReadError(
            f"Line {_first_bad_line(file, encoding):,} is not valid {ENCODINGS[encoding]}. "
            "Choose another encoding, or save the file as UTF-8."
        ) from None


def storable(words: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold."""
    return words.encode(errors="replace").decode()


def _first_bad_line(file: IO[bytes], encoding: str) -> int:
    try:
        with _decoded(file, encoding, "replace") as text:
            return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    except UnicodeError:  # UTF-16 and UTF-32 refuse to start without their byte-order mark
        return 1


@contextmanager
def _decoded(file: IO[bytes], encoding: str, errors: str) -> Iterator[TextIO]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    try:
        yield text
    finally:
        if not file.closed:
            text.detach()  # or the wrapper would close the file
