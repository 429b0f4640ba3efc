"""When to stop: once the answers no longer overturn the model's verdicts often enough to pay."""

import math
from collections.abc import Sequence

import numpy as np

from app.core.adaptive.memory import Memory
from app.core.adaptive.situation import Situation
from app.core.step import Tally

PATIENCE = 1.3
"""Times the root of the number of points: how many of the latest ones asked about are looked back on."""
MAX_LULLS = 6
SURE = 3.3
GAIN = 0.04
FLOOR = 0.05


def patience(now: Situation, memory: Memory) -> int:
    return math.ceil(PATIENCE * min(len(now.space), 100_000) ** 0.5 * (1 + memory.extensions))


def worthwhile(now: Situation) -> float:
    """The wrong verdicts that a question must be expected to mend. One matters less among many outliers."""
    outliers = now.space.counts[now.belief.flagged].sum()
    return float(np.clip(GAIN * 2 * outliers / max(len(now.reading.shown) / now.settings.k, 20), FLOOR, 0.5))


def searching(now: Situation, memory: Memory) -> bool:
    """Whether points that nobody has seen are still worth asking about."""
    window, belief = patience(now, memory), now.belief
    mended, _, odds = surprises(now, memory.guesses[memory.resumed_at :])
    unexpected = mended[odds < 0.2]
    if len(unexpected) < window or unexpected[-window:].mean() * now.settings.k >= worthwhile(now):
        return True
    expected = np.minimum(odds, 1 - odds)
    calibration = (mended[-window:].sum() + 0.5) / (expected[-window:].sum() + 1)
    doubt = (np.minimum(belief.outlier, 1 - belief.outlier) * now.space.counts)[~now.asked & ~belief.deferred]
    forecast = np.sort(doubt)[-window // 3 :].sum() / (window / 3)
    return bool(forecast * min(calibration, 2) * now.settings.k >= worthwhile(now))


def surprises(now: Situation, guesses):
    points, odds, scouts = np.array(guesses, np.intp).reshape(-1, 3).T
    odds = odds / 1000
    answered = now.belief.ticks[points].any(axis=1)
    sure = np.abs(now.belief.evidence[points]) > SURE
    overturned = (now.belief.flagged[points] != (odds > 0.5)) & (sure | ~now.belief.flagged[points])
    return (overturned * np.sqrt(now.space.counts[points]))[answered], scouts[answered], odds[answered]


def note_lull(memory: Memory, tallies: Sequence[Tally]) -> None:
    """Count the sittings of annotators who take turns. Every late question calls each of them back once more."""
    open_ = {tally.id: tally.answers for tally in tallies if not tally.closed}
    last, answers = memory.lull
    if open_ and all(open_.values()) and open_.get(last, math.inf) > answers:
        memory.lulls += 1
        memory.lull = max(open_.items())
