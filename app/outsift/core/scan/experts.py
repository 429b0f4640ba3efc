"""Ways to score a document for each folder from the other documents only, so that it cannot vouch for itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from outsift.core.features.projection import Matrix
from outsift.core.scan.similarity import Nearest

_VOTE_SHARPNESS = 12
_WORD_PRIOR = 0.15
_SHRINKAGE = 0.5


class Filing(NamedTuple):
    """Each document's folder, and how much it counts as an example of that folder."""

    folder: NDArray[np.integer]
    weight: Matrix
    folders: int

    def matrix(self) -> Matrix:
        members = np.zeros((len(self.folder), self.folders), np.float32)
        members[np.arange(len(self.folder)), self.folder] = self.weight
        return members


def vote_weights(nearest: Nearest) -> csr_array:
    """Documents by documents: each row sums to 1 over its neighbours, the nearest weighing most."""
    n, k = nearest.indices.shape
    weights = softmax(_VOTE_SHARPNESS * nearest.similarity, axis=1)
    return csr_array((weights.ravel(), nearest.indices.ravel(), k * np.arange(n + 1)), (n, n))


def word_evidence(wording: csr_array, filing: Filing) -> Matrix:
    """Naive Bayes' log-likelihood of each folder, with the document left out, tempered by its length."""
    occurs = csr_array((np.ones_like(wording.data), wording.indices, wording.indptr), wording.shape)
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


def centre_scores(vectors: Matrix, filing: Filing) -> Matrix:
    """Linear discriminant analysis, with a root that tempers its sureness about far folders."""
    distances = mahalanobis(vectors, filing)
    return -np.sqrt(1 + (distances - distances.min(axis=1, keepdims=True)) / 2)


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


def ridge_scores(vectors: Matrix, filing: Filing) -> Matrix:
    """Ridge regression of membership on the vectors, with the document left out through its leverage."""
    members = filing.matrix()
    shares = members.mean(axis=0)
    members -= shares
    solved = vectors @ np.linalg.inv(vectors.T @ vectors + np.eye(vectors.shape[1], dtype=np.float32))
    leverage = np.einsum("dv,dv->d", solved, vectors)[:, None]
    return shares + (solved @ (vectors.T @ members) - leverage * members) / (1 - leverage)
