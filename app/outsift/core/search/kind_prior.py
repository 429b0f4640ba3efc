"""Which kind a point is of, were it an inlier and were it an outlier: a softmax over the kinds and a new one."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from outsift.core.search import parameters
from outsift.core.search.carried import KIND
from outsift.core.search.kinds import CERTAIN
from outsift.core.search.likelihood import Likelihood
from outsift.core.search.looks import Looks, Signals
from outsift.core.search.regression import Usual, most_probable, softmax
from outsift.core.search.space import NONE, Floats, Points
from outsift.core.search.suspicion import Suspicion

NEW: Usual = [(-1, 1.5), (0, 1.5), (-0.5, 0.5), (-3, 2)]
"""For a new kind that belongs, and one that does not; the first grows rarer with the rows seen, and with the share of
the point's neighbours that have been placed, as a kind that belongs is a crowd."""
KNOWN: Usual = [(4, 3), (4, 3), (0.3, 0.3)]
OVERLAP = (2, 4)
SCAN = (1, 0.3)
MISLEADING: Usual = [(-4, 1.5), (-2, 1.5)]
"""The log-odds that looks say nothing: an inlier may then be of any known kind, and an outlier is of a new one. A
softmax alone is too sure, and would let one refusal by the likeliest kind rule out a side. These weights come last."""


class Shares(NamedTuple):
    """Given the votes. Each has a line for each point, with its slots and then a new kind."""

    inlier: Floats
    outlier: Floats
    log_ratio: Floats
    """How much likelier the votes are if the point is an outlier."""


