"""Which folder a document belongs in, learnt from a filing that is partly wrong.

Four experts score each document: its neighbours' vote, naive Bayes, the distance to each folder's centre and ridge
regression. A softmax blends them. Its weights and the rate of random slips are those that make the filing most likely.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from outsift.core.features.projection import Matrix, sample
from outsift.core.scan.experts import Filing, centre_scores, ridge_scores, vote_weights, word_evidence
from outsift.core.scan.similarity import Space

_VOTE_FLOOR = 0.002
_USUAL_RATE, _RATE_SPREAD = 0.05, 0.1
_FULL_SIZE = 200
"""A slip is as likely to land in any folder of this size or more, and in a smaller one in proportion."""
_FITTED_ON = 10_000

Array = NDArray[np.float64]


@dataclass(frozen=True)
class FolderModel:
    experts: dict[str, Matrix]
    """Each expert's scores, as documents by folders."""
    scores: Matrix
    """Documents by folders: the log-probability of each folder, from the text alone."""
    sizes: NDArray[np.integer]
    landing: Array
    """For each folder, the probability that a slip lands in it."""
    slip_rate: float
    """The share of documents that are filed without regard to their text."""
    likelihood: Array
    """For each document, the probability that its text would be filed where it is."""
    filing: Filing
    """Each weight is the probability that the document belongs where it is filed, if it belongs anywhere."""

    @property
    def fair_scores(self) -> Matrix:
        """`scores` without the handicap of a small folder."""
        return self.scores - np.log(self.landing, dtype=np.float32)


def fit_folder_model(space: Space, filing: Filing) -> FolderModel:
    """A document of weight 0 is scored, but teaches nothing."""
    filed = filing.weight > 0
    experts = {
        "vote": np.log(vote_weights(space.nearest) @ filing.matrix() + _VOTE_FLOOR),
        "wording": word_evidence(space.wording, filing),
        "centre": centre_scores(space.vectors, filing),
        "ridge": ridge_scores(space.vectors, filing),
    }
    stacked = np.stack([expert - expert.mean(axis=1, keepdims=True) for expert in experts.values()], axis=2)
    stacked /= stacked.std(axis=(0, 1), dtype=np.float64) + 1e-6
    sizes = np.bincount(filing.folder[filed], minlength=filing.folders)
    landing = sizes.clip(max=_FULL_SIZE) / sizes.clip(max=_FULL_SIZE).sum()
    rows = np.flatnonzero(filed)[sample(int(sizes.sum()), min(_FITTED_ON, 100 * _FITTED_ON // filing.folders))]
    weights, biases, rate = _blend(stacked[rows].astype(np.float64), filing.folder[rows], landing)
    scores = log_softmax(stacked @ weights + biases, axis=1)
    folder = np.where(filed, filing.folder, scores.argmax(axis=1))
    own, slipped = np.exp(scores[np.arange(len(folder)), folder].clip(-60), dtype=np.float64), rate * landing[folder]
    likelihood = (1 - rate) * own + slipped
    trust = filed * own * (1 - rate + slipped) / likelihood
    trusted = Filing(folder, trust.astype(np.float32), filing.folders)
    return FolderModel(experts, scores, sizes, landing, rate, likelihood, trusted)


def _blend(scores: Array, folder: NDArray[np.integer], landing: Array) -> tuple[Matrix, Matrix, float]:
    """The experts' weights, the folders' biases and the slip rate, from scores by document, folder and expert."""
    documents, folders, experts = scores.shape
    own = np.arange(documents), folder

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, biases, rate = parameters[:experts], parameters[experts:-1], parameters[-1] * _RATE_SPREAD
        by_text = softmax(scores @ weights + biases, axis=1)
        likelihood = (1 - rate) * by_text[own] + rate * landing[folder]
        heeded = (1 - rate) * by_text[own] / likelihood
        error = by_text * heeded[:, None]
        error[own] -= heeded
        by_rate = ((by_text[own] - landing[folder]) / likelihood).sum() * _RATE_SPREAD
        # A Gaussian prior keeps the fit sensible on a small collection.
        pull = precision * (parameters - start)
        gradient = np.r_[np.tensordot(error, scores), error.sum(axis=0), by_rate] + pull
        return pull @ (parameters - start) / 2 - np.log(likelihood).sum(), gradient

    start = np.r_[np.full(experts, 0.75), np.zeros(folders), _USUAL_RATE / _RATE_SPREAD]
    precision = np.r_[np.full(experts, 0.5), np.ones(folders + 1)]
    # A negative weight could only be fitting the echo of a document's own folder in its neighbours.
    bounds = [(0, np.inf)] * experts + [(-np.inf, np.inf)] * folders
    # With no room for a slip or two, a small collection's one mistake would blur all its scores.
    bounds.append((np.clip(2 / documents, 0.002, _USUAL_RATE) / _RATE_SPREAD, 0.5 / _RATE_SPREAD))
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6}).x
    weights, biases = np.split(fitted[:-1].astype(np.float32), [experts])
    return weights, biases, float(fitted[-1] * _RATE_SPREAD)
