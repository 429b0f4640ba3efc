"""Correlation clustering: the partition of points that best agrees with the weights on pairs (Bansal et al. 2004)."""

from collections import Counter, defaultdict
from math import log

import numpy as np

from outsift.core.search.space import Floats, Points

Graph = dict[int, dict[int, float]]


def cluster(size: int, pairs: Points, weights: Floats) -> Points:
    """A label for each of `size` points, which is a point of its cluster. Single points move, then clusters merge."""
    graph: Graph = defaultdict(lambda: defaultdict(float))
    for (a, b), weight in zip(pairs.tolist(), weights.tolist(), strict=True):
        graph[a][b] += weight
        graph[b][a] += weight
    label = {point: point for point in graph}
    # In the order asked, a point joins its first match. Starting so keeps a target from leaving with its matches.
    joined: set[int] = set()
    for a, b in pairs[weights > 0].tolist():
        if not joined.issuperset((a, b)):
            label[a] = label[b] = label[a if a in joined else b]
            joined |= {a, b}
    for _ in range(3):
        _move(graph, label, size)
        if not _merge(graph, label):
            break
    labels = np.arange(size)
    first: dict[int, int] = {}
    labels[list(label)] = [first.setdefault(name, point) for point, name in label.items()]
    return labels


def _move(graph: Graph, label: dict[int, int], size: int) -> None:
    for _ in range(4):
        moved = False
        for point in graph:
            pulls: dict[int, float] = defaultdict(float)
            for other, weight in graph[point].items():
                pulls[label[other]] += weight
            own = pulls[label[point]]
            best = max(pulls, key=pulls.__getitem__)
            if max(pulls[best], 0) > own:
                label[point] = best if pulls[best] > 0 else max(size, *label.values()) + 1
                moved = True
        if not moved:
            return


def _merge(graph: Graph, label: dict[int, int]) -> bool:
    """Merging two large clusters by mistake does more harm, so it takes more evidence."""
    sizes = Counter(label.values())
    between: Graph = defaultdict(lambda: defaultdict(float))
    for point, others in graph.items():
        for other, weight in others.items():
            if label[point] != label[other]:
                between[label[point]][label[other]] += weight
    into: dict[int, int] = {}
    for small in sorted(between, key=sizes.__getitem__):
        pulls = between[small]
        large = max(pulls, key=pulls.__getitem__, default=None)
        if large is not None and pulls[large] > 2 * log(min(sizes[small], sizes[large])):
            into[small] = large
            sizes[large] += sizes[small]
            for other, weight in between.pop(small).items():
                del between[other][small]
                if other != large:
                    between[large][other] += weight
                    between[other][large] += weight
    for point in label:
        while label[point] in into:
            label[point] = into[label[point]]
    return bool(into)
