"""Whether a point looks like an outlier: the learners and the detectors, blended on the votes."""

import numpy as np
from scipy.special import logit

from outsift.core.features.projection import Matrix
from outsift.core.search import parameters
from outsift.core.search.kinds import Knowledge
from outsift.core.search.learners import forest, rarest_shared
from outsift.core.search.looks import Looks, Signals
from outsift.core.search.memory import Memory
from outsift.core.search.regression import Logistic, Usual
from outsift.core.search.space import Floats, Points
from outsift.core.search.suspicion import Suspicion

INTERCEPT = (-4, 1.5)
FOREST = (0.5, 0.3)
SHARED_TERMS = (1, 2)
DETECTORS = (0.8, 0.3)
"""The detectors share this mean."""
KERNEL: Usual = [(2, 2), (2, 3), (1, 1), (0.5, 1)]
SCAN = (1, 0.4)
USUAL_SHARE = 0.05
"""Of outliers."""
HINDSIGHT = 0.3
"""How much a seen point counts as it looks now."""
_MOST_CONTROLS = 10_000
"""More would slow each step."""


class OutlierPrior:
    def __init__(
        self, known: Knowledge, looks: Looks, suspicion: Suspicion, said: Floats, memory: Memory, seed: int
    ) -> None:
        """`said` is, for each point, the log of how much likelier what people said of it is for an outlier."""
        space, detectors = known.space, suspicion.scores
        # A wrong outlier draws its whole neighbourhood into questions, so it takes more evidence than an inlier.
        outlier, inlier = said > parameters.TEACHING, said < -1
        # A point that only a foreign kind has refused may be of another. Were it to stand for the inliers, it would
        # make its likes look familiar, and that kind would never be found.
        looks.teach(outlier, inlier & (known.word < 0))
        # Most rows belong, so a random sample of those unseen counts as weak evidence of what inliers look like.
        size = 0 if suspicion.scan else _presumed(known, memory)
        order = np.random.default_rng(seed).permutation(len(space))[: size + len(known.seen)]
        sample = order[~np.isin(order, known.seen)][:size]
        unflagged = sample[~memory.flagged[space.rows[sample]]] if len(memory.flagged) else sample
        taught = np.r_[np.flatnonzero(outlier | inlier), unflagged]
        # What is odd in one group is usual in another, so there the trees see only the detectors.
        columns = detectors if space.grouped else np.hstack([space.numeric, detectors])
        trees = logit(0.02 + 0.96 * forest(columns, taught, outlier[taught], seed)) - logit(0.02)
        shared = [rarest_shared(terms, outlier) - rarest_shared(terms, inlier) for terms in space.rarities]
        self._fixed = np.column_stack([detectors, np.ones(len(space)), trees, *shared]).astype(np.float32)
        usual = [(DETECTORS[0] / detectors.shape[1], DETECTORS[1])] * detectors.shape[1]
        usual += [INTERCEPT, FOREST, *[SHARED_TERMS] * len(shared), *KERNEL]
        if suspicion.scan:
            usual = [SCAN] + [(0, spread) for _, spread in usual[1:]]
        self._carried = known.carried
        usual = self._carried.usual(usual) if self._carried else usual
        # The seen points are the hard ones, and each now has its likes beside it. Points as they looked before they
        # were asked about show better how far to trust the signals of the unseen; the latest do so best.
        points, guessed = np.r_[known.seen, sample], space.point[memory.guessed]
        design = self.design(points, looks.signals(points))
        self.blend = Logistic(
            np.vstack([design, memory.guesses.reshape(-1, design.shape[1])]),
            np.r_[said[known.seen], np.full(len(sample), logit(USUAL_SHARE)), said[guessed]],
            usual,
            np.r_[np.full(len(known.seen), HINDSIGHT), np.ones(len(sample)), np.linspace(0, 2, len(guessed))],
        )

    def odds(self, points: Points, signals: Signals) -> Floats:
        return self.blend.odds(self.design(points, signals))

    def design(self, points: Points, signals: Signals) -> Matrix:
        design = np.hstack([self._fixed[points], signals.outlier])
        return self._carried.design(points, design) if self._carried else design


def _presumed(known: Knowledge, memory: Memory) -> int:
    """Outliers that the admin picked out unasked would make outliers seem common, so each brings random controls."""
    picked = known.marked & (known.word > 0) & ~known.asked
    picked[known.space.point[memory.guessed]] = False
    picked[list(known.carried.settled if known.carried else ())] = False
    return parameters.PRESUMED + min(parameters.CONTROLS * int(picked.sum()), _MOST_CONTROLS)
