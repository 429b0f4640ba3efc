"""The table as the method sees it: its distinct rows, called points, with their groups and distances."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, hstack
from scipy.sparse.csgraph import connected_components

from outsift.core.features.blocks import Categories, Text, Tokens, factorise
from outsift.core.features.neighbours import EXACT_UP_TO, cluster, neighbour_graph
from outsift.core.features.projection import Matrix, squared_lengths
from outsift.core.features.vectors import Features
from outsift.core.search import parameters

Points = NDArray[np.intp]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

NONE = -1
_CELLS_AT_ONCE = 2**20
_MOST_REGIONS = 200


def split_by(keys: Points, count: int = 0) -> list[Points]:
    """For each key from 0 up, the places where it occurs."""
    return np.split(np.argsort(keys, kind="stable"), np.bincount(keys, minlength=count).cumsum()[:-1])


def codes(keys: NDArray[np.integer]) -> Points:
    """The keys renumbered from 0, without gaps."""
    return np.unique(keys, return_inverse=True)[1]


def batches(points: Points, width: int) -> Iterator[Points]:
    """Pieces that take little memory at `width` numbers a point."""
    size = max(1, _CELLS_AT_ONCE // max(width, 1))
    return (points[start : start + size] for start in range(0, len(points), size))


class Space:
    """It depends on the table alone, so it is kept between steps."""

    def __init__(self, features: Features, *, across_groups: bool = False) -> None:
        self.features, self.across_groups = features, across_groups
        self.grouped = features.table.groups is not None
        group, self.names = factorise(features.table.groups or [""] * features.rows)
        twins = features.folding.inverse * len(self.names) + group
        _, first, point = np.unique(twins, return_index=True, return_inverse=True)
        rows, point, counts = np.unique(first[point], return_inverse=True, return_counts=True)
        self.rows: Points = rows
        """The row that stands for each point."""
        self.point: Points = point
        """The point of each row."""
        self.counts: Points = counts
        """How many rows each point stands for."""
        self.group: Points = group[rows].astype(np.intp)
        self.scope: Points = np.zeros_like(self.group) if across_groups else self.group
        """Points meet only within a scope: their group or, in a scan's verification, the whole table."""
        self.scopes = split_by(self.scope)
        self.blank: Mask = self.grouped & np.array([not name for name in self.names])[self.group]
        self.comparable: Mask = (across_groups | ~self.blank) & (np.bincount(self.scope, counts)[self.scope] > 1)

    def __len__(self) -> int:
        return len(self.rows)

    def folded(self, matrix: Any) -> Any:
        """From a line for each row to one for each point."""
        return matrix if len(self) == self.features.rows else matrix[self.rows]

    def distances(self, these: Points, those: Points) -> Matrix:
        dense, sparse, squares = self._coordinates
        squared = dense[these] @ (-2 * dense[those].T)
        if sparse is not None:
            squared += (sparse[these] @ (-2 * sparse[those]).T).toarray()
        squared += squares[these, None]
        squared += squares[those]
        return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)

    @cached_property
    def neighbours(self) -> NDArray[np.int32]:
        """Each point's nearest others in its scope, nearest first, and padded with itself."""
        found = np.tile(np.arange(len(self), dtype=np.int32)[:, None], parameters.NEIGHBOURS)
        for points in self.scopes:
            k = min(parameters.NEIGHBOURS, len(points) - 1)
            if len(points) > EXACT_UP_TO:
                vectors = self.folded(self.features.vectors)
                found[points] = points[
                    neighbour_graph(vectors if len(points) == len(self) else vectors[points], k).indices
                ]
            elif k:
                for places in batches(np.arange(len(points)), len(points) // 4):
                    distances = self.distances(points[places], points)
                    distances[np.arange(len(places)), places] = np.inf
                    nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
                    order = np.take_along_axis(distances, nearest, 1).argsort(axis=1)
                    found[points[places], :k] = points[np.take_along_axis(nearest, order, 1)]
        return found

    @cached_property
    def spacing(self) -> Matrix:
        """The mean distance to a point's neighbours, kept clear of zero."""
        return self._reach[0]

    @cached_property
    def tightness(self) -> Matrix:
        """The log of how much nearer its nearest neighbours are than the rest: it is high in a small, close cluster."""
        return np.log(self._reach[2] / self._reach[1])

    @cached_property
    def _reach(self) -> Matrix:
        """For each point, the mean distance to all its neighbours, to the nearest two, and to the farthest."""
        reach = np.empty((3, len(self)), np.float32)
        for points in batches(np.arange(len(self)), 64):
            others = self.neighbours[points].T
            distances = np.stack([self._between(points, other) for other in others]) * (others != points)
            for line, count in enumerate((len(others), 2)):
                reach[line, points] = distances[:count].sum(axis=0) / (others != points)[:count].sum(axis=0).clip(1)
            reach[2, points] = distances.max(axis=0)
        return reach + 0.1 * np.median(reach[0]) + 1e-3

    @cached_property
    def usual_spacing(self) -> float:
        return float(np.median(self.spacing))

    @cached_property
    def diameter(self) -> float:
        """The usual distance between two points."""
        these, those = np.random.default_rng(0).integers(len(self), size=(2, 2000))
        return float(self._between(these, those).mean()) + 1e-3

    def remoteness(self, distance: Matrix, spacing: Matrix | float) -> Matrix:
        """0 for a neighbour's distance and about 1 for a random point's, in text and in few dimensions alike."""
        contrast = max(float(np.log(1.1 * self.diameter / self.usual_spacing)), 0.1)
        return (np.log(0.75 * distance / spacing + 0.25) / contrast).astype(np.float32, copy=False)

    @cached_property
    def numeric(self) -> Matrix:
        return self.folded(self.features.numeric)

    @cached_property
    def tfidf(self) -> list[csr_array]:
        """Points × terms, for each column of text or lists."""
        return [self.folded(block.tfidf) for block in self._texts]

    @cached_property
    def rarities(self) -> list[csr_array]:
        """The same, holding 0 for a term that all points have and 1 for one that none shares. No term spans scopes."""
        found = []
        for has in (self.folded(block.incidence) for block in self._texts):
            rarity = 1 - np.log(np.bincount(has.indices), dtype=np.float32)[has.indices] / np.float32(
                np.log(len(self) + 1)
            )
            terms = codes(np.repeat(self.scope, np.diff(has.indptr)) * has.shape[1] + has.indices).astype(np.int32)
            found.append(csr_array((rarity, terms, has.indptr), (len(self), terms.max(initial=0) + 1)))
        return found

    @cached_property
    def components(self) -> Points | None:
        """Within groups, the sets of points that shared list items connect, as co-authors connect papers.

        An item that most of the group has, such as the name on a scholar's page, connects nothing.
        """
        lists = [self.folded(block.incidence) for block in self._texts if not isinstance(block, Text)]
        if not lists or not self.grouped:
            return None
        entries = hstack(lists, format="coo")
        group = self.group[entries.row]
        item = codes(group * entries.shape[1] + entries.col)
        telling = 3 * np.bincount(item)[item] <= 2 * np.bincount(self.group)[group]
        nodes = len(self) + len(item)
        edges = coo_array((np.ones(telling.sum()), (entries.row[telling], len(self) + item[telling])), (nodes, nodes))
        return codes(connected_components(edges, directed=False)[1][: len(self)])

    @cached_property
    def regions(self) -> Points:
        """Small clusters of points that look alike."""
        if self.components is not None:
            return self.components
        count = int(np.clip(len(self) // (2 * parameters.NEIGHBOURS), 1, _MOST_REGIONS))
        return codes(self.group * count + cluster(self.folded(self.features.vectors), count)[1])

    @property
    def _texts(self) -> list[Tokens]:
        return [block for block in self.features.blocks if isinstance(block, Tokens)]

    def _between(self, these: Points, those: Points) -> Matrix:
        dense, sparse, squares = self._coordinates
        products = np.einsum("ij,ij->i", dense[these], dense[those])
        if sparse is not None:
            products += (sparse[these] * sparse[those]).sum(axis=1)
        return np.sqrt(np.maximum(squares[these] + squares[those] - 2 * products, 0))

    @cached_property
    def _coordinates(self) -> tuple[Matrix, csr_array | None, Matrix]:
        """Each point as a dense and a sparse part, and its squared length."""
        features = self.features
        if not self._texts:
            dense = self.folded(features.vectors)
            return dense, None, squared_lengths(dense) + self.folded(features.unexplained) ** 2
        parts = [block.dense * features.weight(block) for block in features.blocks if not isinstance(block, Tokens)]
        parts += [block.meaning for block in self._texts if isinstance(block, Text)]
        dense = self.folded(np.hstack([np.empty((features.rows, 0), np.float32), *parts]))
        terms = list(self.tfidf)
        if self.components is not None:
            terms.append(Categories("", self.components.astype(np.int32)).sparse)
        # Terms that one row alone has are left out of its TF-IDF, but count towards its length.
        return dense, hstack(terms, format="csr", dtype=np.float32), squared_lengths(dense) + len(terms)
