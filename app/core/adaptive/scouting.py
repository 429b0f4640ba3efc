"""Looks where the model sees no reason to: it cannot suspect a kind of outlier that nobody has met yet."""

import numpy as np

from app.core.adaptive.memory import Memory
from app.core.adaptive.situation import Situation
from app.core.adaptive.stopping import surprises

MODEL = 0
"""The scout of a point that was asked about for the model's own doubt."""
LEAST = 0.12
MOST = 0.8


def scout(now: Situation, memory: Memory, boxes: int) -> dict[int, int]:
    """Points to ask about, each with the scout that chose it. A scout gets more boxes while it keeps surprising."""
    space, remoteness = now.space, now.belief.remoteness.clip(max=1e9)
    rankings = [remoteness / space.spacing * space.counts**0.5, remoteness * space.counts**0.5, space.oddness]
    mended, scouts, _ = surprises(now, memory.guesses)
    weights = 0.5 ** (np.arange(len(mended))[::-1] / (10 * boxes))
    hits, tries = (np.bincount(scouts, weights * values, len(rankings) + 1) for values in (mended.clip(max=1), 1))
    yields = (hits + 0.5) / (tries + 5)
    yields[MODEL] *= BIAS
    shares = yields / yields.sum()
    taken = now.asked | (now.belief.evidence != 0) | now.belief.flagged | now.belief.deferred
    chosen = {}
    for index, ranking in enumerate(rankings, 1):
        wanted = round(shares[index] * boxes)
        best = np.argsort(np.where(taken, np.inf, -ranking), kind="stable")[: 50 * wanted]
        for point in best.tolist():
            if wanted and not taken[point]:
                chosen[point], wanted = index, wanted - 1
                taken[point] = taken[space.neighbours[point]] = True
    return chosen
BIAS = 3.0
