"""Whether a point looks like an outlier: the learners and the detectors, blended on the votes."""

import numpy as np
from scipy.special import logit

from outsift.core.features.projection import Matrix
from outsift.core.search import parameters
from outsift.core.search.kinds import Knowledge
from outsift.core.search.learners import forest, rarest_shared
from outsift.core.search.looks import Looks, Signals
from outsift.core.search.regression import Logistic, Usual
from outsift.core.search.space import Floats, Points
from outsift.core.search.suspicion import Suspicion

INTERCEPT = (-4, 1.5)
FOREST = (0.5, 0.3)
SHARED_TERMS = (1, 2)
DETECTORS = (0.8, 0.3)
"""The detectors share this mean."""
KERNEL: Usual = [(2, 2), (2, 3), (1, 1), (0.5, 1)]
SHARPNESS = (1, 0.4)
PRESUMED = 100
TREEP = 100
RARE = 3
WEIGHT = 1.0
LOO = 0.3
PREQ = 2


class OutlierPrior:
    def __init__(self, known: Knowledge, looks: Looks, suspicion: Suspicion, said: Floats, memory, seed: int) -> None:
        """`said` is, for each point, the log of how much likelier what people said of it is for an outlier."""
        space, detectors = known.space, suspicion.scores
        # A wrong outlier draws its whole neighbourhood into questions, so it takes more evidence than an inlier.
        outlier, inlier = said > parameters.TEACHING, said < -1
        looks.teach(outlier)
        unseen = np.setdiff1d(
            np.random.default_rng(seed).permutation(len(space))[: PRESUMED + len(known.seen)],
            known.seen,
            assume_unique=True,
        )[:PRESUMED]
        presumed = unseen[~memory.flagged[space.rows[unseen]]] if len(memory.flagged) else unseen
        taught = np.r_[np.flatnonzero(outlier | inlier), presumed[:TREEP]]
        # What is odd in one group is usual in another, so there the trees see only the detectors.
        columns = detectors if space.grouped else np.hstack([space.numeric, detectors])
        trees = logit(0.02 + 0.96 * forest(columns, taught, outlier[taught], seed)) - logit(0.02)
        shared = [rarest_shared(terms, outlier) - rarest_shared(terms, inlier) for terms in space.rarities]
        self._fixed = np.column_stack([detectors, np.ones(len(space)), trees, *shared]).astype(np.float32)
        usual = [(DETECTORS[0] / detectors.shape[1], DETECTORS[1])] * detectors.shape[1]
        usual += [INTERCEPT, FOREST, *[SHARED_TERMS] * len(shared), *KERNEL]
        if suspicion.scan:
            usual = [SHARPNESS] + [(0, spread) for _, spread in usual[1:]]
        points = np.r_[known.seen, unseen]
        design, labels = (
            self._design(points, looks.signals(points)),
            np.r_[said[known.seen], np.full(len(unseen), -RARE)],
        )
        importance = np.r_[np.full(len(known.seen), LOO), np.full(len(unseen), WEIGHT)]
        if len(memory.designs) and PREQ:
            design, labels = (
                np.vstack([design, memory.designs]),
                np.r_[labels, said[space.point[memory.guesses["row"]]]],
            )
            importance = np.r_[importance, PREQ * np.linspace(0, 1, len(memory.designs))]
        self.blend = Logistic(design, labels, usual, importance)

    def odds(self, points: Points, signals: Signals) -> Floats:
        return self.blend.odds(self._design(points, signals))

    def _design(self, points: Points, signals: Signals) -> Matrix:
        return np.hstack([self._fixed[points], signals.outlier])
