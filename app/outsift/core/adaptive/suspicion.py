"""How much a point looks like an outlier."""

from typing import NamedTuple

import numpy as np

from outsift.core.adaptive import learners
from outsift.core.adaptive.learners import Signal
from outsift.core.adaptive.space import Floats, Mask, Space

CLEARING = 1.5
"""The weight of evidence at which the learners are told that a point is an inlier."""
DAMNING = 2.4
"""The same for an outlier. It is higher, as a false one draws a crowd of its neighbours into questions."""
SUREST = 7.0
"""No log-odds from looks alone goes beyond this, so that unanimous annotators can overturn any."""


class Suspicion(NamedTuple):
    log_odds: Floats
    remoteness: Floats
    """The length of the path to the nearest other labelled point."""


def suspicion(space: Space, evidence: Floats, examples: Mask, likeness: Floats, rng: np.random.Generator) -> Suspicion:
    """Learn from the points that the evidence labels, and weigh the learners by how well they foretell it.

    `likeness` is how much each point looks like a kind that the admin has refused.
    """
    inlier, outlier = evidence <= -CLEARING, evidence >= DAMNING
    to_inlier, to_outlier = (space.reach(np.flatnonzero(side)).distance.clip(1e-6, 1e9) for side in (inlier, outlier))
    far, textual = np.log(to_inlier), space.sparse is not None
    signals = [
        Signal(np.ones(len(space)), -2.0, 1.5),
        Signal(likeness, 2.0, 1.0),
        Signal(space.oddness, 0.5, 0.4),
        Signal(_standardised(far), 0.5, 0.4),
        Signal(_standardised(far - np.log(space.spacing)), 0.0 if textual else 0.3, 0.4),
        Signal(np.tanh(far - np.log(to_outlier)), 2.3, 0.7),
        *(Signal(_standardised(learners.rarest_shared(terms, inlier)), -0.2, 0.4) for terms in space.terms),
    ]
    known = np.flatnonzero(inlier | outlier)
    known = learners.thinned(known, outlier[known].astype(np.intp), rng)
    labels = outlier[known].astype(np.intp)
    if space.sparse is not None and len(known):
        signals.append(Signal(learners.ridge(space.sparse, known, labels, 2) @ [-1, 1], 3.0, 1.5))
    if space.numeric.size and len(known):
        votes = learners.forest(space.numeric, known, labels, 2, rng)
        signals.append(Signal(np.log(votes + 0.05) @ [-1, 1], 0.1 if textual else 0.6, 0.3))

    tested, sides = np.flatnonzero((evidence != 0) & ~examples), np.array([0, 1], np.float32)
    paired = [signal._replace(values=signal.values[:, None] * sides) for signal in signals]
    log_odds = learners.blend(paired, tested, evidence[tested, None] * sides)[:, 1]
    return Suspicion(log_odds.clip(-SUREST, SUREST), np.minimum(to_inlier, to_outlier))


def _standardised(values: Floats) -> Floats:
    return ((values - values.mean()) / (values.std() + 1e-6)).clip(-4, 4)
