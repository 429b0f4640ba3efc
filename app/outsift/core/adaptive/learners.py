"""Learners that score every point from the labelled ones.

A labelled point is scored as if it were not labelled, so its score can be held against what people said of it.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import inv
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, logsumexp
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier

from outsift.core.adaptive.space import Floats, Mask, Points
from outsift.core.features.projection import Matrix

TREES = 40
RIDGE = 0.3
MAX_LABELS = 1500


class Signal(NamedTuple):
    """A score for every point, and a normal prior on its weight in a blend."""

    values: Floats
    usual: float
    spread: float


def forest(numeric: Matrix, labelled: Points, labels: Points, classes: int, rng: np.random.Generator) -> Floats:
    """Points × classes: the votes of extremely randomised trees (Geurts et al. 2006), out of bag for the labelled."""
    votes = np.zeros(len(numeric) * classes, np.float32)
    offsets = np.arange(len(numeric)) * classes
    # Each tree leaves out a fifth of the labelled points, and each of them is left out equally often.
    folds = np.hstack([rng.permutation(len(labelled))[:, None] % 5 == np.arange(5) for _ in range(TREES // 5)])
    state = np.random.RandomState(rng.integers(2**32))
    with config_context(skip_parameter_validation=True):
        for left_out in folds.T[~folds.all(axis=0)]:
            bag = labelled[~left_out]
            tree = ExtraTreeClassifier(max_features=0.5, random_state=state)
            tree.fit(numeric[bag], labels[~left_out], check_input=False)
            choice = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)][tree.apply(numeric, check_input=False)]
            weight = np.ones(len(numeric), np.float32)
            weight[labelled] = 5 * left_out
            votes[offsets + choice] += weight
    return votes.reshape(-1, classes) / TREES


def ridge(sparse: csr_array, labelled: Points, labels: Points, classes: int) -> Floats:
    """Points × classes: ridge regression on each class, left-one-out for the labelled (Rifkin and Lippert 2007).

    There is no intercept, so a point unlike all labelled ones scores near 0 for every class.
    """
    known = sparse[labelled]
    common = np.bincount(known.indices, minlength=known.shape[1]) > len(labelled) / 10
    dense, rare = known[:, common].toarray(), known[:, ~common]
    kernel = dense @ dense.T + (rare @ rare.T).toarray()
    kernel[np.diag_indices_from(kernel)] += RIDGE * max(kernel.diagonal().mean(), 0.1)
    inverse = inv(kernel, assume_a="pos", overwrite_a=True, check_finite=False)
    wanted = np.eye(classes, dtype=np.float32)[labels]
    duals = inverse @ wanted
    scores = sparse @ (known.T @ duals)
    scores[labelled] = wanted - duals / inverse.diagonal()[:, None]
    return scores


def rarest_shared(terms: csr_array, labelled: Mask) -> Floats:
    """For each point, the rarity of the rarest term that it shares with another point among the labelled."""
    own = np.repeat(labelled, np.diff(terms.indptr))
    shared = np.bincount(terms.indices[own], minlength=terms.shape[1])[terms.indices] > own
    return csr_array((terms.data * shared, terms.indices, terms.indptr), terms.shape).max(axis=1).toarray()


def thinned(points: Points, labels: Points, rng: np.random.Generator) -> Points:
    """At most MAX_LABELS of the points, at the expense of the commonest labels."""
    dispensable = rng.random(len(points)) * np.bincount(labels)[labels]
    return points[np.sort(np.argsort(dispensable)[:MAX_LABELS])]


def blend(signals: Sequence[Signal], tested: Points, log_likelihood: Floats) -> Floats:
    """Points × classes: the weighted sum of the signals whose softmax best explains the votes on the tested points.

    `log_likelihood` is tested × classes: that of the votes on a point, were it of that class. So a point whose votes
    are split or incomplete counts for just what they are worth.
    """
    values = np.stack([signal.values[tested] for signal in signals], axis=2).astype(float)
    usual, spread = np.array([(signal.usual, signal.spread) for signal in signals]).T

    def loss(weights: Floats) -> tuple[float, Floats]:
        before = log_softmax(values @ weights, axis=1)
        evidence = logsumexp(before + log_likelihood, axis=1, keepdims=True)
        error = np.exp(before) - np.exp(before + log_likelihood - evidence)
        away = (weights - usual) / spread
        return away @ away / 2 - evidence.sum(), np.tensordot(error, values, 2) + away / spread

    weights = minimize(loss, usual, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x if len(tested) else usual
    return reduce(np.add, (signal.values * weight for signal, weight in zip(signals, weights.tolist(), strict=True)))
