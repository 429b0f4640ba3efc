"""Rows that annotators could not place, for the admin. The card of one founds a kind, which its likes can then meet."""

from collections.abc import Iterator

import numpy as np

from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.space import NONE, Floats, Points
from outsift.core.search.stakes import crowd_doubt

_NOVEL = 0.8
"""Until a point is this likely to be of a new kind, annotators try it against the known ones."""
_CANDIDATES = 200
_CROWD = 1000
"""A decision's worth is summed over so many points, those with the most at stake."""


def founders(belief: Belief, stakes: Floats, *, last_call: bool) -> Iterator[tuple[float, int]]:
    """The wrong verdicts that a decision is expected to mend, and its point; the best first, given those before.

    Until the `last_call`, only the doubt that no known kind can settle counts: annotators can settle the rest.
    """
    known, space = belief.known, belief.space
    at_stake = np.maximum(stakes * belief.unrefutable, crowd_doubt(belief) * belief.novel * space.counts)
    at_stake *= known.kind == NONE
    refused = (
        known.asked & (known.kind == NONE) & ~known.awaited & ~known.marked & (last_call | (belief.novel > _NOVEL))
    )
    own = np.maximum(at_stake, stakes * last_call) * refused
    points, crowd = _largest(own, _CANDIDATES), _largest(at_stake, _CROWD)
    if not len(points):
        return
    alike = _alike(belief, points, crowd) * belief.novel[points, None] * (points[:, None] != crowd)
    earlier = np.array([kind.members[0] for kind in known.kinds if kind.founded], np.intp)
    left, own = at_stake[crowd] * (1 - _alike(belief, earlier, crowd).max(axis=0, initial=0)), own[points]
    between = _alike(belief, points, points)
    for _ in points:
        worth = (own + alike @ left) * (own > 0)
        best = int(worth.argmax())
        yield float(worth[best]), int(points[best])
        left, own = left * (1 - alike[best]), own * (1 - between[best]) * (points != points[best])
        alike *= 1 - between[best, :, None]


def _largest(values: Floats, count: int) -> Points:
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]]


def _alike(belief: Belief, these: Points, those: Points) -> Floats:
    """By looks, the chance that two points of no known kind are of one."""
    space = belief.space
    remoteness = space.remoteness(space.distances(these, those), space.spacing[these, None])
    return np.exp(-parameters.REACH * remoteness.clip(0)) * (space.scope[these, None] == space.scope[those])
