"""The log-odds that a row belongs in its group, before its own answers are counted.

A Bayesian logistic regression on the signals, which starts from their usual weights and is fitted again each round.
Votes enter as likelihoods, so a split vote teaches less. The odds are moderated by the uncertainty of the weights
(MacKay 1992, "The evidence framework applied to classification networks", section 2).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from outsift.core.grouped.groups import Floats, Rows
from outsift.core.grouped.signals import USUAL_LOG_ODDS, Signals

_MODERATION = 0.12
"""MacKay has π/8. Where the answers part cleanly, that overstates the doubt and buys questions that mend nothing."""


class _Inputs(NamedTuple):
    """Columns of the regression, with the mean and spread of the prior on each one's weight."""

    columns: Floats
    mean: float
    spread: float


def log_odds(signals: Signals, rows: Rows, votes: Floats) -> Floats:
    """`votes` holds, for each of `rows`, the log of how much likelier its answers are if it belongs."""
    inputs = [
        _Inputs(np.ones((len(signals.matrix), 1), np.float32), USUAL_LOG_ODDS, 3),
        _Inputs(signals.usual, 1, 0.6),
        _Inputs(signals.matrix, 0, 0.4),
    ]
    expected, _ = _predict(inputs, rows, votes, rows)
    inputs.append(_Inputs(_echoes(signals, rows, expit(expected + votes) - expit(expected)), 0.5, 0.5))
    odds, variance = _predict(inputs, rows, votes, slice(None))
    return odds / np.sqrt(1 + _MODERATION * variance)


def _predict(inputs: list[_Inputs], rows: Rows, votes: Floats, wanted: Rows | slice) -> tuple[Floats, Floats]:
    """The log-odds of the wanted rows and their variance, by Laplace's approximation."""
    mean = np.concatenate([np.full(part.columns.shape[1], part.mean) for part in inputs])
    spread = np.concatenate([np.full(part.columns.shape[1], part.spread, float) for part in inputs])
    taught, design = (np.hstack([part.columns[some] for part in inputs]) for some in (rows, wanted))
    weights = _fit(taught, votes, mean, spread)
    chance = expit(taught @ weights)
    covariance = np.linalg.inv((taught.T * chance * (1 - chance)) @ taught + np.diag(spread**-2))
    variance = np.einsum("ij,ij->i", design @ covariance.astype(np.float32), design)
    return (design @ weights.astype(np.float32)).astype(float), variance.clip(0)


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
