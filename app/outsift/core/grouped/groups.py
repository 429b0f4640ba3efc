"""The group column as numbers."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.blocks import factorise
from outsift.core.features.words import name_key

Rows = NDArray[np.integer]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]

NONE = -1
"""Stands where there is no row, group or kind."""


class Groups:
    """Names are one group whatever their case and spacing. So are the blank ones."""

    def __init__(self, cells: Sequence[str]) -> None:
        codes, spellings = factorise(cells)
        merged, keys = factorise([name_key(spelling) for spelling in spellings])
        self._codes = {name: code for code, name in enumerate(keys)}
        self.of: Rows = merged[codes].astype(np.intp)
        self.names = [spellings[first].strip() for first in np.unique(merged, return_index=True)[1]]
        self.sizes = np.bincount(self.of)
        self.blank: Flags = self.of == self._codes.get("", NONE)
        """For each row, whether it has no group to belong in."""
        self._starts = np.r_[0, np.cumsum(self.sizes)]
        self._sorted = np.argsort(self.of, kind="stable")

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[Rows]:
        return map(self.rows, range(len(self)))

    def rows(self, group: int) -> Rows:
        return self._sorted[self._starts[group] : self._starts[group + 1]]

    def named(self, name: str | None) -> int:
        key = name_key(name or "")
        return self._codes.get(key, NONE) if key else NONE

    def mean(self, values: Floats, prior_rows: float = 0.0) -> Floats:
        """For each row, its group's mean, drawn towards the table's as if by so many more rows."""
        return ((np.bincount(self.of, values) + prior_rows * values.mean()) / (self.sizes + prior_rows))[self.of]


def ranks_within(keys: Rows, values: Floats) -> Rows:
    """For each value, how many with the same key come before it when the highest comes first."""
    order = np.lexsort((-values, keys))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return ranks
