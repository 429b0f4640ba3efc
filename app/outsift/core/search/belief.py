"""Bayes' rule: looks give the prior on each point's kind, and what people said the likelihood."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from outsift.core.features.projection import Matrix
from outsift.core.search import parameters
from outsift.core.search.audit import CONFIDENCE
from outsift.core.search.kind_prior import KindPrior, Shares
from outsift.core.search.kinds import Knowledge
from outsift.core.search.likelihood import Likelihood
from outsift.core.search.looks import Looks
from outsift.core.search.memory import Memory
from outsift.core.search.outlier_prior import USUAL_SHARE, OutlierPrior
from outsift.core.search.space import NONE, Floats, Mask, Points, batches
from outsift.core.search.suspicion import Suspicion


class Belief:
    """Arrays have an entry for each point."""

    def __init__(self, known: Knowledge, suspicion: Suspicion, memory: Memory, seed: int) -> None:
        self.known, self.space, self.scan = known, (space := known.space), suspicion.scan
        self.likelihood = likelihood = Likelihood(known)
        self._looks = looks = Looks(likelihood)
        self._kinds = kinds = KindPrior(likelihood, looks, suspicion)
        seen = known.seen

        # Each prior is fitted on votes that the other helps to read, so they take turns.
        self.prior: Floats = np.zeros(len(space))
        """The log-odds of being an outlier, by looks alone."""
        # To begin with, a point is in doubt unless only foreign kinds have refused it, as they refuse most points.
        refused = ((likelihood.votes(seen) < 0) & likelihood.belongs(seen)).any(axis=1)
        self.prior[seen] = np.where(refused | (known.kind[seen] != NONE), 0, logit(USUAL_SHARE))
        kinds.fit(self.prior)
        said = known.word.copy()
        said[seen] += kinds.shares(seen, looks.signals(seen)).log_ratio
        # A kind that is only presumed foreign must not teach: its likes would be refused, and seem to confirm it.
        presumed = np.array([*(not (kind.decided or kind.belongs) for kind in known.kinds), False])
        said[presumed[known.kind] & (known.word == 0)] = 0
        # Nor must a group whose typical rows the admin has refused: in the other groups, typical rows belong.
        turned = [kind.groups[0] for kind in known.kinds if space.grouped and not (kind.founded or kind.belongs)]
        said[np.isin(space.group, turned)] = 0
        self._outliers = outliers = OutlierPrior(known, looks, suspicion, said, memory, seed)
        signals = looks.signals(seen)
        # Looks are never surer than so few judged points can bear out, or they would outweigh any votes.
        surest = np.log(len(seen) + parameters.PRESUMED)
        self.prior[seen] = outliers.odds(seen, signals).clip(-surest, surest)
        kinds.fit(self.prior)

        self.voted: Floats = np.zeros(len(space))
        """The log of how much likelier its votes are if it is an outlier."""
        self.voted[seen] = kinds.shares(seen, signals).log_ratio
        odds = np.full(len(space), np.nan)
        odds[seen] = likelihood.pooled((self.prior + self.voted + known.word)[seen])

        self.chance: Floats = np.zeros(len(space))
        """Of being an outlier."""
        self.novel: Floats = np.zeros(len(space))
        """The chance that it is of no known kind."""
        self.unrefutable: Floats = np.zeros(len(space))
        """The same, were it an inlier. No known kind can settle that part of the doubt."""
        self._likeliest = np.full((2, len(space)), NONE)
        for points in batches(np.argsort(space.scope, kind="stable"), 8 * likelihood.slots.shape[1] + 16):
            signals = looks.signals(points)
            self.prior[points] = prior = outliers.odds(points, signals)
            chance = expit(np.where(np.isnan(odds[points]), prior, odds[points]))
            self.chance[points] = chance * (space.comparable[points] | (known.word[points] != 0))
            shares = kinds.shares(points, signals, sceptical=True)
            self.novel[points] = (1 - chance) * shares.inlier[:, -1] + chance * shares.outlier[:, -1]
            self.unrefutable[points] = shares.inlier[:, -1]
            slots = np.pad(likelihood.kinds_for(points), ((0, 0), (0, 1)), constant_values=NONE)
            self._likeliest[:, points] = [slots[np.arange(len(points)), side.argmax(axis=1)] for side in shares[:2]]

    def insist(self, points: Points, outlier: Mask) -> None:
        """Give these points these verdicts. Call it before reading anything below."""
        chance = self.chance[points]
        self.chance[points] = np.where((chance > 0.5) == outlier, chance, outlier)

    @cached_property
    def flagged(self) -> Mask:
        return self.chance > 0.5

    @cached_property
    def doubt(self) -> Floats:
        """The chance that its verdict is wrong."""
        return np.minimum(self.chance, 1 - self.chance)

    @cached_property
    def kind(self) -> Points:
        """Its likeliest kind among those that fit its verdict, or `NONE`."""
        return np.where(self.flagged, self._likeliest[1], self._likeliest[0])

    @cached_property
    def sizes(self) -> Floats:
        """For each kind, the rows that are likeliest to be of it."""
        return np.bincount(self.kind + 1, self.space.counts, len(self.known.kinds) + 1)[1:].astype(float)

    @cached_property
    def likeness(self) -> Floats:
        """Kinds × slots: the chance that the two are one kind."""
        return self._kinds.likeness()

    @cached_property
    def confirmed(self) -> Mask:
        """People have seen it, and said that it belongs."""
        known = self.known
        return ~self.flagged & (
            (known.matched & (known.kind != NONE) & (self.voted < 0)) | (known.word < -parameters.CARD)
        )

    @cached_property
    def checked(self) -> Mask:
        """Annotators have seen it, and their votes bear its verdict out."""
        checked = self.known.asked & (np.where(self.flagged, self.voted, -self.voted) > 1)
        if self.scan:  # "Not this folder" is only half a finding.
            checked &= (self.known.kind != NONE) | (self.flagged & (self.novel > CONFIDENCE))
        return checked

    def signals(self, points: Points) -> Matrix:
        """Of being an outlier."""
        return self._outliers.design(points, self._looks.signals(points))

    def shares(self, points: Points) -> Shares:
        return self._kinds.shares(points, self._looks.signals(points), sceptical=True)
