"""The job of a verification: to set given suspects against their own group, and then against a suggested one."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from outsift.core.grouped import planning
from outsift.core.grouped.boxes import MAX_BOXES
from outsift.core.grouped.groups import NONE, Flags, Floats, Groups
from outsift.core.grouped.situation import OWED, Situation, Wishes
from outsift.core.grouped.targets import Trust
from outsift.core.step import NO_KIND, Decider, Kind, Question, State, Verdict, Verdicts

OWN, SUGGESTED = 0, 1
_PRIOR = logit([0.25, 0.75])
"""The log-odds that a suspect is of its own group, and if not, of the suggested one."""


def given_trust(cells: Sequence[str], state: State) -> Trust:
    """The scan's trust, over the scan's folders."""
    groups = Groups(cells)
    excluded = groups.blank.copy()
    excluded[state.arrays["suspects"]] = True
    log_odds = logit(state.arrays["trust"].astype(float).clip(1e-9, 1 - 1e-9))
    return Trust(groups, log_odds, np.arange(len(excluded)), excluded)


class Suspects:
    """Matrices are suspects × (OWN, SUGGESTED). Each group has one kind, whose id is the group's number."""

    round_size = 500
    worthwhile = 0.15

    def __init__(self, now: Situation, state: State) -> None:
        self.now, groups, boxes = now, now.trust.groups, now.boxes
        self._rows = state.arrays["suspects"].astype(np.intp)
        own = groups.of[self._rows]
        suggested = np.array([groups.named(name) for name in state.values["suggested"]], np.intp)
        self._kinds = np.column_stack([own, np.where(suggested == own, NONE, suggested)])
        # A group without a trusted row has nothing to set a suspect against.
        has_target = np.array([bool(boxes.targets(kind)) for kind in range(len(groups))] + [False])
        self._possible: Flags = has_target[self._kinds] & np.append(now.belongs(), False)[self._kinds]

        votes, self._counts = np.zeros((2, *self._kinds.shape))
        self._awaited = np.zeros(self._kinds.shape, bool)
        for at, kind in np.ndenumerate(self._kinds):
            if kind in boxes.weights and (row := int(self._rows[at[0]])) in boxes.weights[kind]:
                votes[at], self._counts[at] = boxes.weights[kind][row], boxes.counts[kind][row]
                self._awaited[at] = row in boxes.awaited[kind]
        self._chance = expit(_PRIOR + votes) * self._possible
        self._matched: Flags = np.where(votes == 0, self._chance > 0.5, votes > 0) & self._possible
        for place in np.flatnonzero(np.isin(self._rows, list(now.evidence.rows))):
            self._chance[place, OWN] = self._matched[place, OWN] = now.evidence.rows[self._rows[place]]
            self._possible[place, OWN] = False

        self._needed: Flags = self._possible & np.column_stack([np.ones(len(own), bool), ~self._matched[:, OWN]])
        self.stakes: Floats = np.zeros(len(groups.of))
        self.stakes[self._rows] = OWED * self._needed.any(axis=1)

    def groundwork(self) -> list[Question]:
        """A suspect that is alone in both its groups becomes the target, so that one question serves both."""
        now = self.now
        asked = self._possible & (self._counts == 0)
        company = np.bincount(self._kinds[asked], minlength=len(now.memory.group))[self._kinds]
        lonely = np.flatnonzero((asked & (company == 1)).all(axis=1) & (now.settings.k > 1))
        self._awaited[lonely] = True
        both = [
            Question(int(self._rows[place]), tuple(now.boxes.targets(kind)[0] for kind in self._kinds[place]))
            for place in lonely
        ]
        return planning.panels(now, now.standing.doubted.astype(np.intp)) + both

    def wishes(self) -> Wishes:
        """Until its own group has refused it, a suspect only fills spare places in the suggested group."""
        risk = np.minimum(self._chance, 1 - self._chance)
        gains = np.where(self._counts == 0, OWED, risk)
        unsettled = (self._counts[:, OWN] == 0) & self._possible[:, OWN]
        gains[unsettled, SUGGESTED] = self.worthwhile / self.now.settings.k / 2
        wanted = self._needed & ~self._awaited & (self._counts < MAX_BOXES)
        return Wishes(self._rows[np.nonzero(wanted)[0]], self._kinds[wanted], gains[wanted])

    def report(self, finished: bool) -> tuple[list[Kind], Verdicts]:
        now, groups = self.now, self.now.trust.groups
        stays, moves = self._matched[:, OWN], ~self._matched[:, OWN] & self._matched[:, SUGGESTED]
        flagged = ~now.belongs()[groups.of]
        flagged[self._rows] = ~stays
        listed = ~now.trust.excluded[now.memory.founder]
        listed[self._kinds[self._matched]] = True
        kind = np.where(listed[groups.of], groups.of, NO_KIND)
        kind[self._rows] = np.select([stays, moves], self._kinds.T, NO_KIND)
        score = expit(-now.trust.log_odds)
        score[self._rows] = 1 - self._chance[:, OWN]
        verdicts = Verdicts(
            np.where(flagged, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8),
            np.full(len(kind), Decider.MODEL, np.int8),
            kind.astype(np.int32),
            score.astype(np.float32),
        )
        checked = ~(self._needed & ((self._counts == 0) | self._awaited)).any(axis=1) & now.boxes.seen[self._rows]
        verdicts.decided_by[self._rows[checked]] = Decider.ANNOTATORS
        verdicts.kind[self._rows[~checked & moves]] = NO_KIND
        if not finished:
            verdicts.verdict[self._rows[~checked]] = Verdict.UNDECIDED
            verdicts.decided_by[self._rows[~checked]] = Decider.NOBODY
        return now.describe(np.flatnonzero(listed), groups.sizes.astype(float), ~now.trust.excluded), verdicts
