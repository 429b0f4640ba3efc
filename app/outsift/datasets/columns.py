"""A dataset's column: its name, its type, and what a sample of its cells was like."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from outsift.core.features import values
from outsift.core.table import ColumnType

_QUANTILES = np.linspace(0, 1, 21)
_EXAMPLE_LENGTH = 80


class Spelling(StrEnum):
    """How to read what can be read in two ways."""

    DECIMAL_POINT = "decimal_point"
    DECIMAL_COMMA = "decimal_comma"
    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"


_MARKS: dict[Spelling | None, str] = {Spelling.DECIMAL_POINT: ".", Spelling.DECIMAL_COMMA: ","}
_DAY_IS_FIRST: dict[Spelling | None, bool] = {Spelling.DAY_FIRST: True, Spelling.MONTH_FIRST: False}
SPELLINGS = {ColumnType.NUMBER: _MARKS.keys(), ColumnType.DATE: _DAY_IS_FIRST.keys()}


@dataclass(frozen=True)
class Profile:
    missing: float
    """The share of cells that are blank or a word for "missing"."""
    distinct: float
    """Different cells, as a share of those not missing."""
    examples: list[str]
    """The most frequent cells."""
    quantiles: list[float] | None = None
    """Of numbers or dates, from the least to the greatest in steps of 5%."""
    misfit: str | None = None
    """A cell that is not missing, yet is no number or date in a column of those."""
    decimal_mark: str | None = None
    day_first: bool | None = None
    doubt: str | None = None
    """What had to be assumed about the spelling."""


@dataclass(frozen=True)
class DatasetColumn:
    name: str
    type: ColumnType
    profile: Profile
    spelling: Spelling | None = None
    """The admin's choice. It outlasts a change of type, since a session may still read the column by the old one."""

    @property
    def spellings(self) -> list[Spelling]:
        """The spelling in force and then the other, if it is in doubt or was chosen."""
        if not self.profile.doubt and self.spelling not in SPELLINGS.get(self.type, ()):
            return []
        if self.type == ColumnType.NUMBER:
            return [Spelling.DECIMAL_POINT, Spelling.DECIMAL_COMMA][:: 1 if self.profile.decimal_mark == "." else -1]
        return [Spelling.DAY_FIRST, Spelling.MONTH_FIRST][:: 1 if self.profile.day_first else -1]

    def respelled(self, cells: Sequence[str], type: ColumnType) -> Sequence[str]:
        """Cells of a chosen spelling as plain numbers or ISO dates, and any others as they are."""
        if type == ColumnType.NUMBER and self.spelling in _MARKS:
            # The exponent and the many decimals leave no doubt that the point is the decimal mark.
            return [f"{number:.17e}" for number in values.parse_numbers(cells, _MARKS[self.spelling]).tolist()]
        if type == ColumnType.DATE and self.spelling in _DAY_IS_FIRST:
            days = values.parse_dates(cells, _DAY_IS_FIRST[self.spelling])
            return np.datetime_as_string((days * 86_400_000).round().astype("datetime64[ms]")).tolist()
        return cells

    def places(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """The share of the column that lies below each cell, or NaN. A value that rows share lies in their middle."""
        if not self.profile.quantiles:
            return np.full(len(cells), np.nan)
        quantiles, parsed = np.array(self.profile.quantiles), np.array(_parse(self.type, self.profile, cells))
        first, past = np.searchsorted(quantiles, parsed), np.searchsorted(quantiles, parsed, "right")
        among_equals = (first + past - 1) / 2 / (len(quantiles) - 1)
        return np.where(first < past, among_equals, np.interp(parsed, quantiles, _QUANTILES))


def describe(name: str, type: ColumnType, sample: Sequence[str], spelling: Spelling | None = None) -> DatasetColumn:
    counts = Counter({cell: count for cell, count in Counter(sample).items() if not values.is_missing(cell)})
    cells = list(counts.elements())
    examples = [cell[:_EXAMPLE_LENGTH] for cell, _ in counts.most_common(3)]
    profile = Profile(1 - len(cells) / len(sample), len(counts) / max(1, len(cells)), examples)
    if type == ColumnType.NUMBER:
        mark, certain = (_MARKS[spelling], True) if spelling in _MARKS else values.decimal_mark(cells)
        doubt = f"No cell shows which is the decimal mark. It is taken to be the {'comma' if mark == ',' else 'point'}."
        profile = replace(profile, decimal_mark=mark, doubt=None if certain else doubt)
    elif type == ColumnType.DATE:
        day_first, certain = (_DAY_IS_FIRST[spelling], True) if spelling in _DAY_IS_FIRST else values.day_first(cells)
        doubt = "No date shows whether the day or the month comes first. 01/02 is read as " + (
            "1 February." if day_first else "2 January."
        )
        profile = replace(profile, day_first=day_first, doubt=None if certain else doubt)
    else:
        return DatasetColumn(name, type, profile, spelling)
    parsed = np.array(_parse(type, profile, cells))
    known = ~np.isnan(parsed)
    quantiles = np.quantile(parsed[known], _QUANTILES, method="nearest").tolist() if known.any() else None
    misfit = None if known.all() else cells[known.argmin()][:_EXAMPLE_LENGTH]
    return DatasetColumn(name, type, replace(profile, quantiles=quantiles, misfit=misfit), spelling)


def _parse(type: ColumnType, profile: Profile, cells: Sequence[str]) -> list[float]:
    if type == ColumnType.DATE:
        return values.parse_dates(cells, profile.day_first).tolist()
    return values.parse_numbers(cells, profile.decimal_mark).tolist()
