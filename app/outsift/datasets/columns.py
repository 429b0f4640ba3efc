"""A dataset's column: its name, its type, and what a sample of its cells was like."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Refused
from outsift.core.features import values
from outsift.core.features.labels import Labels, UnknownLabel
from outsift.core.features.types import LONGEST_JUDGED
from outsift.core.features.vector_cells import parse_vectors, width_of
from outsift.core.table import ColumnType

_QUANTILES = np.linspace(0, 1, 21)
_EXAMPLE_LENGTH = 80
_VECTORS_JUDGED = 200


class Spelling(StrEnum):
    """How to read what can be read in two ways."""

    DECIMAL_POINT = "decimal_point"
    DECIMAL_COMMA = "decimal_comma"
    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"
    ONE_IS_OUTLIER = "one_is_outlier"
    ONE_IS_INLIER = "one_is_inlier"


_MARKS: dict[Spelling | None, str] = {Spelling.DECIMAL_POINT: ".", Spelling.DECIMAL_COMMA: ","}
_DAY_IS_FIRST: dict[Spelling | None, bool] = {Spelling.DAY_FIRST: True, Spelling.MONTH_FIRST: False}
_ONE_BELONGS: dict[Spelling | None, bool] = {Spelling.ONE_IS_OUTLIER: False, Spelling.ONE_IS_INLIER: True}
_NUMBERS = (ColumnType.NUMBER, ColumnType.SCORE)
SPELLINGS: dict[ColumnType, Set[Spelling | None]] = dict.fromkeys(_NUMBERS, _MARKS.keys())
SPELLINGS |= {ColumnType.DATE: _DAY_IS_FIRST.keys(), ColumnType.LABEL: _ONE_BELONGS.keys()}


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
    """What had to be assumed about the spelling or, for labels, what must still be chosen."""
    width: int | None = None
    """Of vectors."""
    one_belongs: bool | None = None
    """Of labels that are flags: whether 1, `true` and `yes` mark an inlier."""
    outliers: int | None = None
    inliers: int | None = None
    """Of labels, in the whole column."""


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
        if self.type == ColumnType.LABEL and (self.profile.doubt or self.profile.one_belongs is not None):
            return [Spelling.ONE_IS_OUTLIER, Spelling.ONE_IS_INLIER][:: -1 if self.profile.one_belongs else 1]
        if self.type == ColumnType.LABEL or not (self.profile.doubt or self.spelling in SPELLINGS.get(self.type, ())):
            return []
        if self.type in _NUMBERS:
            return [Spelling.DECIMAL_POINT, Spelling.DECIMAL_COMMA][:: 1 if self.profile.decimal_mark == "." else -1]
        return [Spelling.DAY_FIRST, Spelling.MONTH_FIRST][:: 1 if self.profile.day_first else -1]

    def respelled(self, cells: Sequence[str], type: ColumnType) -> Sequence[str]:
        """Cells of a chosen spelling as plain numbers or ISO dates, and any others as they are."""
        if type in _NUMBERS and self.spelling in _MARKS:
            # The exponent and the many decimals leave no doubt that the point is the decimal mark.
            return [f"{number:.17e}" for number in values.parse_numbers(cells, _MARKS[self.spelling]).tolist()]
        if type == ColumnType.DATE and self.spelling in _DAY_IS_FIRST:
            days = values.parse_dates(cells, _DAY_IS_FIRST[self.spelling])
            return np.datetime_as_string((days * 86_400_000).round().astype("datetime64[ms]")).tolist()
        return cells

    def labels(self, cells: Sequence[str]) -> dict[int, bool]:
        """Whether each labelled row belongs."""
        belonging, _, doubt = _read_labels(self.name, cells, self.spelling)
        if doubt:
            raise Refused(doubt)
        return {row: belonging[cell] for row, cell in enumerate(cells) if cell in belonging}

    def places(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """The share of the column that lies below each cell, or NaN. A value that rows share lies in their middle."""
        if not self.profile.quantiles:
            return np.full(len(cells), np.nan)
        quantiles, parsed = np.array(self.profile.quantiles), np.array(_parse(self.type, self.profile, cells))
        first, past = np.searchsorted(quantiles, parsed), np.searchsorted(quantiles, parsed, "right")
        among_equals = (first + past - 1) / 2 / (len(quantiles) - 1)
        return np.where(first < past, among_equals, np.interp(parsed, quantiles, _QUANTILES))


def describe(name: str, type: ColumnType, sample: Sequence[str], spelling: Spelling | None = None) -> DatasetColumn:
    """For labels, which may be few and must all be clear, the sample is the whole column."""
    counts = Counter({cell: count for cell, count in Counter(sample).items() if not values.is_missing(cell)})
    cells = list(counts.elements())
    examples = [cell[:_EXAMPLE_LENGTH] for cell, _ in counts.most_common(3)]
    profile = Profile(1 - len(cells) / len(sample), len(counts) / max(1, len(cells)), examples)
    if type == ColumnType.LABEL:
        belonging, one_belongs, unclear = _read_labels(name, list(counts), spelling)
        profile = replace(profile, one_belongs=one_belongs, doubt=unclear)
        if not unclear:
            outliers, inliers = (sum(counts[c] for c in belonging if belonging[c] == word) for word in (False, True))
            profile = replace(profile, outliers=outliers, inliers=inliers)
        return DatasetColumn(name, type, profile, spelling)
    if type == ColumnType.VECTOR:
        whole = [cell for cell in cells if len(cell) != LONGEST_JUDGED][:_VECTORS_JUDGED]  # the others were cut
        width = width_of(whole)
        unfit = np.isnan(parse_vectors(whole, width or 1)[:, 0])
        misfit = whole[unfit.argmax()][:_EXAMPLE_LENGTH] if unfit.any() else None
        return DatasetColumn(name, type, replace(profile, width=width or None, misfit=misfit), spelling)
    if type in _NUMBERS:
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


def _read_labels(
    name: str, cells: Sequence[str], spelling: Spelling | None
) -> tuple[dict[str, bool], bool | None, str | None]:
    """Whether a row belongs by its cell, what a 1 is read as if there are flags, and the doubt if nothing says."""
    try:
        labels = Labels(name, cells)
    except UnknownLabel as error:
        raise Refused(str(error)) from None
    one_belongs = _ONE_BELONGS.get(spelling, labels.one_belongs) if labels.has_flags else None
    if labels.has_flags and one_belongs is None:
        return {}, None, f"Nothing shows whether 1, true or yes in “{name}” marks an outlier or an inlier."
    return labels.belonging(bool(one_belongs)), one_belongs, None


def _parse(type: ColumnType, profile: Profile, cells: Sequence[str]) -> list[float]:
    if type == ColumnType.DATE:
        return values.parse_dates(cells, profile.day_first).tolist()
    return values.parse_numbers(cells, profile.decimal_mark).tolist()
