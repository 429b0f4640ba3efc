"""Which folder a document belongs in, learnt from a filing that is partly wrong.

Three experts score each document from the other documents only, so its own folder cannot vouch for it. Their weights
and the misfiling rate are fitted to the filing by maximum likelihood.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax

from app.core.features.blocks import Matrix, sample
from app.core.kjnn.result import NONE
from app.core.kjnn.similarity import Nearest, Space

_VOTE_SHARPNESS = 15
_VOTE_FLOOR = 0.002
_WORD_PRIOR = 0.05
_SHRINKAGE = 0.5
_USUAL_RATE = 0.04
_FITTED_ON = 10_000


class Filing(NamedTuple):
    """Each document's folder, and how much it counts as an example of that folder."""

    folder: NDArray[np.integer]
    weight: Matrix
    folders: int

    def matrix(self) -> Matrix:
        members = np.zeros((len(self.folder), self.folders), np.float32)
        members[np.arange(len(self.folder)), self.folder] = self.weight
        return members


@dataclass(frozen=True)
class FolderModel:
    """Documents by folders, unless said otherwise."""

    by_text: Matrix
    """The probability of each folder, from the text alone."""
    posterior: Matrix
    """The same, knowing where the document is filed."""
    likelihood: Matrix
    """For each document, the probability that its text would be filed where it is."""
    filing: Filing
    """As corrected."""
    distances: Matrix
    """Squared Mahalanobis distances to the folders' centres."""
    word_evidence: Matrix
    rate: float
    """The share of documents that are misfiled."""


def fit_folder_model(space: Space, folder: NDArray[np.int32], folders: int) -> FolderModel:
    """`folder` is `NONE` for a document that is to be scored but teaches nothing."""
    filed = folder != NONE
    filing = Filing(np.maximum(folder, 0), filed.astype(np.float32), folders)
    votes = vote_weights(space.nearest)
    # The second round learns from the filing as the first corrected it.
    for _ in range(2):
        distances, evidence = mahalanobis(space.vectors, filing), word_evidence(space.occurs, filing)
        beyond_nearest = distances - distances.min(axis=1, keepdims=True)
        experts = [np.log(votes @ filing.matrix() + _VOTE_FLOOR), evidence, -np.sqrt(1 + beyond_nearest / 2)]
        by_text, joint, rate = _blend(experts, folder)
        likelihood = joint.sum(axis=1)
        posterior = joint / likelihood[:, None]
        filing = Filing(posterior.argmax(axis=1), posterior.max(axis=1) * filed, folders)
    return FolderModel(by_text, posterior, likelihood, filing, distances, evidence, rate)


def vote_weights(nearest: Nearest, sharpness: float = _VOTE_SHARPNESS) -> csr_array:
    """Documents by documents: each row sums to 1 over its neighbours, the nearest weighing most."""
    n, k = nearest.indices.shape
    weights = softmax(sharpness * nearest.similarity, axis=1)
    return csr_array((weights.ravel(), nearest.indices.ravel(), k * np.arange(n + 1)), (n, n))


def word_evidence(occurs: csr_array, filing: Filing) -> Matrix:
    """Naive Bayes' log-likelihood of each folder, with the document left out, tempered by its length."""
    lengths = np.diff(occurs.indptr)
    sizes = np.bincount(filing.folder, filing.weight * lengths, filing.folders) + 1
    priors = (_WORD_PRIOR * sizes / sizes.mean()).astype(np.float32)
    evidence = np.empty((len(lengths), filing.folders), np.float32)
    for folder, prior in enumerate(priors):
        members = np.flatnonzero(filing.folder == folder)
        theirs, weights = occurs[members], filing.weight[members]
        counts = weights @ theirs
        evidence[:, folder] = occurs @ np.log1p(counts / prior)
        theirs.data = np.log1p(np.maximum(counts[theirs.indices] - np.repeat(weights, lengths[members]), 0) / prior)
        evidence[members, folder] = theirs.sum(axis=1)
    return evidence / np.sqrt(lengths + 1, dtype=np.float32)[:, None]


