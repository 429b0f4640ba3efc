"""A table as matrices. They depend on the table alone, so sessions share them, and the costly ones are kept."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.blocks import Block, Categories, Encoder, Numbers, Tokens, Vectors, block_of
from outsift.core.features.embedding import embed
from outsift.core.features.projection import Matrix, Projection, Rows, project
from outsift.core.features.values import parse_numbers
from outsift.core.table import ColumnType, Table

WIDTH = 64
WEIGHT_BESIDE_TEXT = 0.3
"""A price or a year says less about a row's kind than its name does."""
LOST_TEXT_WEIGHT = 3.0
"""What the axes keep of a text is stretched to unit length, so what they lose is scaled up to match."""


class Folding(NamedTuple):
    """Rows that are equal in every describing column, folded into one."""

    rows: NDArray[np.intp]
    """The first of each set of equal rows, ascending."""
    inverse: NDArray[np.intp]
    """For each row of the table, the place of its set in `rows`."""
    counts: NDArray[np.intp]


class Features:
    def __init__(self, table: Table, encode: Encoder = embed) -> None:
        """`encode` embeds the columns of text, unless the table has a column of vectors."""
        self.table = table
        self.rows = table.rows
        self._encode = encode
        self._kept: dict[object, Any] = {}

    def kept[Derived](self, make: Callable[[Features], Derived]) -> Derived:
        """What a method derives from these features, made once."""
        if make not in self._kept:
            self._kept[make] = make(self)
        return self._kept[make]

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """One for each describing column that is not constant. A table without any gets one constant block."""
        columns = [column for column in self.table.columns if column.type.describes]
        varied = [column for column in columns if any(cell != column.cells[0] for cell in column.cells)]
        encode = None if any(column.type is ColumnType.VECTOR for column in varied) else self._encode
        return tuple(block_of(column, encode) for column in varied) or (Numbers("", np.zeros(self.rows)),)

    @cached_property
    def scores(self) -> Matrix:
        """Rows × the columns of scores that vary. Higher is more suspect, and a blank is the column's median."""
        columns = [column for column in self.table.columns if column.type is ColumnType.SCORE]
        scaled = [Numbers(column.name, parse_numbers(column.cells)).scaled for column in columns]
        return np.column_stack([np.empty((self.rows, 0), np.float32), *(score for score in scaled if np.ptp(score))])

    @cached_property
    def has_text(self) -> bool:
        """Whether any block is text, a list of tokens, or the vectors that stand for such."""
        return any(isinstance(block, Tokens | Vectors) for block in self.blocks)

    def weight(self, block: Block) -> float:
        return WEIGHT_BESIDE_TEXT if self.has_text and isinstance(block, Numbers | Categories) else 1.0

    @property
    def numeric(self) -> Matrix:
        """For trees: the number, date and category columns side by side. It may have no columns."""
        parts = [block.dense for block in self.blocks if isinstance(block, Numbers | Categories)]
        return np.hstack([np.empty((self.rows, 0), np.float32), *parts])

    @property
    def vectors(self) -> Matrix:
        """For neighbours and clusters: at most WIDTH numbers a row, to be compared by Euclidean distance."""
        return self._projection.points

    @cached_property
    def unexplained(self) -> Matrix:
        """How far each row lies off the space of `vectors`, as a row of rare words does."""
        of_text = sum(block.lost for block in self.blocks if isinstance(block, Tokens))
        of_vectors = sum(block.lost for block in self.blocks if isinstance(block, Vectors))
        return np.sqrt(self._projection.lost + LOST_TEXT_WEIGHT * of_text + of_vectors)

    @cached_property
    def folding(self) -> Folding:
        cells = zip(*(column.cells for column in self.table.columns if column.type.describes), strict=True)
        first: dict[tuple[str, ...], int] = {}
        twins = [first.setdefault(row, index) for index, row in enumerate(cells)] or [0] * self.rows
        return Folding(*np.unique(twins, return_inverse=True, return_counts=True))

    @cached_property
    def _projection(self) -> Projection:
        if sum(block.dense.shape[1] for block in self.blocks) > WIDTH:
            return project(self._joined, self.rows, WIDTH)
        return Projection(self._joined(np.arange(self.rows)), np.zeros(self.rows, np.float32))

    def _joined(self, rows: Rows) -> Matrix:
        return np.hstack([block.dense[rows] * self.weight(block) for block in self.blocks])
