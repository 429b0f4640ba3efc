"""A column as the lessons know it, and its cells as values that no longer depend on the file that they came in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from outsift.core.features import values
from outsift.core.table import ColumnType

Values = list[Any]
"""One column: floats for numbers, scores and dates, with None for a blank; otherwise the cells as they were typed."""

NUMERIC = (ColumnType.NUMBER, ColumnType.SCORE, ColumnType.DATE)
_OUTVOTING = 5
"""So many copies of a cell, for each cell beside them, decide the unit in which a column is read."""


@dataclass(frozen=True)
class KnownColumn:
    name: str
    type: ColumnType
    decimal_mark: str = "."
    day_first: bool = True
    unit: str | None = None
    """If its numbers have units, a cell in the unit that all are brought to."""

    def spelt_as(self, cells: Sequence[str]) -> KnownColumn | None:
        """With the spelling of these cells, if they show one. A file may be saved in another locale than the last."""
        if self.type is ColumnType.DATE:
            # Beside a date that reads both ways, only a day past the twelfth shows the order.
            day_first, shown = values.day_first([*cells, "01/02/2000"])
            return replace(self, day_first=day_first) if shown else None
        if self.type in NUMERIC:
            mark, shown = values.decimal_mark(cells)
            marked = any("." in cell or "," in cell for cell in cells if not values.is_missing(cell))
            return replace(self, decimal_mark=mark) if shown and marked else None
        return self

    def with_unit_of(self, cells: Sequence[str]) -> KnownColumn:
        if self.type is not ColumnType.NUMBER or self.unit:
            return self
        for cell, number in zip(cells, values.parse_numbers(cells, self.decimal_mark).tolist(), strict=True):
            measured = number and np.isfinite(number) and not values.is_plain_number(cell)
            if measured and values.parse_numbers([cell] * _OUTVOTING, self.decimal_mark)[0] == number:
                return replace(self, unit=cell)
        return self

    def read(self, cells: Sequence[str]) -> Values:
        if self.type not in NUMERIC:
            return list(cells)
        if self.type is ColumnType.DATE:
            numbers = values.parse_dates(cells, self.day_first)
        else:
            padding = [self.unit] * (_OUTVOTING * len(cells)) if self.unit else []
            numbers = values.parse_numbers([*cells, *padding], self.decimal_mark)[: len(cells)]
        return [number if number == number else None for number in numbers.tolist()]
