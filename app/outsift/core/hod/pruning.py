"""Pruning: candidates decided by their likelihood alone (section 5.3), and the audit that checks it."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from outsift.core.features.projection import Matrix
from outsift.core.step import Verdict

FIRST_BATCH = 40
GROWTH = 3
TOLERATED = 0.05
"""An audit ends once annotators overturn no more than this share of the later half of its rows."""


def prune(likelihood: Matrix, tau: float) -> NDArray[np.int8]:
    """Each candidate's verdict by the paper's two rules, or UNDECIDED."""
    rules = [likelihood > tau, likelihood < 1 - tau]
    return np.select(rules, [Verdict.INLIER, Verdict.OUTLIER], Verdict.UNDECIDED).astype(np.int8)


def audit(
    pruned: NDArray[np.int8], likelihood: Matrix, suspicion: Matrix, answered: NDArray[np.int8]
) -> NDArray[np.bool_]:
    """Which pruned candidates annotators are to check, given the verdicts that their answers give so far.

    Each of the two rules is audited in growing batches, starting where the likelihood and the detectors doubt it most.
    """
    checked = np.zeros(len(pruned), bool)
    inlier_like_first = np.argsort(rankdata(suspicion) - rankdata(likelihood), kind="stable")
    for verdict, order in ((Verdict.INLIER, inlier_like_first[::-1]), (Verdict.OUTLIER, inlier_like_first)):
        queue = order[pruned[order] == verdict]
        depth = FIRST_BATCH
        while depth < len(queue) and _keeps_overturning(answered[queue[:depth]], verdict):
            depth *= GROWTH
        checked[queue[:depth]] = True
    return checked


def _keeps_overturning(answered: NDArray[np.int8], verdict: Verdict) -> bool:
    return (answered != Verdict.UNDECIDED).all() and (answered[len(answered) // 2 :] != verdict).mean() > TOLERATED
