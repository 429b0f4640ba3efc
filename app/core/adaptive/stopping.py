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


def patience(now: Situation, memory: Memory) -> int:
    return math.ceil(PATIENCE * min(len(now.space), 100_000) ** 0.5 * (1 + memory.extensions))


def worthwhile(now: Situation) -> float:
    """The wrong verdicts that a question must be expected to mend. One matters less among many outliers."""
    outliers = now.space.counts[now.belief.flagged].sum()
    return float(np.clip(outliers / 4000, 0.05, 0.5))


def searching(now: Situation, memory: Memory) -> bool:
    """Whether points that nobody has seen are still worth asking about."""
    window = patience(now, memory)
    waiting = now.among(now.reading.unanswered)
    latest = [(p, guess) for p, guess in memory.guesses[memory.resumed_at :] if now.asked[p] and not waiting[p]][
        -window:
    ]
    if len(latest) < window:
        return True
    points, guesses = (np.array(part) for part in zip(*latest, strict=True))
    overturned = np.abs(now.belief.outlier[points] - guesses)
    mended = (overturned > 0.5) @ np.sqrt(now.space.counts[points])
    return bool(mended * now.settings.k / window >= worthwhile(now))


def note_lull(memory: Memory, tallies: Sequence[Tally]) -> None:
    """Count the sittings of annotators who take turns. Every late question calls each of them back once more."""
    open_ = {tally.id: tally.answers for tally in tallies if not tally.closed}
    last, answers = memory.lull
    if open_ and all(open_.values()) and open_.get(last, math.inf) > answers:
        memory.lulls += 1
        memory.lull = max(open_.items())
