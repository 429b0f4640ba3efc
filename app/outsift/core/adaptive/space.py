"""The table as the method sees it: its distinct rows, called points, joined in a graph of neighbours."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.special import ndtri

from outsift.core.features.blocks import Tokens
from outsift.core.features.projection import Matrix
from outsift.core.features.vectors import Features

Points = NDArray[np.intp]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

LINKS = 10


class Reach(NamedTuple):
    """For each point, the nearest source other than itself (-1 if there is none) and the length of the path to it."""

    source: Points
    distance: Floats


@dataclass(frozen=True, eq=False)
class Space:
    rows: Points
    """The row that stands for each point."""
    point: Points
    """The point of each row."""
    counts: Points
    """How many rows each point stands for."""
    vectors: Matrix
    numeric: Matrix
    sparse: csr_array | None
    """Only a table with text has it."""
    terms: list[csr_array]
    """For each column of text or tokens, points × terms, holding the rarity of each term that a point has."""
    neighbours: NDArray[np.int32]
    graph: csr_array
    """Edges weigh their squared length, so that a shortest path keeps to dense regions."""
    spacing: Floats
    """The squared distance to the third neighbour, kept clear of zero."""
    oddness: Floats
    """The detectors' mean rank, as a normal score."""

    def __len__(self) -> int:
        return len(self.rows)

    def reach(self, sources: Points) -> Reach:
        if not len(sources):
            return Reach(np.full(len(self), -1), np.full(len(self), np.inf))
        distance, _, source = dijkstra(self.graph, indices=sources, min_only=True, return_predecessors=True)
        # The way from a source to the nearest other one leaves its own cell by one edge, into the other's cell.
        starts, ends = np.repeat(np.arange(len(self)), np.diff(self.graph.indptr)), self.graph.indices
        crossing = np.flatnonzero(source[starts] != source[ends])
        starts, ends = starts[crossing], ends[crossing]
        lengths = distance[starts] + self.graph.data[crossing] + distance[ends]
        here, there = source[starts], source[ends]
        distance[sources], source[sources] = np.inf, -1
        np.minimum.at(distance, here, lengths)
        shortest = lengths == distance[here]
        source[here[shortest]] = there[shortest]
        return Reach(np.maximum(source, -1).astype(np.intp), distance)


_spaces: WeakKeyDictionary[Features, Space] = WeakKeyDictionary()


def space_of(features: Features) -> Space:
    if features not in _spaces:
        _spaces[features] = _build(features)
    return _spaces[features]


def _build(features: Features) -> Space:
    rows, point, counts = features.folding

    def folded(matrix: Any) -> Any:
        return matrix if len(rows) == features.rows else matrix[rows]

    vectors = folded(features.vectors)
    ranks = folded(features.ranks().mean(axis=0))
    neighbours = features.graph().indices[:, :LINKS] if len(rows) > 1 else np.zeros((1, 1), np.int32)
    spacing = np.square(vectors - vectors[neighbours[:, :3][:, -1]]).sum(axis=1)
    return Space(
        rows,
        point,
        counts,
        vectors,
        folded(features.numeric),
        folded(features.sparse) if features.has_text else None,
        [_rarities(folded(block.incidence)) for block in features.blocks if isinstance(block, Tokens)],
        neighbours,
        _graph(vectors, neighbours),
        spacing + np.quantile(spacing, 0.1) + 1e-9,
        ndtri((np.searchsorted(np.sort(ranks), ranks) + 0.5) / len(rows)).astype(np.float32),
    )


def _graph(vectors: Matrix, neighbours: NDArray[np.int32]) -> csr_array:
    """The neighbours, and a random ring through all points so that no island is out of reach."""
    size = len(vectors)
    order = np.random.default_rng(0).permutation(size)
    ring = np.roll(order, 1)[np.argsort(order)]
    ring = np.where((neighbours == ring[:, None]).any(axis=1), np.arange(size), ring)
    ends = np.column_stack([neighbours, ring]).astype(np.int32)
    lengths = np.column_stack([np.square(vectors - vectors[end]).sum(axis=1) for end in ends.T]) + 1e-9
    starts = np.arange(0, ends.size + 1, ends.shape[1], dtype=np.int32)
    graph = csr_array((lengths.ravel().astype(float), ends.ravel(), starts), shape=(size, size))
    return graph.maximum(graph.T)


def _rarities(incidence: csr_array) -> csr_array:
    points_with = np.bincount(incidence.indices, minlength=incidence.shape[1])
    rarity = np.log(incidence.shape[0] / points_with[incidence.indices]).astype(np.float32)
    return csr_array((rarity, incidence.indices, incidence.indptr), shape=incidence.shape)
