"""Which folder a document belongs in, learnt from a filing that is partly wrong.

Four experts score each document: its neighbours' vote, naive Bayes, the distance to each folder's centre and ridge
regression. A softmax blends them. Its weights and the misfiling rate are those that make the filing most likely.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from outsift.core.features.projection import Matrix, sample
from outsift.core.scan.experts import Filing, centre_scores, ridge_scores, vote_weights, word_evidence
from outsift.core.scan.result import NONE
from outsift.core.scan.similarity import Space

_VOTE_FLOOR = 0.002
_USUAL_RATE = 0.04
_LOWEST_RATE = 0.001
_FITTED_ON = 10_000

Array = NDArray[np.float64]


@dataclass(frozen=True)
class FolderModel:
    experts: dict[str, Matrix]
    """Each expert's scores, as documents by folders."""
    by_text: Matrix
    """Documents by folders: the probability of each folder, from the text alone."""
    misfiling: Array
    """The probability that a document which belongs in the row's folder is filed in the column's."""
    likelihood: Array
    """For each document, the probability that its text would be filed where it is."""
    odds_against: Array
    """For each document, the log-odds that it belongs in another folder and not its own."""
    filing: Filing
    """Each weight is the probability that the document belongs where it is filed, if it belongs anywhere."""


def fit_folder_model(space: Space, folder: NDArray[np.int32], folders: int) -> FolderModel:
    """`folder` is `NONE` for a document that is to be scored but teaches nothing."""
    filed, votes = folder != NONE, vote_weights(space.nearest)
    filing = Filing(np.maximum(folder, 0), filed.astype(np.float32), folders)
    # The second round learns from the documents that the first one trusts.
    for _ in range(2):
        experts = {
            "vote": np.log(votes @ filing.matrix() + _VOTE_FLOOR),
            "wording": word_evidence(space.wording, filing),
            "centre": centre_scores(space.vectors, filing),
            "ridge": ridge_scores(space.vectors, filing),
        }
        scores = np.stack([expert - expert.mean(axis=1, keepdims=True) for expert in experts.values()], axis=2)
        scores /= scores.std(axis=(0, 1), dtype=np.float64) + 1e-6
        by_text, misfiling = _blend(scores, folder, np.zeros((folders, folders)))
        leaks = _leaks(by_text[filed], folder[filed], misfiling)
        if leaks.any():
            by_text, misfiling = _blend(scores, folder, leaks)
        placed = np.where(filed, folder, by_text.argmax(axis=1))
        joint, own = by_text * misfiling.T[placed], (np.arange(len(folder)), placed)
        likelihood, rightly = joint.sum(axis=1), joint[own]
        filing = Filing(placed, (filed * rightly / likelihood).astype(np.float32), folders)
    joint[own] = 0
    odds_against = np.log((joint.sum(axis=1) + 1e-12) / (rightly + 1e-12))
    return FolderModel(experts, by_text, misfiling, likelihood, odds_against, filing)


def _blend(scores: Matrix, folder: NDArray[np.int32], leaks: Array) -> tuple[Matrix, Array]:
    """`by_text` and `misfiling`, from scores by document, folder and expert. But for leaks, strays land at random."""
    _, folders, experts = scores.shape
    filed = np.flatnonzero(folder != NONE)
    sizes = np.bincount(folder[filed], minlength=folders)
    # Strays never make up most of a folder, or the rate that suits large folders would condemn the small ones.
    most_strays = sizes / len(filed) * 0.6 * sizes / (sizes + 10)
    rows = filed[sample(len(filed), min(_FITTED_ON, 100 * _FITTED_ON // folders))]
    known, given = scores[rows].astype(np.float64), folder[rows]

    def misfiling(log_rate: float) -> Array:
        strays = np.maximum(leaks, np.minimum(np.exp(log_rate) / (folders - 1), most_strays))
        return strays + np.diag(1 - strays.sum(axis=1))

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, biases, log_rate = parameters[:experts], parameters[experts:-1], parameters[-1]
        by_text = softmax(known @ weights + biases, axis=1)
        joint = by_text * misfiling(log_rate).T[given]
        likelihood = joint.sum(axis=1, keepdims=True)
        error = by_text - joint / likelihood
        slope = (misfiling(log_rate + 1e-6) - misfiling(log_rate)).T[given] / 1e-6
        gradient = np.r_[np.tensordot(error, known), error.sum(axis=0), -(by_text * slope / likelihood).sum()]
        # A Gaussian prior keeps the fit sensible on a small collection.
        pull = precision * (parameters - start)
        return pull @ (parameters - start) / 2 - np.log(likelihood).sum(), gradient + pull

    start = np.r_[np.full(experts, 0.75), np.zeros(folders), np.log(_USUAL_RATE)]
    precision = np.r_[np.full(experts, 0.5), np.ones(folders), 1]
    # A negative weight could only be fitting the echo of a document's own folder in its neighbours.
    bounds = [(0, None)] * experts + [(None, None)] * folders + [(np.log(_LOWEST_RATE), np.log(0.4))]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6}).x
    weights, biases = np.split(fitted[:-1].astype(np.float32), [experts])
    return softmax(scores @ weights + biases, axis=1), misfiling(fitted[-1])


def _leaks(by_text: Matrix, folder: NDArray[np.int32], misfiling: Array) -> Array:
    """The rate at which each folder loses documents to another, where that is far beyond chance.

    Without this, a steady leak passes for an overlap of two folders. The texts that suit a folder best are halved into
    its core and its rim: an overlap is found mostly in the rim, and a leak in both alike.
    """
    folders, best, sureness = len(misfiling), by_text.argmax(axis=1), by_text.max(axis=1)
    core, rim = np.zeros((2, folders, folders))
    for suited in np.unique(best):
        members = np.flatnonzero(best == suited)
        halves = np.array_split(folder[members[np.argsort(-sureness[members], kind="stable")]], 2)
        core[suited], rim[suited] = (np.bincount(half, minlength=folders) for half in halves)
    sizes = np.maximum(core.sum(axis=1, keepdims=True), 1)
    beyond_chance = core - 1.5 * np.sqrt(core) > np.maximum(2 * misfiling, 0.015) * sizes + 0.5
    steady = core + np.sqrt(core) > 0.8 * rim
    # Folders that cannot be told apart have no cores of their own, and do not leak into each other.
    distinct = (core / sizes).diagonal() > 2 / 3
    return core / sizes * (beyond_chance & steady & np.outer(distinct, distinct) & ~np.eye(folders, dtype=bool))
