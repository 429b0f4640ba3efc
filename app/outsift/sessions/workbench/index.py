"""A dataset's rows as arrays in the web process, to search, filter and sort. Each part is built when first used."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Refused
from outsift.base.memory import MemoryCache
from outsift.base.settings import settings
from outsift.core.explain.fields import CHARACTERS_READ, Field
from outsift.core.names import fold, name_key
from outsift.datasets import rows as stored
from outsift.sessions.models import Session
from outsift.sessions.workbench.fields import all_fields
from outsift.storage.db import Db

Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

_PIECE_CHARACTERS = 1 << 20
_SAMPLED_CELLS = 300_000
_END_OF_CELL, _END_OF_ROW = "\x1f", "\x1e"

_indexes: MemoryCache[RowIndex] = MemoryCache()
_choosing = threading.Lock()


def of(session: Session) -> RowIndex:
    with _choosing:
        key = session.id, session.created_at
        return _indexes.get(key, lambda: RowIndex(session), room=settings().cache_megabytes << 18)


class RowIndex:
    def __init__(self, session: Session) -> None:
        self._dataset_id, self._fields = session.dataset_id, all_fields(session)
        self._parts: dict[Hashable, Any] = {}
        self._building = threading.RLock()
        self._sampled: dict[int, list[str]] = {}

    def part[Part](self, key: Hashable, build: Callable[[], Part]) -> Part:
        """Something that depends on the rows alone. Requests that need it at once wait for one to build it."""
        if key not in self._parts:
            with self._building:
                if key not in self._parts:
                    self._parts[key] = build()
        return self._parts[key]

    def search(self, db: Db, text: str) -> Mask:
        return self.part("text", lambda: Text(stored.in_blocks(db, self._dataset_id))).search(text)

    def column(self, db: Db, index: int) -> Values:
        if index >= len(self._fields):
            raise Refused(f"There is no column {index}. Columns are numbered from 0 to {len(self._fields) - 1}.")
        return self.part(index, lambda: Values(self._fields[index], stored.in_blocks(db, self._dataset_id)))

    def shuffled(self, rows: int) -> Rows:
        """A fixed random order, so that a sample changes only where verdicts do."""
        return self.part("shuffled", lambda: np.random.default_rng(0).permutation(rows))

    def sampled(self, db: Db, rows: Sequence[int]) -> dict[int, list[str]]:
        """The beginnings of these rows' cells, which are kept for the next sample."""
        if len(self._sampled) * len(self._fields) > _SAMPLED_CELLS:
            self._sampled = {}
        known = self._sampled
        for row, cells in stored.rows_at(db, self._dataset_id, [row for row in rows if row not in known]).items():
            known[row] = [cell[:CHARACTERS_READ] for cell in cells]
        return {row: known[row] for row in rows}


class Text:
    """All cells, folded and joined, in pieces of whole rows."""

    def __init__(self, blocks: Iterable[list[list[str]]]) -> None:
        self._pieces: list[tuple[bytes, Rows]] = []
        waiting: list[str] = []
        size = 0
        for block in blocks:
            lines = list(map(_END_OF_CELL.join, block))
            text = _END_OF_ROW.join(lines)
            if text.count(_END_OF_ROW) >= len(lines):
                text = _END_OF_ROW.join(line.replace(_END_OF_ROW, _END_OF_CELL) for line in lines)
            waiting.append(fold(text))
            if (size := size + len(text)) > _PIECE_CHARACTERS:
                self._add(waiting)
                waiting, size = [], 0
        if waiting:
            self._add(waiting)
        self.search = lru_cache(4)(self._search)

    def _add(self, texts: list[str]) -> None:
        piece = _END_OF_ROW.join([*texts, ""]).encode()
        self._pieces.append((piece, np.flatnonzero(np.frombuffer(piece, np.uint8) == ord(_END_OF_ROW))))

    def _search(self, text: str) -> Mask:
        """The rows that have each word of the text, or each phrase in double quotes, within a cell."""
        parts = enumerate(fold(text).replace(_END_OF_ROW, " ").replace(_END_OF_CELL, " ").split('"'))
        wanted = [needle for at, part in parts for needle in ([part] if at % 2 else part.split()) if needle]
        needles = [needle.encode(errors="replace") for needle in dict.fromkeys(wanted or [text])]
        found = []
        for piece, ends in self._pieces:
            has_all = np.ones(len(ends), bool)
            for needle in needles:
                if has_all.any():
                    has_all &= np.bincount(np.searchsorted(ends, _starts(piece, needle)), minlength=len(ends)) > 0
            found.append(has_all)
        return np.concatenate(found)


def _starts(piece: bytes, needle: bytes) -> Rows:
    """Every place where the needle begins. `bytes.find` would take a Python call for each of a million hits."""
    if needle not in piece:
        return np.empty(0, np.intp)
    haystack = np.frombuffer(piece, np.uint8)
    starts = np.flatnonzero(haystack[: len(piece) - len(needle) + 1] == needle[0])
    for offset, byte in enumerate(needle[1:], 1):
        starts = starts[haystack[starts + offset] == byte]
    return starts


class Values:
    """One column. Cells that differ only in case or spacing are one value, spelt as in its first row."""

    def __init__(self, field: Field, blocks: Iterable[list[list[str]]]) -> None:
        self.field = field
        of_cell: dict[str, int] = defaultdict(count().__next__)
        cells = (cell for block in blocks for cell in map(itemgetter(field.index), block))
        codes = np.fromiter(map(of_cell.__getitem__, cells), np.int32)
        self._of_key: dict[str, int] = defaultdict(count().__next__)
        merged = np.fromiter(map(self._of_key.__getitem__, map(name_key, of_cell)), np.int32)
        distinct = list(of_cell)
        self.codes = merged[codes]
        self.spellings = [distinct[first].strip() for first in np.unique(merged, return_index=True)[1].tolist()]

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Of each value."""
        return self.field.parse(self.spellings)

    @cached_property
    def ranks(self) -> NDArray[np.float64]:
        """What to sort each value by; NaN for a blank."""
        if self.field.is_quantity:
            return self.numbers
        ranks = np.empty(len(self.spellings))
        ranks[[self._of_key[key] for key in sorted(self._of_key)]] = np.arange(len(ranks))
        if "" in self._of_key:
            ranks[self._of_key[""]] = np.nan
        return ranks

    def code_of(self, value: str) -> int:
        return self._of_key.get(name_key(value), -1)

    def equal(self, value: str) -> Mask:
        if self.field.is_quantity and np.isfinite(number := self.field.parse([value])[0]):
            return (self.numbers == number)[self.codes] | (self.codes == self.code_of(value))
        return self.codes == self.code_of(value)

    def containing(self, text: str) -> Mask:
        needle = name_key(text)
        return np.array([needle in key for key in self._of_key])[self.codes]

    def beyond(self, value: str, sign: int) -> Mask:
        """At least the value or, with a negative sign, at most."""
        if not self.field.is_quantity:
            raise Refused(f"“{self.field.name}” holds neither numbers nor dates, so it has no least or greatest.")
        if np.isnan(bound := self.field.parse([value])[0]):
            raise Refused(f"“{value[:80]}” is not a {self.field.type}, as “{self.field.name}” holds.")
        if sign < 0 and self.field.type == "date" and ":" not in value:
            return (self.numbers < bound + 1)[self.codes]  # the whole of that day
        return (sign * self.numbers >= sign * bound)[self.codes]
