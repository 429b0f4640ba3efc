"""The one word splitter, for any language. Standard library only, since pages use it to highlight words."""

import re
import unicodedata
from collections.abc import Iterator

from outsift.core.names import fold

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0eb3\u0ec0-\u0ec6\u1000-\u102a\u1780-\u17b3"
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
# `\w` leaves out combining marks, which would cut Hindi, Arabic and decomposed accents into pieces.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c).startswith("M"))
_LETTER = f"[^\\W_{_UNSPACED}]"
SPACED_WORD = f"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*"
UNSPACED_WORD = f"[{_UNSPACED}][{_MARKS}]*"
_WORD = re.compile(f"{SPACED_WORD}|{UNSPACED_WORD}")
_ASCII_WORD = re.compile("[a-z0-9]+")
_UNSPACED_CHARACTER = re.compile(UNSPACED_WORD)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits. In a script without spaces, each character is a word."""
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else _WORD.findall(fold(text))


def word_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each of `words(text)` with its start and end in the text as written."""
    for match in _WORD.finditer(text):
        yield fold(match[0]), match.start(), match.end()


def is_unspaced(word: str) -> bool:
    """Whether the word begins in a script written without spaces."""
    return _UNSPACED_CHARACTER.match(word) is not None
