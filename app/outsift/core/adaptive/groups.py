"""Groups of points that annotators have found to be of one kind, and what the admin's decisions say of each."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from outsift.core.adaptive.evidence import Reading
from outsift.core.voting import Pair, pair

STAKE = 0.45
"""Times the log of the number of points: the log-odds at which two groups are taken to be one."""
FELLOWS = 2.7
"""What it adds to a tick that the two points are examples of one cluster."""
PRESUMPTION = 0.01
"""The weight between two such examples before any vote: enough to keep them together, and no more."""
SLIP = 0.25
"""What is left of the weight of a refusal that is likely a slip."""
MAX_GROUPS = 80


@dataclass(frozen=True)
class Shown:
    """A kind as it was put to the admin."""

    id: int
    examples: tuple[int, ...]
    belongs: bool | None
    initial: bool
    """It was in the first review."""
    flipped: int = 0
    """If the admin has changed their mind, how recently: higher is later."""


@dataclass
class Group:
    members: list[int]
    """Those with the most ticks first."""
    presumed: list[int] = field(default_factory=list)
    """Points that were shown to the admin beside a member, and that no annotator has matched or refused yet."""
    shown: list[Shown] = field(default_factory=list)
    """The kinds that have an example among the members."""
    belongs: bool = False
    settled: bool = False
    """The admin's decisions leave no doubt whether it belongs."""

    @property
    def anchor(self) -> int:
        return self.members[0]

    @property
    def points(self) -> list[int]:
        return self.members + self.presumed

    @property
    def reviewed(self) -> bool:
        return any(kind.belongs is not None for kind in self.shown)

    @property
    def initial(self) -> bool:
        return any(kind.initial for kind in self.shown)

    def has_most_of(self, kind: Shown) -> bool:
        return 2 * sum(point in self.members or point in self.presumed for point in kind.examples) > len(kind.examples)


def membership(groups: Sequence[Group], points: int) -> NDArray[np.intp]:
    """The group that each point is a member of, or -1."""
    member = np.full(points, -1)
    for index, group in enumerate(groups):
        member[group.members] = index
    return member


def merging_weight(reading: Reading, shown: Sequence[Shown], points: int) -> float:
    """The weight of votes that merges two groups: less where most kinds have proved alike, and three votes at most."""
    kind_of = {point: kind.id for kind in shown for point in kind.examples if kind.initial and kind.belongs}
    across = [(a, b) for a, b in reading.weights if a in kind_of and b in kind_of and kind_of[a] != kind_of[b]]
    # Only the first boxes count, or merges would come and go with the rate.
    alike = [reading.weights[key] > 0 for key in across[: len(set(kind_of.values()))]]
    usual = math.log((alike.count(True) + 1) / (alike.count(False) + 1))
    return min(max(STAKE * math.log(points) - usual, 1.0), 2.9 * reading.vote)


def find_groups(reading: Reading, shown: Sequence[Shown], points: int) -> list[Group]:
    """The groups of two or more points: those that the admin has seen first, then the largest."""
    examples = {point: kind for kind in shown for point in kind.examples}
    merging = merging_weight(reading, shown, points)
    clusters = _contract(_with_presumptions(reading, shown, merging), examples, merging)

    cluster_of = {point: index for index, cluster in enumerate(clusters) for point in cluster}
    support: dict[int, float] = defaultdict(float)
    for (a, b), weight in reading.weights.items():
        if cluster_of[a] == cluster_of[b]:
            support[a] += weight
            support[b] += weight
    typicality = {point: place for place, point in enumerate(examples)}
    groups = []
    for cluster in clusters:
        if len(cluster) == 1 and cluster[0] not in examples:
            continue
        anchor, *rest = sorted(cluster, key=lambda point: (-support[point], typicality.get(point, len(examples))))
        members = [anchor, *(point for point in rest if support[point] > 0)]
        group = Group(members, [point for point in rest if support[point] <= 0])
        group.shown = [kind for kind in shown if not set(kind.examples).isdisjoint(members)]
        # One point can be a kind by itself where the admin saw it as several equal rows.
        if rest or any(map(group.has_most_of, group.shown)):
            groups.append(_judge(group))
    for kind in filter(lambda kind: explained(kind, groups), shown):
        for group in groups:
            if kind in group.shown and not group.settled:
                group.shown.remove(kind)
                _judge(group)
    return sorted(groups, key=lambda group: (not group.shown, -len(group.members)))[:MAX_GROUPS]


