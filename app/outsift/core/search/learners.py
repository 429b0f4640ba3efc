"""Stock learners. A point that was taught is scored as if it had not been, so that its votes can test the score."""

from itertools import cycle, islice

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import strtri
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from outsift.core.features.projection import Matrix
from outsift.core.search import parameters
from outsift.core.search.space import Floats, Mask, Points

_FOLDS = 5


def forest(columns: Matrix, taught: Points, outlier: Mask, seed: int) -> Floats:
    """For every point, the share of trees that call it an outlier.

    Half of them split at random, which gives smooth boundaries (Geurts et al. 2006), and half where it is best, which
    finds a sharp rule such as a distance of 0.
    """
    votes = np.zeros(len(columns), np.float32)
    if len(set(outlier.tolist())) < 2:
        return votes
    rounds = max(1, parameters.TREES // _FOLDS)
    state = np.random.RandomState(seed % 2**32)
    with config_context(skip_parameter_validation=True):
        for splitter in islice(cycle(("random", "best")), rounds):
            fold = state.permutation(len(taught)) % _FOLDS
            for left_out in fold == np.arange(_FOLDS)[:, None]:
                tree = DecisionTreeRegressor(splitter=splitter, max_features=0.5, random_state=state)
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

    def __init__(self, distances: Matrix, diameter: float, when: Points) -> None:
        """`when` orders the points in time."""
        self._scale, order = np.float32(-2 / diameter**2), np.argsort(when)
        kernel = self._kernel(distances[np.ix_(order, order)])
        np.fill_diagonal(kernel, 1 + parameters.RIDGE)
        root = strtri(cholesky(kernel, lower=True, overwrite_a=True, check_finite=False), lower=1)[0]
        back = np.argsort(order)
        self._root = root[np.ix_(back, back)]

    def fit(self, targets: Matrix) -> None:
        surprises = self._root @ targets
        self._duals = self._root.T @ surprises
        self.left_out = targets - self._duals / np.square(self._root).sum(axis=0)[:, None]
        self.in_order = targets - surprises / self._root.diagonal()[:, None]
        """As scored by the points before it."""

    def predict(self, distances: Matrix) -> Matrix:
        return self._kernel(distances) @ self._duals

    def _kernel(self, distances: Matrix) -> Matrix:
        kernel = np.square(distances)
        kernel *= self._scale
        return np.exp(np.maximum(kernel, -30, out=kernel), out=kernel)
