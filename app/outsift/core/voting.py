"""From ticks to pair labels: the majority, and how far annotators agree."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from outsift.core.step import Tally

Pair = tuple[int, int]


class Votes(NamedTuple):
    same: int = 0
    different: int = 0

    @property
    def match(self) -> bool:
        return majority(self.same, self.same + self.different)


def majority(ticks: int, answers: int) -> bool:
    """Whether more than half of the answers ticked a box."""
    return 2 * ticks > answers


def pair(a: int, b: int) -> Pair:
    """The key of two rows, whichever was the target."""
    return (a, b) if a < b else (b, a)


def pair_counts(tallies: Iterable[Tally]) -> dict[Pair, Votes]:
    """The votes on each pair of rows that has any, summed over the questions that show it."""
    counts: dict[Pair, Votes] = defaultdict(Votes)
    for tally in tallies:
        if tally.answers:
            for option, ticks in zip(tally.options, tally.ticks, strict=True):
                key = pair(tally.target, option)
                counts[key] = Votes(counts[key].same + ticks, counts[key].different + tally.answers - ticks)
    return dict(counts)


def pair_labels(tallies: Iterable[Tally]) -> dict[Pair, bool]:
    """Whether each pair in a closed question is of one kind."""
    counts = pair_counts(tally for tally in tallies if tally.closed)
    return {key: votes.match for key, votes in counts.items()}


def krippendorff_alpha(ticks: ArrayLike, answers: ArrayLike) -> float | None:
    """Krippendorff's alpha for nominal data, a checkbox being the unit: 1 is full agreement and 0 is chance.

    It is undefined, and so None, until the boxes with two answers hold both a tick and a blank.
    """
    ticked, total = np.asarray(ticks, float), np.asarray(answers, float)
    ticked, total = ticked[total > 1], total[total > 1]
    expected = ticked.sum() * (total - ticked).sum()
    if not expected:
        return None
    observed = (ticked * (total - ticked) / (total - 1)).sum()
    return float(1 - (total.sum() - 1) * observed / expected)
