"""The clustering probability: how likely two rows are of one kind, learnt from 50 pairs (sections 5.1 and 6.1)."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from outsift.core.features.distances import distances_of
from outsift.core.features.neighbours import nearest
from outsift.core.features.projection import Matrix, Rows
from outsift.core.features.vectors import Features
from outsift.core.hod.candidates import Population
from outsift.core.voting import Pair

TARGETS = 10
EXTRA_TARGETS = 5
OPTIONS = 5
POOL = 5_000
"""A target's options are chosen among this many of its peers."""
FEWEST_OF_A_CLASS = 2
"""One odd answer among 50 is as likely to be a slip."""
PENALTY = 5.0
"""Fifty pairs support only weights that are held well back."""


class Model:
    """Equation 1. `theta` holds the intercept and then a weight for each distance."""

    def __init__(self, features: Features, theta: Sequence[float]) -> None:
        self._intercept, *weights = theta
        self._terms = [term for term in zip(weights, distances_of(features.blocks), strict=True) if term[0]]

    def probability(self, a: Rows, b: Rows) -> Matrix:
        return expit(self.log_odds(a, b))

    def log_odds(self, a: Rows, b: Rows) -> Matrix:
        total = np.full((len(a), len(b)), self._intercept, np.float32)
        for weight, distance in self._terms:
            total += weight * distance(a, b)
        return total


def first_pairs(features: Features, population: Population, rng: np.random.Generator) -> list[Pair]:
    """Targets, half of them flagged, each with options from near to far."""
    rows = rng.permutation(population.sociable())
    flagged = rows[population.flagged[rows]][: TARGETS // 2]
    targets = [*flagged, *rows[~population.flagged[rows]][: TARGETS - len(flagged)]]
    pairs = []
    for target in targets:
        peers = _nearest_first(features, population, target, rng)
        # Steps in the logarithm of the rank suit a table of two kinds and one of two hundred alike.
        # The root spares questions on the very nearest rows, which nearly always match.
        steps = (np.arange(OPTIONS) + rng.random(OPTIONS)) / OPTIONS
        pairs += [(target, option) for option in peers[((len(peers) + 1) ** np.sqrt(steps)).astype(int) - 1]]
    return pairs


def extra_pairs(features: Features, population: Population, farther: bool, rng: np.random.Generator) -> list[Pair]:
    """The pairs likeliest to get the answer that is missing: suspects with far rows, or calm rows with near ones."""
    rows = population.sociable()
    direction = -1 if farther else 1
    targets = rows[np.argsort(population.suspicion[rows], kind="stable")][::direction][:EXTRA_TARGETS]
    return [
        (target, option)
        for target in targets
        for option in _nearest_first(features, population, target, rng)[::direction][:OPTIONS]
    ]


def has_both_classes(labels: Mapping[Pair, bool]) -> bool:
    return FEWEST_OF_A_CLASS <= sum(labels.values()) <= len(labels) - FEWEST_OF_A_CLASS


def fit(features: Features, labels: Mapping[Pair, bool]) -> list[float]:
    """Theta by logistic regression, or from the unweighted distance when the answers cannot support one."""
    distances = list(distances_of(features.blocks))
    if not labels:
        return [0.0] * (1 + len(distances))
    a, b = np.array(list(labels)).T
    x = np.column_stack([distance(a, b).diagonal() for distance in distances]).astype(float)
    same = np.array(list(labels.values()))
    spread = np.where(x.std(axis=0) > 1e-6, x.std(axis=0), np.inf)
    scaled = x / spread
    intercept, weights = (has_both_classes(labels) and _regression(scaled, same)) or _unweighted(scaled, same)
    return [float(intercept), *(weights / spread).tolist()]


def _regression(x: NDArray[np.float64], same: NDArray[np.bool_]) -> tuple[float, NDArray[np.float64]] | None:
    """With so few pairs, some column will seem to make rows alike by differing. Such columns are dropped."""
    weights = np.zeros(x.shape[1])
    kept = np.arange(x.shape[1])
    while len(kept):
        model = LogisticRegression(alpha=PENALTY, max_iter=1000).fit(x[:, kept], same)
        if (model.coef_[0] < 0).all():
            weights[kept] = model.coef_[0]
            return model.intercept_[0], weights
        kept = kept[model.coef_[0] < 0]
    return None


def _unweighted(x: NDArray[np.float64], same: NDArray[np.bool_]) -> tuple[float, NDArray[np.float64]]:
    """All columns count alike, and the odds are even at the distance that as many pairs lie within as were ticked."""
    total = x.sum(axis=1)
    slope = 2 / (total.std() or 1.0)
    return slope * np.quantile(total, same.mean()), np.full(x.shape[1], -slope)


def _nearest_first(features: Features, population: Population, target: int, rng: np.random.Generator) -> Rows:
    peers = population.peers(target, POOL, rng)
    return peers[nearest(features.vectors[peers], features.vectors[[target]], len(peers)).indices[0]]
