"""A table as matrices. They depend on the table alone, so sessions share them, and the costly ones are kept."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from outsift.core.features import detectors
from outsift.core.features.blocks import Block, Categories, Numbers, Text, Tokens, as_sparse, block_of
from outsift.core.features.detectors import Scores
from outsift.core.features.neighbours import Neighbours, neighbour_graph
from outsift.core.features.projection import Matrix, Projection, Rows, project
from outsift.core.step import MethodSettings
from outsift.core.table import Table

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
    def __init__(self, table: Table) -> None:
        self.table = table
        self.rows = table.rows
        self._graphs: dict[int, Neighbours] = {}
        self._scores: dict[tuple[int, float], Scores] = {}

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """One for each describing column that is not constant. A table without any gets one constant block."""
        columns = [column for column in self.table.columns if column.type.describes]
        varied = [column for column in columns if any(cell != column.cells[0] for cell in column.cells)]
        return tuple(map(block_of, varied)) or (Numbers("", np.zeros(self.rows)),)

    @cached_property
    def has_text(self) -> bool:
        """Whether any block is text or a list of tokens."""
        return any(isinstance(block, Tokens) for block in self.blocks)

    @property
    def numeric(self) -> Matrix:
        """For trees: the number, date and category columns side by side. It may have no columns."""
        parts = [block.dense for block in self.blocks if isinstance(block, Numbers | Categories)]
        return np.hstack([np.empty((self.rows, 0), np.float32), *parts])

    @property
    def sparse(self) -> csr_array:
        """For linear models: every block's sparse form, and the embedding of each text."""
        parts = [block.sparse * self._weight(block) for block in self.blocks]
        embeddings = [as_sparse(block.embedding) for block in self.blocks if isinstance(block, Text)]
        return hstack(parts + embeddings, format="csr", dtype=np.float32)

    @property
    def vectors(self) -> Matrix:
        """For neighbours and clusters: at most WIDTH numbers a row, to be compared by Euclidean distance."""
        return self._projection.points

    @cached_property
    def unexplained(self) -> Matrix:
        """How far each row lies off the space of `vectors`, as a row of rare words does."""
        of_text = sum(block.lost for block in self.blocks if isinstance(block, Tokens))
        return np.sqrt(self._projection.lost + LOST_TEXT_WEIGHT * of_text)

    @cached_property
    def folding(self) -> Folding:
        cells = zip(*(column.cells for column in self.table.columns if column.type.describes), strict=True)
        first: dict[tuple[str, ...], int] = {}
        twins = [first.setdefault(row, index) for index, row in enumerate(cells)] or [0] * self.rows
        return Folding(*np.unique(twins, return_inverse=True, return_counts=True))

    def graph(self, neighbours: int = MethodSettings.neighbours) -> Neighbours:
        """The nearest neighbours among the folded rows. Its rows and indices are places in `folding.rows`."""
        if neighbours not in self._graphs:
            self._graphs = {neighbours: neighbour_graph(self._distinct_vectors(), neighbours)}
        return self._graphs[neighbours]

    def scores(self, neighbours: int = MethodSettings.neighbours, beta: float = MethodSettings.beta) -> Scores:
        """Each detector's score for every row. Duplicates are folded first, as they make LOF's densities infinite."""
        distinct = len(self.folding.rows)
        if distinct < 2:
            return Scores(*np.zeros((3, self.rows), np.float32))
        if (neighbours, beta) not in self._scores:
            # With most of a small table for neighbours, every row would look alike.
            graph = self.graph(min(neighbours, max(1, distinct // 4)))
            inverse = self.folding.inverse
            knn = np.hypot(detectors.knn(graph)[inverse], self.unexplained)
            cblof = np.hypot(detectors.cblof(self._distinct_vectors(), beta)[inverse], self.unexplained)
            self._scores = {(neighbours, beta): Scores(knn, detectors.lof(graph)[inverse], cblof)}
        return self._scores[neighbours, beta]

    def ranks(self, neighbours: int = MethodSettings.neighbours, beta: float = MethodSettings.beta) -> Matrix:
        """Detectors × rows: the share of rows that the detector finds less suspect than this one."""
        below = [np.searchsorted(np.sort(score), score) for score in self.scores(neighbours, beta)]
        return np.divide(below, self.rows, dtype=np.float32)

    @cached_property
    def _projection(self) -> Projection:
        if sum(block.dense.shape[1] for block in self.blocks) > WIDTH:
            return project(self._joined, self.rows, WIDTH)
        return Projection(self._joined(np.arange(self.rows)), np.zeros(self.rows, np.float32))

    def _distinct_vectors(self) -> Matrix:
        return self.vectors if len(self.folding.rows) == self.rows else self.vectors[self.folding.rows]

    def _weight(self, block: Block) -> float:
        return WEIGHT_BESIDE_TEXT if self.has_text and not isinstance(block, Tokens) else 1.0

    def _joined(self, rows: Rows) -> Matrix:
        return np.hstack([block.dense[rows] * self._weight(block) for block in self.blocks])