def explained(kind: Shown, groups: Sequence[Group]) -> bool:
    """Whether settled groups account for the admin's decision on a kind, which then says nothing of its odd example."""
    agreeing = [group for group in groups if group.settled and group.belongs == kind.belongs]
    return 2 * sum(point in group.members for group in agreeing for point in kind.examples) > len(kind.examples)


def link_weights(reading: Reading, merging: float) -> dict[Pair, float]:
    """The weights that hold groups together. Where most kinds prove alike, an unconfirmed refusal is likely a slip."""
    if merging > 0.75 * reading.vote:
        return reading.weights
    return {key: w * SLIP if w < 0 and key in reading.awaited else w for key, w in reading.weights.items()}


def _with_presumptions(reading: Reading, shown: Sequence[Shown], merging: float) -> dict[Pair, float]:
    # Among equals the older pair goes first. A member that is the target for second tries, with rows that its group
    # has refused, would otherwise gather them and split off.
    weights = {key: w * (1 + 1e-3 / place) for place, (key, w) in enumerate(link_weights(reading, merging).items(), 1)}
    if merging <= 0.75 * reading.vote:
        # Where most kinds prove alike, a merge stands while the deciding vote is awaited.
        examples = {point for kind in shown for point in kind.examples}
        weights |= {key: merging for key in reading.awaited if weights.get(key) == 0 and examples.issuperset(key)}
    for kind in shown:
        for a, b in combinations(dict.fromkeys(kind.examples), 2):
            # The others follow the most typical example before they pair up and stay behind.
            presumed = PRESUMPTION * (2 if a == kind.examples[0] else 1)
            weights[pair(a, b)] = (voted := weights.get(pair(a, b), 0)) + (FELLOWS if voted > 1 else presumed)
    return weights


def _contract(weights: Mapping[Pair, float], examples: Mapping[int, Shown], merging: float) -> list[list[int]]:
    """Correlation clustering by greedy additive edge contraction (Keuper et al. 2015).

    A lone point joins on any balance of ticks, and a lone example joins its fellows unless they refuse it.
    More is at stake between two groups that are large or that the admin has seen, so they need `merging`.
    """
    links: dict[int, dict[int, float]] = {point: {} for point in examples}
    for (a, b), weight in weights.items():
        links.setdefault(a, {})[b] = links.setdefault(b, {})[a] = weight
    members = {point: [point] for point in links}
    weighty = set(examples)

    def rejoins(lone: int, group: int) -> bool:
        return len(members[lone]) == 1 and not set(examples[lone].examples).isdisjoint(members[group])

    heap = [(-weight, a, b) for (a, b), weight in weights.items() if weight > 0]
    heapq.heapify(heap)
    while heap:
        negated, a, b = heapq.heappop(heap)
        if a not in links or links[a].get(b) != -negated:
            continue
        if -negated < merging and a in weighty and b in weighty and not (rejoins(a, b) or rejoins(b, a)):
            continue
        if len(links[a]) < len(links[b]):
            a, b = b, a
        members[a] += members.pop(b)
        if b in weighty or len(members[a]) > 3:
            weighty.add(a)
        for other, weight in links.pop(b).items():
            del links[other][b]
            if other != a:
                total = links[a][other] = links[other][a] = links[a].get(other, 0.0) + weight
                if total > 0:
                    heapq.heappush(heap, (-total, a, other))
    return list(members.values())


def _judge(group: Group) -> Group:
    """A decision follows most of a kind's examples. So it holds for a group with two, and hints at one with one."""
    decided = [kind for kind in group.shown if kind.belongs is not None]
    if flips := [kind for kind in decided if kind.flipped and group.has_most_of(kind)]:
        group.belongs, group.settled = bool(max(flips, key=lambda kind: kind.flipped).belongs), True
    else:
        members = set(group.members)
        balance = sum((1 if kind.belongs else -1) * sum(p in members for p in kind.examples) ** 2 for kind in decided)
        group.belongs, group.settled = balance > 0, abs(balance) >= 2
    return group
