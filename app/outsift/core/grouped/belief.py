"""Joins the model and the answers into the chance that each row is of each of its group's kinds."""

import numpy as np

from outsift.core.features.neighbours import nearest
from outsift.core.grouped import circles, model
from outsift.core.grouped.boxes import Boxes
from outsift.core.grouped.groups import NONE, Flags, Floats, Rows
from outsift.core.grouped.signals import Signals
from outsift.core.grouped.situation import Situation

_CERTAIN = 15.0
_MODEL_AT_MOST = 4.5
"""Against a row's own answers the model's log-odds count this much at most, which is less than a unanimous box."""
_ANY_KIND = 0.02
_EXEMPLARS = 200


class Belief:
    """Matrices are rows × places, a place being one of the kinds of the row's group."""

    def __init__(self, now: Situation, signals: Signals) -> None:
        memory, boxes, evidence = now.memory, now.boxes, now.evidence
        groups, places = signals.groups, memory.places()
        self.belongs: Flags = now.belongs()
        """By kind."""
        # The model tells these kinds from all else. Telling a pending kind from those that belong can wait for the
        # admin, who may accept it. Where the admin has rejected every kind, the main one is still tracked.
        hopeful = self.belongs | now.pending()
        self.tracked: Flags = hopeful | (memory.main & (np.bincount(memory.group, hopeful) == 0)[memory.group])

        self._by_group = np.full((len(groups), places.max() + 1), NONE, np.int32)
        self._by_group[memory.group, places] = np.arange(len(places))
        self.kinds = self._by_group[groups.of]
        self.inside: Flags = self.among(self.tracked)
        self.votes, self.counts = np.zeros(self.kinds.shape, np.float32), np.zeros(self.kinds.shape, np.int16)
        self.awaited = np.zeros(len(groups.of), bool)
        for kind, weights in boxes.weights.items():
            self.votes[list(weights), places[kind]] = list(weights.values())
            self.counts[list(boxes.counts[kind]), places[kind]] = list(boxes.counts[kind].values())
            self.awaited[list(boxes.awaited[kind])] = True
        # Answers that may rest on a wrong target teach the model nothing.
        taught = self.votes.any(axis=1) & ~now.standing.doubted[groups.of]
        self.votes[memory.founder[self.tracked], places[self.tracked]] = _CERTAIN

        nearness, elsewhere = self._nearness(signals, boxes)
        inside, outside = nearness * self.inside, nearness * ~self.inside
        likelihood = np.exp(self.votes.clip(-_CERTAIN, _CERTAIN))
        inside *= likelihood / inside.sum(axis=1, keepdims=True)
        outside = np.column_stack([outside * likelihood, elsewhere]) / (outside.sum(axis=1) + elsewhere)[:, None]
        votes = np.log(inside.sum(axis=1, dtype=float) / outside.sum(axis=1)) * self.votes.any(axis=1)
        for row, belongs in evidence.rows.items():
            if self.belongs[self.kinds[row, self.inside[row]]].all():
                votes[row], taught[row] = _CERTAIN if belongs else -_CERTAIN, True

        prior = model.log_odds(signals, np.flatnonzero(taught), votes[taught])
        prior = np.where(votes == 0, prior, prior.clip(-_MODEL_AT_MOST, _MODEL_AT_MOST))
        chance, self.gain = circles.pool(signals.circle, prior, votes, self.awaited)
        inside *= (chance / inside.sum(axis=1))[:, None]
        outside *= ((1 - chance) / outside.sum(axis=1))[:, None]
        self.chances: Floats = inside + outside[:, :-1]
        self.unexplained: Floats = outside[:, -1]
        """For each row, the chance that it is of none of its group's kinds."""
        self.outlier: Floats = (1 - (self.chances * self.among(self.belongs)).sum(axis=1)).clip(0, 1) * ~groups.blank
        self.sizes: Floats = np.bincount(self.kinds.ravel() + 1, self.chances.ravel())[1:].astype(float)
        """By kind."""

    def kinds_in(self, group: int) -> Rows:
        return self._by_group[group][self._by_group[group] != NONE].astype(np.intp)

    def among(self, kinds: Flags) -> Flags:
        """Which places hold one of these kinds."""
        return np.append(kinds, False)[self.kinds]

    def _nearness(self, signals: Signals, boxes: Boxes) -> tuple[Floats, Floats]:
        """How likely each kind is, and none of them, going by the nearest row that people have put there."""
        nearness, elsewhere = (self.kinds != NONE).astype(np.float32), np.ones(len(self.kinds), np.float32)
        for group in np.flatnonzero((self._by_group != NONE).sum(axis=1) > 1).tolist():
            rows, kinds = signals.groups.rows(group), self.kinds_in(group)
            votes = self.votes[rows]
            strays = rows[(votes[:, len(kinds) - 1] < 0) & (votes <= 0).all(axis=1)].tolist()
            distances = [
                nearest(signals.vectors[known[:_EXEMPLARS]], signals.vectors[rows], 1).distances[:, 0]
                for known in (*map(boxes.members, kinds), strays)
                if known
            ]
            pull = (np.column_stack(distances).astype(float) + 1e-3) ** -8
            pull = pull / pull.sum(axis=1, keepdims=True) + _ANY_KIND
            nearness[rows, : len(kinds)], elsewhere[rows] = pull[:, : len(kinds)], pull[:, -1] if strays else 0.2
        return nearness, elsewhere
