"""One column as numbers. Every block has a narrow `dense` form for distances."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from outsift.core.features.embedding import embed, unit_rows
from outsift.core.features.projection import (
    SAMPLE,
    Matrix,
    Projection,
    Rows,
    main_axes,
    project,
    sample,
    squared_lengths,
)
from outsift.core.features.values import parse_dates, parse_numbers, split_tokens
from outsift.core.features.vector_cells import parse_vectors, width_of
from outsift.core.features.words import words
from outsift.core.names import fold
from outsift.core.table import Column, ColumnType

Encoder = Callable[[Sequence[str]], Matrix]

AXES = 48
VECTOR_AXES = 64
MAX_TERMS = 100_000
_FARTHEST = 100
_HALF = np.float32(0.5**0.5)
"""Two unit vectors, each scaled by this, make one."""


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of numbers or dates."""

    name: str
    values: NDArray[np.float64]
    """NaN where the cell is blank."""

    @cached_property
    def scaled(self) -> Matrix:
        """Centred on the median, where blanks also go, with a spread near 1 and the far tails drawn in."""
        known = self.values[np.isfinite(self.values)]
        if not len(known):
            return np.zeros(len(self.values), np.float32)
        size = np.abs(known).max() or 1.0  # Sums of numbers near the largest float would overflow.
        centre = np.median(known / size)
        spread = 1.25 * np.abs(known / size - centre).mean() or 1.0
        deviations = np.nan_to_num((self.values / size - centre) / spread, posinf=1e3, neginf=-1e3)
        return (3 * np.arcsinh(deviations / 3)).astype(np.float32)

    @cached_property
    def dense(self) -> Matrix:
        blank = np.isnan(self.values)
        return np.column_stack([self.scaled, blank] if blank.any() else [self.scaled]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Categories:
    name: str
    codes: NDArray[np.int32]
    """Equal for equal cells, blank ones included."""

    @cached_property
    def sparse(self) -> csr_array:
        """One-hot."""
        rows = len(self.codes)
        return csr_array((np.ones(rows, np.float32), self.codes, np.arange(rows + 1, dtype=np.int32)))

    @cached_property
    def dense(self) -> Matrix:
        """One-hot, or beyond AXES categories a random direction for each, which keeps them about as far apart."""
        categories = self.sparse.shape[1]
        if categories <= AXES:
            return self.sparse.toarray()
        return unit_rows(np.random.default_rng(0).standard_normal((categories, AXES), np.float32))[self.codes]


@dataclass(frozen=True, eq=False)
class Tokens:
    """A column of lists, such as authors or tags."""

    name: str
    cells: Sequence[str]

    @staticmethod
    def split(cell: str) -> Iterable[str]:
        return split_tokens(fold(cell))

    @cached_property
    def incidence(self) -> csr_array:
        """Rows × terms, 1 where the row has the term."""
        return _incidence(self.cells, self.split)

    @cached_property
    def tfidf(self) -> csr_array:
        """Each row has unit length over all its terms. Terms that no other row has are then left out."""
        rows_with = np.bincount(self.incidence.indices, minlength=self.incidence.shape[1])
        weighted = self.incidence.copy()
        weighted.data = (1 + np.log((1 + len(self.cells)) / (1 + rows_with))).astype(np.float32)[weighted.indices]
        weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(weighted.indptr))
        commonest = np.argsort(-rows_with, kind="stable")[: np.clip((rows_with > 1).sum(), 1, MAX_TERMS)]
        return weighted[:, np.sort(commonest)]

    @cached_property
    def dense(self) -> Matrix:
        return self._projection.points

    @property
    def lost(self) -> Matrix:
        """The squared length of each row that `dense` leaves out."""
        return self._projection.lost

    @cached_property
    def _projection(self) -> Projection:
        return self._topics()

    def _topics(self) -> Projection:
        """Latent semantic analysis of the TF-IDF."""
        points = self.tfidf @ main_axes(self.tfidf[sample(len(self.cells))], AXES)
        has_terms = np.diff(self.incidence.indptr) > 0
        return Projection(unit_rows(points), np.maximum(has_terms - squared_lengths(points), 0))


