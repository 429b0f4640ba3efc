"""Which group a point looks like."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from outsift.core.adaptive import learners
from outsift.core.adaptive.groups import Group
from outsift.core.adaptive.learners import Signal
from outsift.core.adaptive.space import Floats, Mask, Space

BLUR = 3.0
"""The temperature of the guess for points whose looks mislead."""


def resemblance(
    space: Space, groups: Sequence[Group], ticks: Floats, examples: Mask, rng: np.random.Generator
) -> Floats:
    """Points × groups: the probability of each group by looks alone, given that the point is of one of them."""
    if len(groups) < 2:
        return np.ones((len(space), len(groups)), np.float32)
    label = np.full(len(space), -1)
    for index, group in enumerate(groups):
        label[group.points] = index
    known = np.flatnonzero(label >= 0)
    signals = [Signal(np.eye(len(groups), dtype=np.float32)[label[space.reach(known).source]], 1.0, 0.3)]
    known = learners.thinned(known, label[known], rng)
    if space.sparse is not None:
        signals.append(Signal(learners.ridge(space.sparse, known, label[known], len(groups)), 8.0, 2.4))
    if space.numeric.size:
        votes = learners.forest(space.numeric, known, label[known], len(groups), rng)
        signals.append(Signal(np.log(votes + 0.02), 1.0 if space.sparse is None else 0.2, 0.3))
    # A kind's examples were chosen for being alike, so they would make the learners look better than they are.
    tested = known[~examples[known]]
    logits = learners.blend(signals, tested, ticks[tested])

    belongs = np.array([group.belongs for group in groups])
    chances = softmax(logits, axis=1) + np.float32(1e-3) * ~belongs
    if belongs.any():
        # The points that get asked about are the hard ones. Only a group that was there all along can show how hard.
        counted = belongs & [group.initial for group in groups]
        missed = (ticks[tested[counted[label[tested]]]][:, belongs] < 0).any(axis=1)
        rate = np.float32((missed.sum() + 3) / (len(missed) + 15))
        logits = logits[:, belongs]
        blurred = (1 - rate) * softmax(logits, axis=1) + rate * softmax(logits / BLUR, axis=1)
        chances[:, belongs] = (blurred + 1e-6) * (chances[:, belongs].sum(axis=1, keepdims=True) + 1e-9)
    return chances / chances.sum(axis=1, keepdims=True)
