"""Rows as matrices, by scales and vocabularies that are fitted once, so that no row depends on those beside it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from outsift.core.features.embedding import embed, unit_rows
from outsift.core.features.values import split_tokens
from outsift.core.features.vector_cells import parse_vectors, width_of
from outsift.core.features.words import words
from outsift.core.lessons.columns import NUMERIC, KnownColumn, Values
from outsift.core.names import fold
from outsift.core.table import ColumnType

Matrix = NDArray[np.float32]

WEIGHT_BESIDE_TEXT = 0.3
YEARS_AHEAD = 5
"""A date up to so long after those taught is ordinary."""
_CATEGORIES_FOR_TREES = 12
_WORDY = (ColumnType.TEXT, ColumnType.TOKENS, ColumnType.VECTOR)


class Encoded(NamedTuple):
    """Each part has a line for each row."""

    dense: Matrix
    sparse: csr_array
    squares: Matrix
    """The squared length of both together, and of the terms that were never taught."""
    numeric: Matrix
    """For trees."""

    def take(self, rows: NDArray[np.intp]) -> Encoded:
        return Encoded(self.dense[rows], self.sparse[rows], self.squares[rows], self.numeric[rows])


class Encoder:
    def __init__(self, columns: Sequence[KnownColumn], values: Sequence[Values], outlier: NDArray[np.bool_]) -> None:
        self._has_text = any(column.type in _WORDY for column in columns)
        self._types = [column.type for column in columns]
        self._numbers: dict[int, _Scale] = {}
        self._terms: dict[int, _Vocabulary] = {}
        self._vectors: dict[tuple[int, ...], _Directions] = {}
        for place, (type, taught) in enumerate(zip(self._types, values, strict=True)):
            if type in NUMERIC:
                self._numbers[place] = (_Period if type is ColumnType.DATE else _Scale)(taught, outlier)
            if type in _SPLITTERS:
                self._terms[place] = _Vocabulary(taught, _SPLITTERS[type])
            if type is ColumnType.VECTOR:
                self._vectors[place,] = _Directions(taught, type)
        # A title alone is too short for a steady embedding, so a row's texts are embedded as one.
        if texts := tuple(place for place, type in enumerate(self._types) if type is ColumnType.TEXT):
            self._vectors[texts] = _Directions(_joined(values, texts), ColumnType.TEXT)

    def __call__(self, values: Sequence[Values]) -> Encoded:
        rows, light = len(values[0]), np.float32(WEIGHT_BESIDE_TEXT if self._has_text else 1)
        numeric = [np.empty((rows, 0), np.float32), *(scale(values[at]) for at, scale in self._numbers.items())]
        directions = (of(_joined(values, places)) * len(places) ** 0.5 for places, of in self._vectors.items())
        dense = np.hstack([light * np.hstack(numeric), *directions])
        sparse, squares = [csr_array((rows, 1), dtype=np.float32)], np.einsum("ij,ij->i", dense, dense)
        for at, vocabulary in self._terms.items():
            terms, is_category = vocabulary(values[at]), self._types[at] is ColumnType.CATEGORY
            if is_category:
                numeric.append(terms[:, :_CATEGORIES_FOR_TREES].toarray())
            weight = light if is_category else np.float32(1)
            sparse.append(terms * weight)
            squares += weight**2 * np.array([bool(cell) or is_category for cell in values[at]])
        return Encoded(dense, hstack(sparse, format="csr", dtype=np.float32), squares, np.hstack(numeric))


def _joined(values: Sequence[Values], places: Sequence[int]) -> Values:
    return list(map(" ".join, zip(*(values[place] for place in places), strict=True)))


class _Scale:
    """Centred on the median, with a spread near 1 and the far tails drawn in; and whether the cell is blank."""

    def __init__(self, taught: Values, outlier: NDArray[np.bool_]) -> None:
        numbers = np.array(taught, float)
        known = numbers[np.isfinite(numbers)]
        self._size = np.abs(known).max(initial=0) or 1.0  # Sums of numbers near the largest float would overflow.
        self._centre = np.median(known / self._size) if len(known) else 0.0
        self._spread = 1.25 * np.abs(known / self._size - self._centre).sum() / max(len(known), 1) or 1.0

    def __call__(self, values: Values) -> Matrix:
        numbers = np.array(values, float)
        with np.errstate(over="ignore"):
            deviations = np.nan_to_num(self._deviations(numbers)).clip(-1e9, 1e9)
        return np.column_stack([3 * np.arcsinh(deviations / 3), np.isnan(numbers)]).astype(np.float32)

    def _deviations(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return (numbers / self._size - self._centre) / self._spread


class _Period(_Scale):
    """Next week's dates are all new, so a date counts only by the years that it lies outside the inliers' period."""

    def __init__(self, taught: Values, outlier: NDArray[np.bool_]) -> None:
        days = np.array(taught, float)[~outlier]
        days = days[np.isfinite(days)]
        self._period = (days.min() - 365, days.max() + 365 * YEARS_AHEAD) if len(days) else (-np.inf, np.inf)

    def _deviations(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return (numbers - numbers.clip(*self._period)) / 365


class _Vocabulary:
    """TF-IDF, the commonest term first. A row has unit length over all its terms, taught or not."""

    def __init__(self, taught: Values, split: Callable[[str], Iterable[str]]) -> None:
        self._split = split
        rows_with = Counter(term for cell in taught for term in dict.fromkeys(split(cell))).most_common()
        self._places = {term: place for place, (term, _) in enumerate(rows_with)}
        counts = np.array([*(count for _, count in rows_with), 1])
        self._weights = (1 + np.log((1 + len(taught)) / (1 + counts))).astype(np.float32)

    def __call__(self, cells: Values) -> csr_array:
        unknown, place_of = len(self._places), self._places.get
        found = {cell: [place_of(term, unknown) for term in dict.fromkeys(self._split(cell))] for cell in set(cells)}
        ends = np.cumsum([0, *(len(found[cell]) for cell in cells)])
        places = np.fromiter((place for cell in cells for place in found[cell]), np.int32, ends[-1])
        rows = np.repeat(np.arange(len(cells)), np.diff(ends))
        weights = self._weights[places]
        weights /= np.sqrt(np.bincount(rows, weights**2, len(cells)))[rows]
        return csr_array((weights, places, ends), (len(cells), unknown + 1))[:, :unknown]


class _Directions:
    """A text's embedding or a row's own vector, centred and of unit length."""

    def __init__(self, taught: Values, type: ColumnType) -> None:
        self._type = type
        self._width = (width_of(taught) or 1) if type is ColumnType.VECTOR else 0
        distinct = list(dict.fromkeys(taught))
        self._known = dict(zip(distinct, self._vectors(distinct), strict=True))
        self._centre = np.mean(list(self._known.values()), axis=0)

    def __call__(self, cells: Values) -> Matrix:
        new = [cell for cell in dict.fromkeys(cells) if cell not in self._known]
        found = self._known | dict(zip(new, self._vectors(new), strict=True))
        return unit_rows(np.array([found[cell] for cell in cells]) - self._centre)

    def _vectors(self, cells: Values) -> Matrix:
        if self._type is ColumnType.TEXT:
            return embed(cells)
        return unit_rows(np.nan_to_num(parse_vectors(cells, self._width)))


_SPLITTERS: dict[ColumnType, Callable[[str], Iterable[str]]] = {
    ColumnType.TEXT: words,
    ColumnType.TOKENS: lambda cell: split_tokens(fold(cell)),
    ColumnType.CATEGORY: lambda cell: [fold(cell.strip())],
}
