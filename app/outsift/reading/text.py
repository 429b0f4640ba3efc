"""Bytes to text."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

import chardet
import webencodings
from chardet import EncodingEra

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
    "cp1258": "Vietnamese (Windows-1258)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
LONGEST_LINE = 32 * MEGABYTE

_DECLARED = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([-\w]+)""", re.IGNORECASE)


def detect_encoding(content: bytes, era: EncodingEra = EncodingEra.MODERN_WEB) -> str | None:
    """None if the bytes are not text. Baltic is left out, since Western text is taken for it."""
    found = chardet.detect(
        content, max_bytes=len(content) or 1, encoding_era=era, exclude_encodings=["cp1257"], compat_names=False
    )["encoding"]
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def labelled_encoding(label: str | None) -> str | None:
    """What a charset label means in practice: browsers read "gb2312" as GBK. "us-ascii" is put on anything."""
    found = webencodings.lookup(label) if label and "ascii" not in label.lower() else None
    return found.codec_info.name if found and found.name not in ("replacement", "x-user-defined") else None


def declared_encoding(markup: bytes) -> str | None:
    """What HTML or XML says of itself. A byte-order mark outranks that, and what says it in ASCII is not UTF-16."""
    declared = None if markup.startswith(codecs.BOM_UTF8) else _DECLARED.search(markup, 0, 8192)
    return labelled_encoding(declared[1].decode()) if declared and b"16" not in declared[1] else None


def encoding_name(encoding: str) -> str:
    return ENCODINGS.get("cp950" if encoding == "big5hkscs" else encoding, encoding)


class Decoder:
    """Decodes the documents of one collection. A chosen encoding stands in for each guess that is not Unicode."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        self.guesses: Counter[str] = Counter()

    def __call__(self, content: bytes, declared: str | None = None) -> str:
        encoding = declared or detect_encoding(content)
        if encoding is None:
            raise ReadError("It is not text.")
        if not declared and not encoding.startswith("utf"):
            self.guesses[encoding] += 1
            encoding = self._chosen or encoding
        return content.decode(encoding, "replace").removeprefix("\ufeff")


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
            f"Line {_first_bad_line(file, encoding):,} is not valid {encoding_name(encoding)}. "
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
