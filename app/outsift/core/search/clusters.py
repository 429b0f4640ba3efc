"""Correlation clustering: the partition of points that best agrees with the weights on pairs (Bansal et al. 2004).

Most members of a kind have matched only one of a few others, so the graph is made of stars, and the middle of a star
cannot be moved later without it. The pairs are therefore replayed in the order asked, which places each point as it was
placed before others were set against it. Then clusters that later pairs contradict are split.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count
from math import log

import numpy as np

from outsift.core.search.space import Floats, Points

Graph = dict[int, dict[int, float]]


def cluster(size: int, pairs: Points, weights: Floats) -> Points:
    """A label for each of `size` points, which is a point of its cluster."""
    partition = _Partition()
    for (a, b), weight in zip(pairs.tolist(), weights.tolist(), strict=True):
        if weight:
            partition.add(a, b, weight)
    partition.split()
    for _ in range(3):
        moves = sum(map(partition.move, partition.graph))
        if not moves + sum(map(partition.merge, sorted(partition.members, key=partition.size))):
            break
    labels = np.arange(size)
    for members in filter(None, partition.members.values()):
        labels[list(members)] = min(members)
    return labels


class _Partition:
    def __init__(self) -> None:
        self.graph: Graph = {}
        self.members: dict[int, set[int]] = defaultdict(set)
        self._label: dict[int, int] = {}
        self._matches: Counter[int] = Counter()
        self._fresh = count()

    def size(self, label: int) -> int:
        return len(self.members[label])

    def add(self, a: int, b: int, weight: float) -> None:
        for point, other in ((a, b), (b, a)):
            if point not in self.graph:
                self.graph[point] = defaultdict(float)
                self._put([point], next(self._fresh))
            self.graph[point][other] += weight
            self._matches[point] += weight > 0
        if (self._label[a] == self._label[b]) != (weight > 0):
            smaller = min(self._label[a], self._label[b], key=self.size)
            self.move(min(a, b, key=self._matches.__getitem__))
            if weight > 0:
                self.merge(smaller)

    def move(self, point: int) -> bool:
        """To the cluster that pulls it most, or out of one that repels it."""
        pulls = self._pulls([point])
        own, best = pulls[self._label[point]], max(pulls, key=pulls.__getitem__)
        if moves := max(pulls[best], 0) > own:
            self._put([point], best if pulls[best] > 0 else next(self._fresh))
        return moves

    def merge(self, label: int) -> bool:
        pulls = self._pulls(self.members[label])
        pulls.pop(label, None)
        if not pulls:
            return False
        best = max(pulls, key=pulls.__getitem__)
        if merges := pulls[best] > self._toll(label, best):
            self._put(self.members[label], best)
        return merges

    def split(self) -> None:
        """Build each cluster that holds a refused pair again from its points."""
        for whole in [set(members) for members in self.members.values()]:
            if any(weight < 0 and other in whole for point in whole for other, weight in self.graph[point].items()):
                for point in whole:
                    self._put([point], next(self._fresh))
                parts = [self._label[point] for point in sorted(whole, key=self._matches.__getitem__)]
                while sum(self._rejoin(part, whole) for part in parts):
                    parts = sorted(filter(self.size, parts), key=self.size)

    def _rejoin(self, part: int, whole: set[int]) -> bool:
        pulls = self._pulls(self.members[part])
        within = (label for label in pulls if label != part and next(iter(self.members[label])) in whole)
        best = max(within, key=pulls.__getitem__, default=None)
        if best is None or pulls[best] <= -self._toll(part, best):
            return False
        self._put(self.members[part], best)
        return True

    def _toll(self, one: int, other: int) -> float:
        """Merging or parting two large clusters by mistake does more harm, so it takes more evidence."""
        return 2 * log(min(self.size(one), self.size(other)))

    def _pulls(self, points: Iterable[int]) -> dict[int, float]:
        pulls: dict[int, float] = defaultdict(float)
        for point in points:
            for other, weight in self.graph[point].items():
                pulls[self._label[other]] += weight
        return pulls

    def _put(self, points: Iterable[int], label: int) -> None:
        for point in list(points):
            if point in self._label:
                self.members[self._label[point]].remove(point)
            self._label[point] = label
            self.members[label].add(point)
