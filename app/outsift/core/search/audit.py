"""A random sample of the rows that are neither flagged nor confirmed, and the bound that it gives on missed outliers.

Were M outliers missed now, a draw from N rows would have met one with a chance of (M + those found since) / N. The
bound is the largest M under which so few hits are not surprising. The model has no part in it.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import bdtr, xlogy

from outsift.core.search.space import Floats, Points

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Audit:
    population: Points
    """For each draw, how many rows it was drawn from."""
    found_since: Floats
    """For each draw, how many outliers have been found since, its own row included."""
    hits: int
    """The draws that people did not confirm as inliers."""
    unconfirmed: int
    """The rows that are now neither flagged nor confirmed."""

    @cached_property
    def at_most(self) -> int:
        return bisect_left(range(1, self.unconfirmed + 1), True, key=self._rules_out)

    def estimate(self, expected: float) -> int:
        """The posterior mean, from a heavy-tailed prior around the number that the model expects."""
        grid = np.linspace(0, self.at_most, 200)
        chance = np.array([self._chance(missed) for missed in grid]).clip(1e-12, 1 - 1e-12)
        likelihood = xlogy(self.hits, chance) + xlogy(len(self.population) - self.hits, 1 - chance)
        log_weight = likelihood - 2 * np.log1p(grid / (expected + 0.1))
        return round(np.average(grid, weights=np.exp(log_weight - log_weight.max())))

    def needed(self, bound: float) -> int:
        """How many more draws would bring `at_most` down to this, were they all inliers."""

        def enough(more: int) -> bool:
            population = np.r_[self.population, self.unconfirmed - np.arange(more)]
            then = replace(self, population=population, found_since=np.pad(self.found_since, (0, more)))
            return self.unconfirmed - more <= bound or then._rules_out(int(bound) + 1)

        return bisect_left(range(self.unconfirmed), True, key=enough)

    def _chance(self, missed: float) -> float:
        return float(np.minimum((missed + self.found_since) / self.population, 1).sum() / max(len(self.population), 1))

    def _rules_out(self, missed: int) -> bool:
        """The binomial's tail at the mean chance is no thinner than that of the unequal draws (Hoeffding 1956)."""
        return bool(bdtr(self.hits, len(self.population), self._chance(missed)) <= 1 - CONFIDENCE)
