"""When to stop: once questions no longer overturn verdicts often enough to pay."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from outsift.core.adaptive.belief import SURE
from outsift.core.adaptive.memory import Memory
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Floats
from outsift.core.step import Tally

GAIN = 0.04
"""The search goes on while, at its present pace, as many questions again would add this much to F1."""
PATIENCE = 0.85
"""Times the number of points to the power 0.55: how many of the latest ones asked about are looked back on."""
UNSUSPECTED = 0.1
NOVELTY = 2.0
"""An outlier that matches no known group counts for more, as it may be the first of several."""
MANY_KINDS = 3
CAUTION = 2.0
"""The model's forecast must clear the bar by this factor, as a doubtful point often takes more than one box."""
LOOSE_END = 0.25
UNHURRIED = 1.6
"""Votes that are still to come will tie up many loose ends for nothing."""
MAX_LULLS = 6


class Lulls(Protocol):
    lulls: int
    lull: tuple[int, int]


def patience(now: Situation, memory: Memory) -> int:
    return math.ceil(PATIENCE * min(len(now.space), 100_000) ** 0.55 * (1 + memory.extensions))


def worthwhile(now: Situation, memory: Memory) -> float:
    """The wrong verdicts that a question must be expected to mend. Each costs about 1 / (2 × outliers) of F1."""
    questions = max(len(now.reading.shown) / now.settings.k, 20)
    return float(np.clip(GAIN * 2 * now.outliers / questions, 0.05, 0.5)) / (1 + memory.extensions)


def loose_end(now: Situation, memory: Memory) -> float:
    """The same for a question that finishes with points already begun on, once the search is over.

    The bar is lower for careless annotators, whose votes leave more that looks settled and is not.
    """
    least = float(np.clip(3 * worthwhile(now, memory), LOOSE_END, 1)) * min(1, now.reading.vote / 3)
    if not now.reading.awaited:
        return least
    # Among dozens of kinds a refused point needs further boxes whatever the votes, and sittings are few.
    return least * UNHURRIED if now.belongs.sum() <= 3 * now.settings.h else least / UNHURRIED


def searching(now: Situation, memory: Memory) -> bool:
    """Whether points that nobody has seen are still worth asking about.

    They are while unsuspected ones keep proving outliers, or while the model doubts enough of its own verdicts.
    """
    unseen = ~now.asked & ~now.belief.deferred
    if not unseen.any():
        return False
    pays = worthwhile(now, memory) / now.settings.k
    guesses, mended = outcomes(now, memory.guesses[memory.resumed_at :])
    unsuspected = guesses["outlier"] < UNSUSPECTED
    novel = unsuspected & (mended > 0) & ~now.matched[guesses["point"]]
    # Where many kinds have turned up unannounced, the next may take longer to. Waiting for it is cheap while few
    # kinds belong, as a box or two then settles a point.
    longest = 1 + 3 / max(1, int(now.belongs.sum()))
    window = round(patience(now, memory) * np.clip(novel.sum() / max(MANY_KINDS, now.outliers / 100), 1, longest))
    if not now.outliers:
        window *= 2  # To miss the first outlier is to miss them all.
    discovered = (mended * unsuspected * np.where(novel, NOVELTY, 1))[guesses["outlier"] < 0.5]
    if len(discovered) < window or discovered[-window:].mean() >= pays:
        return True
    expected = np.minimum(guesses["outlier"], 1 - guesses["outlier"])
    calibration = min(2, (mended[-window:].sum() + 0.5) / (expected[-window:].sum() + 1))
    likeliest = np.sort((now.belief.doubt * now.space.counts)[unseen])[-math.ceil(window / 3) :]
    return bool(calibration * likeliest.mean() >= CAUTION * pays)


def outcomes(now: Situation, guesses: NDArray[np.void]) -> tuple[NDArray[np.void], Floats]:
    """The guesses that annotators have tested, and for each how much it mended if it was wrong, or else 0."""
    guesses = guesses[now.belief.ticks[guesses["point"]].any(axis=1)]
    points = guesses["point"]
    flagged = now.belief.flagged[points]
    overturned = (flagged != (guesses["outlier"] > 0.5)) & (~flagged | (now.belief.evidence[points] > SURE))
    return guesses, overturned * np.sqrt(now.space.counts[points])


def note_lull(memory: Lulls, tallies: Sequence[Tally]) -> None:
    """Count the sittings of annotators who take turns. Every late question calls each of them back once more."""
    open_ = {tally.id: tally.answers for tally in tallies if not tally.closed}
    last, answers = memory.lull
    if open_ and all(open_.values()) and open_.get(last, math.inf) > answers:
        memory.lulls += 1
        memory.lull = max(open_.items())
