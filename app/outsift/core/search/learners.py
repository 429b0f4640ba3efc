"""Stock learners. A point that was taught is scored as if it had not been, so that its votes can test the score."""

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from outsift.core.features.projection import Matrix
from outsift.core.search import parameters
from outsift.core.search.space import Floats, Mask, Points

_FOLDS = 5


def forest(columns: Matrix, taught: Points, outlier: Mask, seed: int) -> Floats:
    """For every point, the share of extremely randomised trees that call it an outlier (Geurts et al. 2006)."""
    votes = np.zeros(len(columns), np.float32)
    if len(set(outlier.tolist())) < 2:
        return votes
    rounds = max(1, parameters.TREES // _FOLDS)
    state = np.random.RandomState(seed % 2**32)
    with config_context(skip_parameter_validation=True):
        for fold in (state.permutation(len(taught)) % _FOLDS for _ in range(rounds)):
            for left_out in fold == np.arange(_FOLDS)[:, None]:
                tree = ExtraTreeRegressor(max_features=0.5, random_state=state)
                tree.fit(columns[taught[~left_out]], outlier[~left_out].astype(float), check_input=False)
                vote = tree.predict(columns, check_input=False)
                vote[taught] *= _FOLDS * left_out
                votes += vote
    return votes / (rounds * _FOLDS)


def rarest_shared(terms: csr_array, taught: Mask) -> Floats:
    """For every point, the rarity of the rarest term that it shares with another point among the taught."""
    own = np.repeat(taught, np.diff(terms.indptr))
    shared = np.bincount(terms.indices[own], minlength=terms.shape[1])[terms.indices] > own
    return csr_array((terms.data * shared, terms.indices, terms.indptr), terms.shape).max(axis=1).toarray()


class KernelRidge:
    """Several targets at once, with leave-one-out scores in closed form (Rifkin and Lippert 2007).

    There is no intercept, so a point unlike all that were taught scores near 0 on every target.
    """

    def __init__(self, distances: Matrix, diameter: float) -> None:
        self._scale = np.float32(-2 / diameter**2)
        kernel = self._kernel(distances)
        np.fill_diagonal(kernel, 1 + parameters.RIDGE)
        self._inverse = inv(kernel, assume_a="pos", overwrite_a=True, check_finite=False)

    def fit(self, targets: Matrix) -> None:
        self._duals = self._inverse @ targets
        self.left_out = targets - self._duals / self._inverse.diagonal()[:, None]

    def predict(self, distances: Matrix) -> Matrix:
        return self._kernel(distances) @ self._duals

    def _kernel(self, distances: Matrix) -> Matrix:
        kernel = np.square(distances)
        kernel *= self._scale
        return np.exp(np.maximum(kernel, -30, out=kernel), out=kernel)
