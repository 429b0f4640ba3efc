"""The threshold τ above which two rows are clustered together: a stepped search, then a binary one (section 5.2).

Subrange i holds the pairs whose probability is in (1 − i / 100, 1 − (i − 1) / 100].
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from outsift.core.hod.candidates import Population
from outsift.core.hod.training import POOL, Model
from outsift.core.voting import Pair, Votes, pair

SUBRANGES = 100
STEP = 5
LOWEST_TAU = 0.5
"""Below it, the rules that prune inliers and outliers would overlap."""
LAST = round(SUBRANGES * (1 - LOWEST_TAU))
PAIRS_A_SUBRANGE = 4
"""A subrange matches unless one of them gets no tick at all. On the paper's single pair, τ is left to chance."""
_TARGETS = 40


class Search(NamedTuple):
    tau: float
    """The lower end of the last subrange known to match."""
    wanted: list[int]
    """The subrange that the search needs next, then those it may need after it. Empty once τ is found."""


def search(matches: Callable[[int], bool | None]) -> Search:
    """Follow the search as far as it is known whether each subrange's pairs match."""
    yes, no = 0, LAST + 1
    while no - yes > 1:
        stepping = no > LAST
        probe = yes + STEP if stepping else (yes + no) // 2
        match = matches(probe)
        if match is None:
            later = range(probe, LAST + 1, STEP) if stepping else range(yes + 1, no)
            return Search(1 - yes / SUBRANGES, list(dict.fromkeys([probe, *later])))
        yes, no = (probe, no) if match else (yes, probe)
    # Were τ to be 1, no two rows could share a cluster.
    return Search(1 - max(yes, 1) / SUBRANGES, [])


class Sampler:
    """Pairs by subrange, from a few targets against a sample of their peers; all pairs are never built."""

    def __init__(self, model: Model, population: Population, rng: np.random.Generator) -> None:
        self._options: dict[int, dict[int, int]] = {}
        for target in rng.permutation(population.sociable())[:_TARGETS].tolist():
            peers = population.peers(target, POOL, rng)
            subranges = 1 + ((1 - model.probability(np.array([target]), peers)[0]) * SUBRANGES).astype(int)
            self._options[target] = dict(zip(subranges.tolist(), peers.tolist(), strict=True))

    def pairs(self, subranges: Iterable[int]) -> list[tuple[int, int, int]]:
        """(subrange, target, option), from the targets that reach most of these subranges, so that they pack well."""
        wanted = set(subranges)
        targets = sorted(self._options, key=lambda target: -len(wanted & self._options[target].keys()))
        return [
            (subrange, target, self._options[target][subrange])
            for subrange in sorted(wanted)
            for target in [target for target in targets if subrange in self._options[target]][:PAIRS_A_SUBRANGE]
        ]

    def is_empty(self, subrange: int) -> bool:
        return not any(subrange in options for options in self._options.values())


def advance_search(
    sampler: Sampler, asked: Iterable[Iterable[int]], votes: Mapping[Pair, Votes], k: int
) -> tuple[float, list[tuple[int, int, int]]]:
    """τ so far and the pairs to ask about next: spare places take the subranges that may be needed later."""
    answers = defaultdict(list)
    for subrange, target, option in asked:
        # A pair has no votes left if its annotators were all set aside, and is then asked again.
        if pair(target, option) in votes:
            answers[subrange].append(votes[pair(target, option)].same > 0)

    def matches(subrange: int) -> bool | None:
        if subrange in answers:
            return all(answers[subrange])
        return True if sampler.is_empty(subrange) else None

    tau, wanted = search(matches)
    return tau, sampler.pairs(wanted[:k])
