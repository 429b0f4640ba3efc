"""Bayesian regressions whose labels are likelihoods, so that a split or incomplete vote counts for what it is worth."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from outsift.core.search import parameters
from outsift.core.search.space import Floats

Usual = list[tuple[float, float]]
"""For each weight, the mean and the spread of its normal prior."""


def softmax(logits: Floats) -> tuple[Floats, Floats]:
    """Along the last axis: the shares, and the log of the total."""
    top = logits.max(axis=-1, keepdims=True)
    shares = np.exp(logits - top)
    total = shares.sum(axis=-1, keepdims=True)
    return shares / total, (np.log(total) + top)[..., 0]


def most_probable(loss: Callable[[Floats], tuple[float, Floats]], usual: Usual, start: Floats | None = None) -> Floats:
    """`loss` gives the negative log-likelihood of some weights, and its gradient."""
    mean, spread = _prior(usual)

    def penalised(shift: Floats) -> tuple[float, Floats]:
        misfit, slope = loss(mean + spread * shift)
        return misfit + float(shift @ shift) / 2, spread * slope + shift

    first = np.zeros(len(mean)) if start is None else (start - mean) / spread
    return mean + spread * minimize(penalised, first, jac=True, method="L-BFGS-B", options={"ftol": 0, "gtol": 0.05}).x


class Logistic:
    """`said` is, for each line of the design, the log of how much likelier its evidence is for an outlier."""

    def __init__(self, design: Floats, said: Floats, usual: Usual, importance: Floats | float = 1.0) -> None:
        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = design @ weights
            misfit = importance * (np.logaddexp(0, odds) - np.logaddexp(0, odds + said))
            return misfit.sum(), (importance * (expit(odds) - expit(odds + said))) @ design

        self.weights = most_probable(loss, usual)
        chance = expit(design @ self.weights)
        curvature = (design.T * importance * chance * (1 - chance)) @ design
        self._covariance = np.linalg.inv(curvature + np.diag(_prior(usual)[1] ** -2))

    def odds(self, design: Floats) -> Floats:
        """Log-odds, averaged over the doubt about the weights: MacKay's (1992) form, and log-normal in the tails."""
        odds, variance = design @ self.weights, np.einsum("ij,ij->i", design @ self._covariance, design)
        return np.sign(odds) * np.maximum(abs(odds) / np.sqrt(1 + np.pi / 8 * variance), abs(odds) - variance / 2)


def _prior(usual: Usual) -> tuple[Floats, Floats]:
    mean, spread = np.array(usual, float).T
    return mean, parameters.SPREAD * spread
