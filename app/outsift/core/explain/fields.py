"""A column as explanations read it, and how they quote its cells."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.values import parse_numbers, split_tokens
from outsift.core.features.words import is_unspaced, words
from outsift.core.names import name_key
from outsift.core.scan.terms import is_fragment, stop_words
from outsift.core.table import ColumnType

Cells = Sequence[str]
Floats = NDArray[np.float64]

CHARACTERS_READ = 600
CHARACTERS_QUOTED = 40


@dataclass(frozen=True)
class Field:
    index: int
    """Its place among a row's cells."""
    name: str
    type: ColumnType
    parse: Callable[[Cells], Floats] = parse_numbers
    """Numbers or dates, in the whole column's spelling, which a sample may not show."""

    @property
    def is_quantity(self) -> bool:
        return self.type in (ColumnType.NUMBER, ColumnType.DATE, ColumnType.SCORE)

    @property
    def is_text(self) -> bool:
        return self.type in (ColumnType.TEXT, ColumnType.TOKENS)

    def cells(self, rows: Iterable[Cells]) -> list[str]:
        return [row[self.index] for row in rows]

    def terms(self, cells: Cells) -> list[tuple[str, ...]]:
        """Each cell's words or list items, once each and in order."""
        split = _items if self.type is ColumnType.TOKENS else _words
        return [split(cell[:CHARACTERS_READ]) for cell in cells]

    def span(self, cells: Cells, values: Floats) -> str:
        """Where most of the values lie, as they were typed. Times that lie days apart are given as days."""
        if (ends := middle(values)) is None:
            return "blank"
        low, high = ends
        if self.type is ColumnType.DATE and values[high] - values[low] >= 2 and ":" in cells[low]:
            return " to ".join(str(np.datetime64(math.floor(values[end]), "D")) for end in ends)
        return short(cells[low]) if values[low] == values[high] else f"{short(cells[low])} to {short(cells[high])}"


@lru_cache(1 << 13)
def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words(text)))


@lru_cache(1 << 13)
def _items(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(name_key, split_tokens(text))))


def telling(frequency: Counter[str]) -> Callable[[str], bool]:
    """Whether a term is worth quoting from texts like these: it is no stop word, lone letter or code."""
    silent = stop_words(frequency)
    return lambda term: term not in silent and (not is_fragment(term) or is_unspaced(term))


def short(cell: str) -> str:
    """One printable line."""
    line = "".join(filter(str.isprintable, " ".join(cell[: 4 * CHARACTERS_QUOTED].split())))
    return line if len(line) <= CHARACTERS_QUOTED else f"{line[: CHARACTERS_QUOTED - 1]}…"


def quoted(cells: Iterable[str]) -> str:
    return ", ".join(f"“{line}”" if (line := short(cell)) else "blank" for cell in cells)


def middle(values: Floats) -> tuple[int, int] | None:
    """The places of the values that bound the middle four fifths, unless most are missing."""
    known = int(np.isfinite(values).sum())
    if 2 * known <= len(values):
        return None
    order = np.argsort(values, kind="stable")
    return int(order[known // 10]), int(order[known - 1 - known // 10])
