"""From a scan's probabilities to its findings, and how people's verdicts change those probabilities.

NumPy only, since the web process runs this after each decision.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outsift.core.scan.result import NONE, DocumentType

M_THRESHOLD = 0.3
O_THRESHOLD = 0.23
"""Type O is the rarer and the harder to be sure of, so it takes less probability."""
UNLABELLED = -1

# The prior of the correction: an offset, a change of slope among suspects, and the weight of neighbours' labels.
_MEAN = np.array([0, 0, 1.0])
_SPREAD = np.array([0.5, 0.3, 0.5])
_GROUP_SPREAD = 0.5
_SUREST = 3.0

Floats = NDArray[np.float64]
Numbers = NDArray[np.integer]


class Belief(NamedTuple):
    """For each document, the probability that it belongs in another folder, and that it fits no folder."""

    m: Floats
    o: Floats


class Labels(NamedTuple):
    """What people said of each document."""

    type: Numbers
    """A `DocumentType`, or `UNLABELLED`."""
    folder: Numbers
    """Where it belongs, or `NONE`."""


class Posterior(NamedTuple):
    """Where each document belongs. A row of `probability` and its `no_folder` sum to 1."""

    folders: Numbers
    """The document's own folder and a few likeliest others, padded with `NONE`."""
    probability: Floats
    no_folder: Floats


def types_of(belief: Belief, threshold: float | None = None) -> NDArray[np.int8]:
    """A document that passes both thresholds takes the likelier type."""
    is_m, is_o = belief.m > (threshold or M_THRESHOLD), belief.o > (threshold or O_THRESHOLD)
    is_m &= ~is_o | (belief.m >= belief.o)
    return np.select([is_m, is_o], [DocumentType.M, DocumentType.O], DocumentType.NONE).astype(np.int8)


def confidence_in(types: Numbers, belief: Belief) -> Floats:
    neither = (1 - belief.m - belief.o).clip(0)
    return np.select([types == DocumentType.M, types == DocumentType.O], [belief.m, belief.o], neither)


def learn(prior: Belief, labels: Labels, folder: Numbers, suggested: Numbers, nearest: Numbers) -> Belief:
    """The scan's probabilities, corrected by two Bayesian logistic regressions on the labelled documents.

    Labels teach how often the scan is right here, where it is right, and what their neighbours are. A labelled
    document's own result is what the model would say of one like it, and not its label.
    """
    labelled, is_m, is_o = labels.type != UNLABELLED, labels.type == DocumentType.M, labels.type == DocumentType.O
    if not labelled.any():
        return prior
    document, neighbour = _links(nearest, labelled)

    def surprise(of: Numbers) -> Floats:
        """How much more each neighbour belongs in a folder than the scan expected."""
        stays, moves = 1 - prior.m[neighbour] - prior.o[neighbour], prior.m[neighbour]
        expected = (folder[neighbour] == of) * stays + (suggested[neighbour] == of) * moves
        return (labels.folder[neighbour] == of) - expected

    def summed(values: Floats) -> Floats:
        return np.arcsinh(np.bincount(document, values, len(folder)))

    o = _corrected(prior.o, is_o, labelled, folder + 1, summed(is_o[neighbour] - prior.o[neighbour]))
    leak = (folder + 1) * (int(suggested.max()) + 2) + suggested + 1
    towards = summed(surprise(suggested[document]) - surprise(folder[document]))
    m_if_it_fits = _corrected(prior.m / (1 - prior.o).clip(1e-12), is_m, labelled & ~is_o, leak, towards)
    return Belief((1 - o) * m_if_it_fits, o)


def posterior(belief: Belief, labels: Labels, folder: Numbers, top: Numbers, scores: NDArray[np.floating]) -> Posterior:
    """Shares the probability of Type M among a document's `top` folders by their scores. A label is certain."""
    others = np.where((top != NONE) & (top != folder[:, None]), scores + 1e-9, 0).astype(np.float64)
    elsewhere = np.where(folder == NONE, 1 - belief.o, belief.m) * others.any(axis=1)
    others *= (elsewhere / others.sum(axis=1).clip(1e-300))[:, None]
    own = np.where(folder == NONE, 0, 1 - belief.o - elsewhere).clip(0)
    folders, probability = np.column_stack([folder, np.where(others > 0, top, NONE)]), np.column_stack([own, others])
    labelled = labels.type != UNLABELLED
    folders[labelled], probability[labelled] = NONE, 0
    placed = labelled & (labels.type != DocumentType.O) & (labels.folder != NONE)
    folders[placed, 0], probability[placed, 0] = labels.folder[placed], 1
    return Posterior(folders, probability, (1 - probability.sum(axis=1)).clip(0))


def _links(nearest: Numbers, labelled: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
    """Pairs of a document and a labelled one, where either is among the other's nearest."""
    found = nearest != NONE
    seekers, columns = np.nonzero(found & labelled[nearest])
    sought, places = np.nonzero(found & labelled[:, None])
    return np.r_[seekers, nearest[sought, places]], np.r_[nearest[seekers, columns], sought]


def _corrected(
    prior: Floats, outcome: NDArray[np.bool_], labelled: NDArray[np.bool_], group: Numbers, around: Floats
) -> Floats:
    """Adds the likeliest correction to the log-odds, with an offset for each group. What was impossible stays so."""
    clipped = prior.clip(1e-12, 1 - 1e-9)
    odds = np.log(clipped / (1 - clipped))
    features = np.column_stack([np.ones(len(odds)), (odds + 2).clip(0, 5), around])
    rows = np.flatnonzero(labelled & (prior > 0))
    # The scan is sometimes wrong where it is surest, which must not overturn all that it says elsewhere.
    expected = odds[rows].clip(max=_SUREST)
    groups, member = np.unique(group[rows], return_inverse=True)
    x, weights, offsets = features[rows], _MEAN.copy(), np.zeros(len(groups))
    # Newton's method, with the curvature at its bound of 1/4, which cannot overshoot (Böhning and Lindsay, 1988).
    of_groups = np.bincount(member, minlength=len(groups)) / 4 + _GROUP_SPREAD**-2
    between = np.stack([np.bincount(member, column, len(groups)) for column in x.T]) / 4
    inverse = np.linalg.inv(x.T @ x / 4 + np.diag(_SPREAD**-2) - between / of_groups @ between.T)
    for _ in range(30):
        error = outcome[rows] - _expit(expected + x @ weights + offsets[member])
        pull = np.bincount(member, error, len(groups)) - offsets / _GROUP_SPREAD**2
        step = inverse @ (x.T @ error - (weights - _MEAN) / _SPREAD**2 - between @ (pull / of_groups))
        weights += step
        offsets += (pull - step @ between) / of_groups
    by_group = np.zeros(int(group.max()) + 1)
    by_group[groups] = offsets
    return _expit(odds + features @ weights + by_group[group]) * (prior > 0)


def _expit(odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -odds))
