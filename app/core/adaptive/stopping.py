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
SURE = 2.8


def patience(now: Situation, memory: Memory) -> int:
    return math.ceil(PATIENCE * min(len(now.space), 100_000) ** 0.5 * (1 + memory.extensions))


def worthwhile(now: Situation) -> float:
    """The wrong verdicts that a question must be expected to mend. One matters less among many outliers."""
    outliers = now.space.counts[now.belief.flagged].sum()
    return float(np.clip(outliers / 4000, 0.05, 0.5))


def searching(now: Situation, memory: Memory) -> bool:
    """Whether points that nobody has seen are still worth asking about."""
    window = patience(now, memory)
    mended, _ = surprises(now, memory.guesses[memory.resumed_at :])
    return bool(len(mended) < window or mended[-window:].mean() * now.settings.k >= worthwhile(now))


def surprises(now: Situation, guesses):
    points, flagged, scouts = np.array(guesses, np.intp).reshape(-1, 3).T
    answered = now.belief.ticks[points].any(axis=1)
    sure = np.abs(now.belief.evidence[points]) > SURE
    overturned = (now.belief.flagged[points] != flagged) & (sure | ~now.belief.flagged[points])
    return (overturned * np.sqrt(now.space.counts[points]))[answered], scouts[answered]


def note_lull(memory: Memory, tallies: Sequence[Tally]) -> None:
    """Count the sittings of annotators who take turns. Every late question calls each of them back once more."""
    open_ = {tally.id: tally.answers for tally in tallies if not tally.closed}
    last, answers = memory.lull
    if open_ and all(open_.values()) and open_.get(last, math.inf) > answers:
        memory.lulls += 1
        memory.lull = max(open_.items())