@dataclass(frozen=True, eq=False)
class Text(Tokens):
    """A column of free text, whose terms are its words."""

    encode: Encoder | None = embed
    """None where the rows bring their own embedding."""

    @staticmethod
    def split(cell: str) -> Iterable[str]:
        return words(cell)

    @property
    def meaning(self) -> Matrix:
        """The embedding, centred. A large table keeps only its AXES main axes, so as to fit in memory."""
        if self.encode is None:
            return np.empty((len(self.cells), 0), np.float32)
        if len(self.cells) > SAMPLE:
            return self.dense[:, -AXES:] / _HALF
        vectors = self._embedded
        return unit_rows(vectors - vectors.mean(axis=0))[factorise(self.cells)[0]]

    @cached_property
    def _embedded(self) -> Matrix:
        """The distinct cells of a small table."""
        assert self.encode
        return self.encode(factorise(self.cells)[1])

    @cached_property
    def _projection(self) -> Projection:
        """The topics and then the embedding, with equal weight."""
        if (encode := self.encode) is None:
            return self._topics()
        codes, distinct = factorise(self.cells)

        def embedded(places: Rows) -> Matrix:
            return encode([distinct[at] for at in places]) if len(self.cells) > SAMPLE else self._embedded[places]

        meaning, lost = project(embedded, len(distinct), AXES)
        meaning = np.pad(unit_rows(meaning), ((0, 0), (0, AXES - meaning.shape[1])))[codes]
        topics = self._topics()
        points = np.hstack([topics.points, meaning])
        points *= _HALF
        return Projection(points, topics.lost + lost[codes])


@dataclass(frozen=True, eq=False)
class Vectors:
    """A column of embeddings. Their Euclidean distances are kept, in units of a usual row's from the centre."""

    name: str
    cells: Sequence[str]

    @property
    def dense(self) -> Matrix:
        return self._projection.points

    @property
    def lost(self) -> Matrix:
        return self._projection.lost

    @cached_property
    def _projection(self) -> Projection:
        """Rows that have no vector go to the centre, as blank numbers do."""
        width = width_of(self.cells)
        filled = np.flatnonzero([bool(cell) for cell in self.cells])
        some = parse_vectors([self.cells[row] for row in filled[sample(len(filled), 1000)]], width)
        some = some[~np.isnan(some).any(axis=1)]
        if not some.size:
            return Projection(np.zeros((len(self.cells), 1), np.float32), np.zeros(len(self.cells), np.float32))
        centre = some.mean(axis=0)
        lengths = np.linalg.norm(some - centre, axis=1)
        unit = np.median(lengths) or lengths.max() or 1

        def scaled(rows: Rows) -> Matrix:
            vectors = parse_vectors([self.cells[row] for row in rows.tolist()], width)
            return np.nan_to_num((vectors - centre) / unit, copy=False).clip(-_FARTHEST, _FARTHEST)

        return project(scaled, len(self.cells), VECTOR_AXES)


Block = Numbers | Categories | Tokens | Vectors


def block_of(column: Column, encode: Encoder | None = embed) -> Block:
    match column.type:
        case ColumnType.NUMBER:
            return Numbers(column.name, parse_numbers(column.cells))
        case ColumnType.DATE:
            return Numbers(column.name, parse_dates(column.cells))
        case ColumnType.TEXT:
            return Text(column.name, column.cells, encode)
        case ColumnType.VECTOR:
            return Vectors(column.name, column.cells)
        case ColumnType.TOKENS:
            return Tokens(column.name, column.cells)
        case _:
            codes, distinct = factorise(column.cells)
            return Categories(column.name, factorise([fold(cell.strip()) for cell in distinct])[0][codes])


def factorise(cells: Sequence[str]) -> tuple[NDArray[np.int32], list[str]]:
    """A code for each cell, and the distinct cells by code, in order of first appearance."""
    code: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(code.__getitem__, cells), np.int32, len(cells)), list(code)


def _incidence(cells: Sequence[str], split: Callable[[str], Iterable[str]]) -> csr_array:
    codes, distinct = factorise(cells)
    code: dict[str, int] = defaultdict(count().__next__)
    terms: list[int] = []
    ends = [0]
    for cell in distinct:
        terms.extend(map(code.__getitem__, split(cell)))
        ends.append(len(terms))
    parts = np.ones(len(terms), np.float32), np.array(terms, np.int32), np.array(ends, np.int32)
    matrix = csr_array(parts, shape=(len(distinct), max(1, len(code))))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix[codes]
