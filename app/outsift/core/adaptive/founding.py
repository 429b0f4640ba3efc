"""Questions that found a kind: they set a stray, which no group will have, against the others nearest to it."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Points
from outsift.core.features.neighbours import nearest
from outsift.core.step import Question

REGION = 6
"""Fewer unexplained rows than this are side by side as often by chance."""
TRIES = 3
"""The questions that may look for a kind among scattered strays: at first, and again for each that proves missing."""


def foundings(now: Situation) -> list[Question]:
    """One question for each region of unexplained points that might be a kind, or else one for scattered strays."""
    space, belief = now.space, now.belief
    unfounded = np.append([len(group.members) < 3 and not group.shown for group in now.groups], True).astype(bool)
    strays = (belief.evidence > 1) & belief.ticks.any(axis=1)
    pool = np.flatnonzero((belief.flagged | strays) & unfounded[belief.group] & unfounded[now.member] & ~now.waiting)
    if not strays[pool].any():
        return []
    inside = set(pool.tolist())
    met = np.array([point for key in now.reading.shown if inside.issuperset(key) for point in key], np.intp)
    tried = np.bincount(met, minlength=len(space))[pool] >= 3
    company = np.isin(space.neighbours[pool], pool).sum(axis=1) + 2 * (now.member[pool] >= 0)
    company = np.where(strays[pool] & ~tried, company, -1)

    # Where all that the admin approved has proved to be one kind, only a large region can be a second.
    several = sum(group.belongs and group.settled for group in now.groups) != 1
    least = max(now.sizeable, REGION) if several else max(0.03 * len(space.point), 30)
    _, region = connected_components(space.graph[pool][:, pool], directed=False)
    rows = np.bincount(region, space.counts[pool])
    questions = []
    for index in np.flatnonzero(rows >= least):
        here = region == index
        if company[here].max() >= 0 and tried[here].sum() < 1 + rows[index] / least / 2:
            questions += _around(now, int(pool[here][company[here].argmax()]), pool)

    # Without a region to point to them, only strays that have been refused for good are worth comparing.
    outcast = now.eliminated[pool]
    missed = sum(group.belongs and not group.initial for group in now.groups)
    hopeful = several and space.counts[pool[outcast]].sum() >= now.sizeable and (company[outcast] >= 0).any()
    if hopeful and not questions and len(met) / 2 < TRIES * now.settings.k * (1 + missed):
        return _around(now, int(pool[outcast][company[outcast].argmax()]), pool)
    return questions


def _around(now: Situation, target: int, pool: Points) -> list[Question]:
    vectors = now.space.vectors
    close = pool[nearest(vectors[pool], vectors[[target]], 3 * now.settings.k).indices[0]]
    options = [point for point in close.tolist() if now.fresh(target, point)][: now.settings.k]
    return [Question(target, tuple(options))] if options else []
