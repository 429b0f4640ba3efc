"""What is at stake in each point: the wrong verdicts that knowing its kind is expected to mend."""

import numpy as np
from scipy.special import expit

from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.space import NONE, Floats, Mask


def unfinished(belief: Belief) -> Mask:
    """The points that have been refused, but not enough to say which way they go, or to outweigh their looks."""
    said = belief.voted + belief.known.word
    settled = (said <= -1) | ((said >= parameters.TEACHING) & belief.flagged)
    return belief.known.asked & (belief.known.kind == NONE) & ~settled


def untested(belief: Belief) -> Mask:
    """A card may be mixed, so annotators see each row of one that the admin rejected, or that nothing has matched."""
    known = belief.known
    unmatched = [
        len(kind.members) > 1 and known.asked[kind.members].any() and not known.matched[kind.members].any()
        for kind in known.kinds
    ]
    rejected = belief.flagged & (known.word == parameters.CARD) & ~known.asked
    return rejected | np.array([*unmatched, False])[known.kind]


def crowd_doubt(belief: Belief) -> Floats:
    """Flagged points may all be wrong together, as a kind that nobody has met. The admin's decisions tell how often."""
    known = belief.known
    said = [belongs for card, belongs in known.decisions.items() if not known.cards[card].presumed]
    approved = max(sum(said) - parameters.HASTE * len(said), 0)
    return belief.flagged * (approved + 2 * parameters.CROWD) / (len(said) + 2)


def stakes_of(belief: Belief, free: Mask) -> Floats:
    known, counts = belief.known, belief.space.counts
    # An unfinished point would also teach, so its stake lies between its doubt and what the votes alone hold against
    # its verdict.
    teaching = np.sqrt(belief.doubt * expit(np.where(belief.flagged, -1, 1) * (belief.voted + known.word)))
    # Votes that are still to come will remove slight doubts by themselves.
    stakes = np.maximum(belief.doubt * counts * np.where(known.awaited, belief.doubt, 1), unfinished(belief) * teaching)
    stakes[untested(belief)] = expit(-parameters.CARD)
    if belief.scan:  # There a finding is only of use once people have confirmed it.
        return np.where(belief.checked, stakes, belief.chance * counts)
    free = free & known.carried.unusual if known.carried else free
    _add_regions(stakes, belief, free)
    _add_untried(stakes, belief, free)
    _add_tails(stakes, belief, free)
    return stakes


def _add_regions(stakes: Floats, belief: Belief, free: Mask) -> None:
    """The densest point of a region that nobody has seen speaks for the rest; wholly, if list items link them."""
    known, space, regions = belief.known, belief.space, belief.space.regions
    fresh = np.flatnonzero((np.bincount(regions, known.asked | ~free)[regions] == 0) & (known.kind == NONE))
    fresh = fresh[np.argsort(space.spacing[fresh], kind="stable")]
    densest = fresh[np.unique(regions[fresh], return_index=True)[1]]
    others = np.bincount(regions, space.counts)[regions[densest]] - space.counts[densest]
    rows = space.counts[densest] + others * (parameters.COHESION if space.components is None else 1)
    # Each new kind that the admin approves makes a foreign one less likely.
    approved = sum(kind.founded and kind.belongs and kind.decided for kind in known.kinds)
    stakes[densest] = (
        belief.doubt[densest] + parameters.UNEXPLORED * belief.novel[densest] / (1 + approved / 5)
    ) * rows


def _add_untried(stakes: Floats, belief: Belief, free: Mask) -> None:
    """A card that nothing has matched may not be of the kind of the rows listed under it. The densest one tells."""
    known = belief.known
    untried = np.array([*(not known.matched[kind.members].any() for kind in known.kinds), False])
    untried[belief.kind[known.marked]] = False
    fresh = np.flatnonzero(untried[belief.kind] & ~known.asked & free & (known.kind == NONE))
    fresh = fresh[np.argsort(belief.space.spacing[fresh], kind="stable")]
    kinds, first = np.unique(belief.kind[fresh], return_index=True)
    stakes[fresh[first]] += parameters.UNEXPLORED * belief.sizes[kinds]


def _add_tails(stakes: Floats, belief: Belief, free: Mask) -> None:
    """A column's most extreme point speaks for all those beyond the known inliers, such as every trip of 0 miles."""
    known, space = belief.known, belief.space
    inliers = space.numeric[known.seen[~belief.flagged[known.seen]]]
    fresh = np.flatnonzero(~known.asked & ~belief.flagged & free)
    if inliers.size and len(fresh):
        chance = 5 * parameters.UNEXPLORED / inliers.shape[1]
        for column, low, high in zip(space.numeric.T, inliers.min(axis=0), inliers.max(axis=0), strict=True):
            values = column[fresh]
            for beyond in (values - high, low - values):
                stakes[fresh[beyond.argmax()]] += chance * space.counts[fresh[beyond > 0]].sum()
