"""Lets one answer speak for a circle of rows, such as papers linked by co-authors, as far as circles prove pure.

A circle is either pure, so that all its rows belong or none does, or else its rows are independent. The chance of
purity falls by a fixed factor as a circle doubles, and the factor is learnt from circles with several answered rows.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from outsift.core.grouped.groups import Flags, Floats, Rows, ranks_within

_FACTORS = np.array([0.995, 0.98, 0.95, 0.85, 0.6, 0.3])
_FACTOR_PRIOR = np.array([0.3, 0.3, 0.2, 0.1, 0.05, 0.05])


class Pooled(NamedTuple):
    chance: Floats
    """That the row belongs."""
    gain: Floats
    """The wrong verdicts that asking about the row is expected to mend."""


def pool(circle: Rows, prior: Floats, votes: Floats, awaited: Flags) -> Pooled:
    """`prior` is each row's log-odds, and `votes` what its own answers add to them."""
    sizes = np.bincount(circle)
    shared_prior, shared_votes = np.bincount(circle, prior) / sizes, np.bincount(circle, votes).astype(float)
    for_purity = _likelihood(shared_prior, shared_votes) - np.bincount(circle, _likelihood(prior, votes))
    pure = _purity(sizes, for_purity, tested=np.bincount(circle, votes != 0) > 1)[circle]
    together, alone = expit(shared_prior + shared_votes)[circle], expit(prior + votes)

    # One row asks on behalf of the whole circle, unless an answer for it is already on its way.
    own_gain = (1 - pure) * _risk(alone)
    speaks = (ranks_within(circle, own_gain + (votes == 0)) == 0) & (np.bincount(circle, awaited) == 0)[circle]
    return Pooled(pure * together + (1 - pure) * alone, own_gain + speaks * pure * sizes[circle] * _risk(together))


def _purity(sizes: Rows, for_purity: Floats, tested: Flags) -> Floats:
    by_factor = _FACTORS[:, None] ** np.log2(sizes[tested])
    fit = np.logaddexp(np.log(by_factor) + for_purity[tested], np.log1p(-by_factor)).sum(axis=1)
    distinct, size = np.unique(sizes, return_inverse=True)
    prior = (softmax(np.log(_FACTOR_PRIOR) + fit) @ _FACTORS[:, None] ** np.log2(distinct)).clip(max=1 - 1e-9)[size]
    return expit(np.log(prior / (1 - prior)) + for_purity)


def _likelihood(prior: Floats, votes: Floats) -> Floats:
    return np.logaddexp(0, prior + votes) - np.logaddexp(0, prior)


def _risk(chance: Floats) -> Floats:
    return np.minimum(chance, 1 - chance)