class KindPrior:
    """It is fitted to the points in the order seen, each against those before, to learn how often a kind is new."""

    def __init__(self, likelihood: Likelihood, looks: Looks, suspicion: Suspicion) -> None:
        self._likelihood, self._looks, self._scan = likelihood, looks, suspicion.scan
        known, neighbours = likelihood.known, likelihood.space.neighbours
        self._usual = NEW + KNOWN + [OVERLAP] * (looks.width - len(KNOWN))
        if self._scan:
            self._usual = [(-CERTAIN, 0.1), (-2, 1.5)] + [(0, spread) for _, spread in self._usual[2:]] + [SCAN]
        if known.carried:
            self._usual, self._holders = [*self._usual, KIND], known.carried.holders(known.kind)
        self._usual = self._usual + MISLEADING
        self.weights = np.array(self._usual)[:, 0]

        founded = sum(kind.founded and kind.belongs for kind in known.kinds)
        self._scepticism = parameters.SCEPTICISM / (1 + founded / parameters.FIRST_CARDS)

        # Where the admin has approved many new kinds, any inlier may be of the next one, whatever it looks like.
        inliers = sum(len(kind.members) for kind in known.kinds if kind.belongs)
        self._most = np.log((inliers + parameters.RECORD) / founded) if founded else np.inf
        """The most that refusals can say, in log-odds."""

        placed = known.kind[neighbours] != NONE
        point, other = np.vstack([known.pairs, known.pairs[:, ::-1]])[np.tile(known.log_ratio < 0, 2)].T
        np.logical_or.at(placed, point, neighbours[point] == other[:, None])
        self._placed = placed.mean(axis=1)

        self._points = points = looks.taught[known.asked[looks.taught]]
        signals, kind = looks.signals(points, in_order=True), known.kind[points]
        self._design, self._masks = self._laid_out(points, signals)
        when = np.full(len(neighbours), len(neighbours))
        when[known.seen] = np.arange(len(known.seen))
        self._design[:, -2, 3] = (placed[points] & (when[neighbours[points]] < when[points, None])).mean(axis=1)
        own = np.arange(len(points)), likelihood.slot[kind]
        self._founder = (kind != NONE) & (signals.sizes[own] == 0)
        self._belongs = likelihood.belongs(points)[own]
        self._votes = np.pad(likelihood.votes(points), ((0, 0), (0, 2)))
        # A kind that annotators founded is presumed to be new. The first cards may well be of one kind.
        distinct = np.array([kind.founded for kind in known.kinds], bool)[:, None]
        pooled = likelihood.kind_votes - parameters.SCEPTICISM * distinct
        self._votes[self._founder, :-2] = pooled[kind[self._founder]]

    def fit(self, prior: Floats) -> None:
        """`prior` has each point's log-odds of being an outlier, by its looks."""
        design, masks, votes = self._design.astype(float), self._masks, self._votes
        odds = (prior + self._likelihood.known.word)[self._points]
        odds = np.where(self._founder, np.where(self._belongs, -CERTAIN, CERTAIN), odds)
        sides = -np.logaddexp(0, [odds, -odds])
        blind = softmax(_blind(masks) + votes)[1]

        def loss(weights: Floats) -> tuple[float, Floats]:
            logits, misleading = design @ weights[:-2] + masks, weights[-2:, None]
            (before, total), (after, joint) = softmax(logits), softmax(logits + votes)
            misled = misleading + blind - (joint - total)
            evidence = sides + joint - total + np.logaddexp(0, misled) - np.logaddexp(0, misleading)
            side = expit(evidence - evidence[::-1])
            last = (side * (expit(misleading) - expit(misled))).sum(axis=1)
            slope = np.tensordot(((side * expit(-misled))[..., None] * (before - after)).sum(0), design, 2)
            return -np.logaddexp(*evidence).sum(), np.r_[slope, last]

        self.weights = most_probable(loss, self._usual, self.weights)

    def shares(self, points: Points, signals: Signals, *, sceptical: bool = False) -> Shares:
        design, masks = self._laid_out(points, signals)
        logits = design @ self.weights[:-2].astype(np.float32) + masks
        logits[0, :, -2] -= sceptical * self._scepticism
        misleading = self.weights[-2:, None].astype(np.float32)
        logits = np.logaddexp(logits, (softmax(logits)[1] + misleading)[..., None] + _blind(masks))
        votes = np.pad(self._likelihood.votes(points), ((0, 0), (0, 2)))
        shares, total = softmax(logits + votes)
        shares[..., -2] += shares[..., -1]
        inlier, outlier = total - softmax(logits)[1]
        most = np.where(self._likelihood.known.kind[points] == NONE, self._most, np.inf)
        return Shares(shares[0, :, :-1], shares[1, :, :-1], np.minimum(outlier - inlier, most))

    def likeness(self) -> Floats:
        """Kinds × slots: the chance that the two are one kind."""
        likelihood, kinds = self._likelihood, self._likelihood.known.kinds
        anchors = likelihood.anchors
        design, masks = self._laid_out(anchors, self._looks.signals(anchors))
        belongs = np.array([kind.belongs for kind in kinds], bool)
        reviewed = np.array([*(kind.reviews > 0 for kind in kinds), True])
        mask = np.where(belongs[:, None], masks[0], masks[1])
        unsure = ~(reviewed[:-1, None] & reviewed[likelihood.kinds_for(anchors)])
        mask[:, :-2][unsure] = masks.max(axis=0)[:, :-2][unsure]
        mask[:, -2:] -= 2 * self._scepticism  # a box is cheap beside the decisions that a second of a kind takes
        mask[np.arange(len(kinds)), likelihood.slot[:-1]] = -np.inf
        if carried := likelihood.known.carried:  # Earlier annotators have already told their kinds apart.
            earlier = np.isin(np.arange(len(kinds) + 1), carried.earlier(likelihood.known.kind))
            mask[:, :-2][earlier[:-1, None] & earlier[likelihood.kinds_for(likelihood.anchors)]] = -np.inf
        votes = np.pad(likelihood.kind_votes, ((0, 0), (0, 2)))
        return softmax(design @ self.weights[:-2] + mask + votes)[0][:, :-2]

    def _laid_out(self, points: Points, signals: Signals) -> tuple[Floats, Floats]:
        """The design, with two more slots for the new kinds; and for each side, -inf in the slots that are not its."""
        known = signals.kinds
        if self._scan:
            known = np.dstack([known, self._scan.log_chances(points, self._likelihood)])
        if carried := self._likelihood.known.carried:
            known = np.dstack([known, carried.likeness(points, self._holders, self._likelihood.kinds_for(points))])
        design = np.pad(known, ((0, 0), (0, 2), (len(NEW), 0)))
        design[:, -2, 0] = design[:, -1, 1] = 1
        design[:, -2, 2], design[:, -2, 3] = np.log1p(signals.sizes.sum(axis=1) / 30), self._placed[points]
        inlier = np.hstack([self._likelihood.belongs(points), np.tile([True, False], (len(points), 1))])
        present = np.pad(signals.sizes > 0, ((0, 0), (0, 2)), constant_values=True)
        return design, np.where([present & inlier, present & ~inlier], np.float32(0), np.float32(-np.inf))


def _blind(masks: Floats) -> Floats:
    """The log chances where looks mislead. An inlier is of a new kind only while none is known."""
    masks = masks.copy()
    masks[0, np.isfinite(masks[0, :, :-2]).any(axis=1), -2] = -np.inf
    masks[1, :, :-2] = -np.inf
    return masks - softmax(masks)[1][..., None]
