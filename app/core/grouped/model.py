"""The log-odds that a row belongs in its group, before its own answers are counted.

A Bayesian logistic regression on the signals, which starts from their usual weights and is fitted again each round.
Votes enter as likelihoods, so a split vote teaches less. The odds are moderated by the uncertainty of the weights
(MacKay 1992, "The evidence framework applied to classification networks", section 2).
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from app.core.grouped.groups import Floats, Rows
from app.core.grouped.signals import USUAL_LOG_ODDS, Signals

P = dict(level=3, signal=0.5, scale=0.6, echo=0.5, echo0=0.3)


def log_odds(signals: Signals, rows: Rows, votes: Floats) -> Floats:
    """`votes` holds, for each of `rows`, the log of how much likelier its answers are if it belongs."""
    ones = np.ones((len(signals.matrix), 1), np.float32)
    usual = (signals.log_odds - USUAL_LOG_ODDS).astype(np.float32)[:, None]
    design = np.hstack([ones, usual, signals.matrix])
    mean = np.r_[USUAL_LOG_ODDS, 1, np.zeros(len(signals.names))]
    spread = np.r_[P["level"], P["scale"], np.full(len(signals.names), P["signal"])]
    if len(rows):
        expected = design[rows] @ _fit(design[rows], votes, mean, spread)
        echoes = _echoes(signals, rows, expit(expected + votes) - expit(expected))
        design = np.hstack([design, echoes])
        mean, spread = (
            np.r_[mean, np.full(echoes.shape[1], P["echo0"])],
            np.r_[spread, np.full(echoes.shape[1], P["echo"])],
        )
    weights = _fit(design[rows], votes, mean, spread)
    chance = expit(design[rows] @ weights)
    covariance = np.linalg.inv((design[rows].T * chance * (1 - chance)) @ design[rows] + np.diag(spread**-2.0))
    variance = np.einsum("ij,ij->i", design @ covariance.astype(np.float32), design)
    return design @ weights.astype(np.float32) / np.sqrt(1 + np.pi / 8 * variance.astype(float))


def _fit(design: Floats, votes: Floats, mean: Floats, spread: Floats) -> Floats:
    def loss(shift: Floats) -> tuple[float, Floats]:
        odds = design @ (mean + spread * shift)
        misfit = np.logaddexp(0, odds).sum() - np.logaddexp(0, odds + votes).sum()
        return misfit + shift @ shift / 2, spread * ((expit(odds) - expit(odds + votes)) @ design) + shift

    return mean + spread * minimize(loss, np.zeros(len(mean)), jac=True, method="L-BFGS-B", tol=1e-6).x


def _echoes(signals: Signals, rows: Rows, surprises: Floats) -> Floats:
    """How far the answers on a row's likes departed from the signals: in its group, its peers, and by its terms."""
    group = signals.groups.of
    surprise, asked = np.zeros((2, len(group)), np.float32)
    surprise[rows], asked[rows] = surprises, 1
    others = np.bincount(group, asked)[group] - asked
    peers = (surprise[signals.peers] * (signals.peers != np.arange(len(group))[:, None])).T
    echoes = [
        5 * (np.bincount(group, surprise)[group] - surprise) / (others + 10),
        2 / np.arange(1, len(peers) + 1) @ peers,
    ]
    for terms in signals.terms.values():
        for among in (terms.in_group, terms.in_table):
            echoes.append(10 * terms.by_row(terms.weight * among(surprise) / (among(asked) + 2)))
    return np.column_stack(echoes).astype(np.float32)
