"""Gradient-boosted oblivious trees (as in CatBoost; Prokhorenkova et al. 2018), for rules such as "a fare of 0".

They are written out because importing scikit-learn alone takes longer than `outsift check` may take to start.
"""

import numpy as np
from numpy.typing import NDArray

from outsift.core.lessons.encoding import Matrix

FOLDS = 4
ROUNDS = 20
DEPTH = 3
RATE = 0.6
DAMPING = 1.0
_CUTS = 31
_MOST_COLUMNS = 24
"""A round chooses among so many of the columns."""


class Trees:
    """One ensemble for each fold, so that every taught row also has a score from trees that never saw it."""

    def __init__(self, columns: Matrix, outlier: NDArray[np.bool_]) -> None:
        self._trees: list[tuple[list[int], Matrix, Matrix]] = []
        self.left_out = np.zeros(len(columns), np.float32)
        varied = np.flatnonzero(np.ptp(columns, axis=0) > 0)
        if not len(varied) or outlier.all() or not outlier.any():
            return
        cuts = np.array([_cuts(column, outlier) for column in columns.T])
        bins = np.array([np.searchsorted(at, column) for at, column in zip(cuts, columns.T, strict=True)])
        fold = np.argsort(np.argsort(outlier, kind="stable")) % FOLDS
        start = np.log(outlier.mean() / (1 - outlier.mean()))
        rng = np.random.default_rng(0)
        for held in fold == np.arange(FOLDS)[:, None]:
            odds = np.zeros(len(columns))
            for _ in range(ROUNDS):
                chance = 1 / (1 + np.exp(-start - odds))
                slope, curvature = (outlier - chance) * ~held, chance * (1 - chance) * ~held
                # Rows that are long settled would change no split.
                live = np.flatnonzero(abs(slope) > 0.003)
                tried = rng.permutation(varied)[:_MOST_COLUMNS]
                splits = _splits(bins[tried][:, live], slope[live], curvature[live])
                chosen = [int(tried[column]) for column, _ in splits]
                limits = cuts[chosen, [cut for _, cut in splits]]
                leaf = _leaves(columns.T, chosen, limits)
                sums, bends = (np.bincount(leaf, part, 2**DEPTH) for part in (slope, curvature))
                steps = (RATE * sums / (bends + DAMPING)).clip(-2, 2).astype(np.float32)
                odds += steps[leaf]
                self._trees.append((chosen, limits, steps))
            self.left_out[held] = odds[held]

    def __call__(self, columns: Matrix) -> Matrix:
        """What the rows' values add to the log-odds of being an outlier."""
        by_column, total = np.ascontiguousarray(columns.T), np.zeros(len(columns), np.float32)
        for chosen, limits, steps in self._trees:
            total += steps[_leaves(by_column, chosen, limits)]
        total /= FOLDS
        return total


def _cuts(column: Matrix, outlier: NDArray[np.bool_]) -> Matrix:
    """Midway between neighbouring values: half at quantiles of the outliers, and half at those of the inliers."""
    distinct, shares = np.unique(column), np.linspace(0, 1, _CUTS // 2 + 1)
    at = np.concatenate([np.quantile(column[side], shares, method="nearest") for side in (outlier, ~outlier)])
    place = np.searchsorted(distinct, at)
    middles = np.r_[distinct[0], (distinct[1:] + distinct[:-1]) / 2, distinct[-1]]
    return np.sort(middles[place + np.tile(shares >= 0.5, 2)])


def _splits(
    bins: NDArray[np.intp], slope: NDArray[np.float64], curvature: NDArray[np.float64]
) -> list[tuple[int, int]]:
    """For each level, the column and the cut that lower the loss most."""
    width, leaf, splits = _CUTS + 2, np.zeros(len(slope), np.intp), []
    cells = bins + width * np.arange(len(bins))[:, None]
    parts = np.tile(slope, len(bins)), np.tile(curvature, len(bins))
    for level in range(DEPTH):
        keys, shape = (cells + leaf * width * len(bins)).ravel(), (2**level, len(bins), width)
        sums, bends = (np.bincount(keys, part, np.prod(shape)).reshape(shape).cumsum(axis=2) for part in parts)
        gain = sums**2 / (bends + DAMPING) + (sums[..., -1:] - sums) ** 2 / (bends[..., -1:] - bends + DAMPING)
        column, cut = divmod(int(gain.sum(axis=0)[:, :-1].argmax()), width - 1)
        splits.append((column, cut))
        leaf = 2 * leaf + (bins[column] > cut)
    return splits


def _leaves(by_column: Matrix, chosen: list[int], limits: Matrix) -> NDArray[np.intp]:
    return 2 ** np.arange(DEPTH)[::-1] @ (by_column[chosen] > limits[:, None])
