"""The job of an ordinary grouped session: to look for outliers among all the rows."""

import numpy as np

from outsift.core.grouped import planning
from outsift.core.grouped.belief import Belief
from outsift.core.grouped.boxes import MAX_BOXES
from outsift.core.grouped.groups import Flags
from outsift.core.grouped.rivals import Rivals
from outsift.core.grouped.signals import Signals
from outsift.core.grouped.situation import OWED, Situation, Wishes
from outsift.core.step import NO_KIND, Decider, Kind, Question, Verdict, Verdicts

_GROWTH = 0.15
"""A round may be this share of all the questions before it."""
_WORTHWHILE = 0.07
"""The wrong verdicts that a question must be expected to mend where there are 200 outliers."""
_LISTED_GROUPS = 200
"""The kinds of this many of the largest groups are listed even if nobody was asked about them."""


class Search:
    def __init__(self, now: Situation, signals: Signals) -> None:
        while True:
            belief = Belief(now, signals)
            rivals = Rivals(now, signals, belief)
            if not rivals.rearrange():
                break
            now = Situation.read(now.settings, now.evidence, now.memory, now.trust)
        self.now, self._belief, self._rivals = now, belief, rivals

        self._flagged: Flags = belief.outlier > 0.5
        matched, refused, belonging = belief.votes > 0, belief.votes < 0, belief.among(belief.belongs)
        self._tried: Flags = (refused & belief.inside).sum(axis=1) >= belief.inside.sum(axis=1).clip(max=now.settings.h)
        cleared, convicted = (matched & belonging).any(axis=1), self._tried | (matched & ~belonging).any(axis=1)
        self._checked: Flags = now.boxes.seen & np.where(self._flagged, convicted, cleared)
        self._owed: Flags = self._flagged & ~convicted & (refused.any(axis=1) | now.settings.check_every_outlier)

        self._debt = OWED if now.settings.check_every_outlier else 1.0

        self.round_size = int(np.clip(_GROWTH * len(now.evidence.tallies), 5, 200))
        # One wrong verdict matters less among many outliers.
        self.worthwhile = _WORTHWHILE * float(np.clip(belief.outlier.sum() / 200, 0.1, 30)) ** 0.3
        risk = np.minimum(belief.outlier, 1 - belief.outlier)
        self.stakes = np.where(self._owed, self._debt, np.bincount(signals.circle, risk)[signals.circle])
        self.stakes[list(now.evidence.rows)] = 0

    def groundwork(self) -> list[Question]:
        trials = [question for trial in self._rivals.trials() for question in planning.against(self.now, *trial)]
        tracked = np.bincount(self.now.memory.group[self._belief.tracked])[self.now.memory.group]
        return planning.panels(self.now, 2 * tracked - 1) + trials

    def wishes(self) -> Wishes:
        """Each row against the likeliest kind that it can still be set against."""
        belief, now = self._belief, self.now
        untried = belief.inside & (belief.counts == 0) & ~self._tried[:, None]
        again = belief.inside & (belief.counts > 0) & (belief.counts < MAX_BOXES) & ~belief.awaited[:, None]
        owed = self._owed & untried.any(axis=1)
        possible = np.where(owed[:, None], untried, untried | again)
        # A row that the first votes refuse goes on to the next kind without waiting for the others.
        refused = belief.awaited & ((belief.votes < 0) | (belief.counts == 0)).all(axis=1)
        gain = np.where(refused, np.minimum(belief.outlier, 1 - belief.outlier), belief.gain) + self._debt * owed
        free = possible.any(axis=1) & (refused | ~belief.awaited) & ~now.trust.excluded
        free &= ~self._rivals.unsettled()[now.trust.groups.of] | now.settings.check_every_outlier
        free[[*now.evidence.rows, *now.memory.founder[belief.tracked]]] = False
        rows = np.flatnonzero(free)
        places = np.where(possible[rows], belief.chances[rows], -1).argmax(axis=1)
        return Wishes(rows, belief.kinds[rows, places].astype(np.intp), gain[rows])

    def report(self, finished: bool) -> tuple[list[Kind], Verdicts]:
        belief, now = self._belief, self.now
        listed = self._rivals.grown | now.memory.reviewed
        listed[np.argsort(-now.trust.groups.sizes, kind="stable")[:_LISTED_GROUPS]] = True
        listed[[*now.evidence.kinds, *(kind for kind in now.boxes.weights if now.memory.main[kind])]] = True
        listed &= ~now.trust.excluded[now.memory.founder]

        chances = belief.chances * (belief.among(belief.belongs) != self._flagged[:, None])
        kind = np.take_along_axis(belief.kinds, chances.argmax(axis=1)[:, None], axis=1)[:, 0]
        known = listed[kind] & ~(self._flagged & (belief.unexplained >= chances.max(axis=1)))
        verdicts = Verdicts(
            np.where(self._flagged, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8),
            np.where(self._checked, Decider.ANNOTATORS, Decider.MODEL).astype(np.int8),
            np.where(known, kind, NO_KIND).astype(np.int32),
            belief.outlier.astype(np.float32),
        )
        return now.describe(np.flatnonzero(listed), belief.sizes, ~self._flagged), verdicts
