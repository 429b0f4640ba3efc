"""Tallies as weights of evidence: for each pair that people saw, the log-odds that it is of one kind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core import voting
from outsift.core.step import Tally
from outsift.core.voting import Pair, pair

ERROR_RANGE = (0.04, 0.35)
"""People who always agree can still be wrong together, and even careless ones tell something."""


@dataclass(frozen=True)
class Reading:
    vote: float
    """The weight of one vote."""
    weights: dict[Pair, float]
    """The log of how much likelier the votes on a pair are if it is of one kind than if it is not."""
    shown: set[Pair]
    """Every pair in a question, answered or not. People repeat themselves, so none is worth showing twice."""
    awaited: set[Pair]
    """The pairs in questions that are still short of votes."""
    unanswered: set[Pair]


def read(tallies: Sequence[Tally], points: NDArray[np.intp]) -> Reading:
    """Weigh the votes at the error rate that split votes imply. `points` gives the name of each row in the result."""
    error = float(np.clip(voting.error_rate(*voting.boxes(tallies)), *ERROR_RANGE))
    vote = math.log((1 - error) / error)
    reading = Reading(vote, {}, set(), set(), set())
    for tally in tallies:
        target = int(points[tally.target])
        for option, ticks in zip(points[list(tally.options)].tolist(), tally.ticks, strict=True):
            key = pair(target, option)
            reading.shown.add(key)
            if not tally.closed:
                reading.awaited.add(key)
            if not tally.answers:
                reading.unanswered.add(key)
            elif target != option:
                reading.weights[key] = (2 * ticks - tally.answers) * vote
    return reading


def seen_rows(tallies: Sequence[Tally], rows: int) -> NDArray[np.bool_]:
    """Which rows an annotator has had before them in a question that they answered."""
    seen = np.zeros(rows, bool)
    seen[[row for tally in tallies if tally.answers for row in (tally.target, *tally.options)]] = True
    return seen
