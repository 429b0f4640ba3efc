"""Looks where the model sees no reason to: it cannot suspect a kind of outlier that nobody has met yet."""

import numpy as np

from outsift.core.adaptive.memory import Memory
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.stopping import outcomes

MODEL = 0
"""In place of a scout, for a point that was asked about for the model's own doubt."""
MODEL_FAVOUR = 3.0
"""The model's points also sharpen its borders, which the count of overturned verdicts does not show."""


def scout(now: Situation, memory: Memory, boxes: int) -> dict[int, int]:
    """Points to ask about, each with the scout that chose it. A scout gets more boxes while it keeps surprising."""
    space, belief = now.space, now.belief
    remoteness = belief.remoteness * np.sqrt(space.counts)
    # The first finds tight clusters that are cut off from every labelled point, and the others lone oddities.
    rankings = [remoteness / space.spacing, remoteness, space.oddness]

    guesses, mended = outcomes(now, memory.guesses)
    recency = 0.5 ** (np.arange(len(mended))[::-1] / (10 * boxes))
    hits, tries = (np.bincount(guesses["scout"], recency * hit, len(rankings) + 1) for hit in (mended > 0, 1))
    yields = (hits + 0.5) / (tries + 5)
    yields[MODEL] *= MODEL_FAVOUR if now.outliers else 0

    taken = now.asked | (belief.evidence != 0) | belief.flagged | belief.deferred
    chosen = {}
    for index, ranking in enumerate(rankings, MODEL + 1):
        wanted = round(boxes * yields[index] / yields.sum())
        for point in np.argsort(np.where(taken, np.inf, -ranking), kind="stable")[: 50 * wanted].tolist():
            if wanted and not taken[point]:
                chosen[point], wanted = index, wanted - 1
                taken[point] = taken[space.neighbours[point]] = True
    return chosen