def mahalanobis(vectors: Matrix, filing: Filing) -> Matrix:
    """Squared distances to the folders' centres under their shrunken, pooled covariance, with the document left out.

    Leaving it out moves its folder's centre and takes a rank-one term from the covariance (Sherman and Morrison).
    """
    own, weight = (np.arange(len(vectors)), filing.folder), filing.weight
    members = filing.matrix()
    sizes = members.sum(axis=0) + 1  # One more member at the collection's centre steadies a small folder.
    centres = members.T @ vectors / sizes[:, None]
    scatter = ((vectors.T * weight) @ vectors - (centres.T * sizes) @ centres).astype(np.float64)
    # The fewer the documents, the less their covariance is believed.
    ridge = _SHRINKAGE * (np.trace(scatter) + 1) * (1 / len(scatter) + 1 / sizes.sum())
    whiten = np.linalg.inv(np.linalg.cholesky(scatter + ridge * np.eye(len(scatter)))).T.astype(np.float32)
    points, centres = vectors @ whiten, centres @ whiten
    distances, between = _squared_distances(points, centres), _squared_distances(centres, centres)
    to_own, stretch = distances[own], sizes[filing.folder] / (sizes[filing.folder] - weight)
    along_own = (distances + to_own[:, None] - between[filing.folder]) / 2
    distances += along_own**2 * (weight * stretch / (1 - weight * stretch * to_own))[:, None]
    distances[own] *= stretch**2
    return distances * sizes.sum()


def _squared_distances(points: Matrix, centres: Matrix) -> Matrix:
    return np.maximum((points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1), 0)


def _blend(experts: list[Matrix], folder: NDArray[np.int32]) -> tuple[Matrix, Matrix, float]:
    """A softmax of the experts, seen through random misfiling: P(folder), P(folder and filing), and the rate."""
    scores = np.stack([expert - expert.mean(axis=1, keepdims=True) for expert in experts], axis=2)
    scores /= scores.std(axis=(0, 1), dtype=np.float64) + 1e-6
    folders, count = scores.shape[1:]
    filed = np.flatnonzero(folder != NONE)
    sizes = np.bincount(folder[filed], minlength=folders)
    # Strays land in any folder alike, but never make up most of one: that would condemn every small folder.
    most_strays = sizes / len(filed) * 0.6 * sizes / (sizes + 10)
    rows = filed[sample(len(filed), _FITTED_ON)]
    known, given = scores[rows].astype(np.float64), folder[rows]

    def misfiling(rate: float) -> NDArray[np.float64]:
        """The probability of being filed in the row's folder for a document that belongs in the column's."""
        strays = np.minimum(rate / (folders - 1), most_strays)
        return strays[:, None] + np.diag(np.full(folders, 1 - strays.sum()))

    def loss(parameters: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights, biases, rate = parameters[:count], parameters[count:-1], np.exp(parameters[-1])
        by_text = softmax(known @ weights + biases, axis=1)
        joint = by_text * misfiling(rate)[given]
        likelihood = joint.sum(axis=1)
        error = by_text - joint / likelihood[:, None]
        slope = (misfiling(rate * 1.0001) - misfiling(rate))[given] / 0.0001
        by_rate = -((by_text * slope).sum(axis=1) / likelihood).sum()
        gradient = np.r_[np.tensordot(error, known), error.sum(axis=0), by_rate]
        # A Gaussian prior keeps the fit sensible on a small collection.
        pull = precision * (parameters - start)
        return pull @ (parameters - start) / 2 - np.log(likelihood).sum(), gradient + pull

    start = np.r_[np.ones(count), np.zeros(folders), np.log(_USUAL_RATE)]
    precision = np.r_[np.full(count, 0.5), np.ones(folders), 1]
    # A negative weight could only be fitting the echo of a document's own folder in its neighbours.
    bounds = [(0, None)] * count + [(None, None)] * folders + [(np.log(0.001), np.log(0.4))]
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6}).x
    rate = float(np.exp(fitted[-1]))
    by_text = softmax(scores @ fitted[:count].astype(np.float32) + fitted[count:-1].astype(np.float32), axis=1)
    joint = by_text.copy()
    joint[filed] *= misfiling(rate).astype(np.float32)[folder[filed]]
    return by_text, joint, rate
