"""What to believe of each point: a prior from its looks, updated by what people have said."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from outsift.core.adaptive.groups import Group, Shown, explained, membership
from outsift.core.adaptive.resemblance import resemblance
from outsift.core.adaptive.space import Floats, Mask, Points, Space
from outsift.core.adaptive.suspicion import CLEARING, suspicion
from outsift.core.voting import Pair

CERTAIN = 25.0
SURE = 3.4
"""Evidence of this weight is more than one annotator's word, or one unlucky guess at a point's group."""
EXAMPLE = 2.5
"""The weight of the admin's decision on one example of a kind, which may be the odd one of the three."""
KNOWN_OUTLIERS = 0.8
"""The chance that an outlier is of the group that it looks like, and not of an unknown kind."""
HUNCH = 0.5
"""The most that unfinished refusals weigh when the learners are blended."""
BEYOND_H = 0.1
"""What is left of the other groups' chances once h groups that belong have refused a point."""


@dataclass(frozen=True)
class Belief:
    outlier: Floats
    """The probability that each point is an outlier."""
    evidence: Floats
    """What people's word adds to the log-odds of that."""
    share: Floats
    """Points × groups: the probability of a group, given that the point is on its side, inlier or outlier."""
    ticks: Floats
    """Points × groups: the weight of the votes on a point against the group's members."""
    refusals: Points
    """How many groups that belong have refused each point."""
    group: Points
    """The likeliest group on the side of the point's verdict, or -1."""
    remoteness: Floats
    """The length of the path to the nearest other labelled point."""
    deferred: Mask
    """The points that look like a kind which awaits the admin, whose word will settle them for nothing."""

    @property
    def flagged(self) -> Mask:
        return self.outlier > 0.5

    @property
    def doubt(self) -> Floats:
        """The probability that each point's verdict is wrong."""
        return np.minimum(self.outlier, 1 - self.outlier)


def believe(
    space: Space,
    groups: Sequence[Group],
    weights: Mapping[Pair, float],
    shown: Sequence[Shown],
    overruled: Mapping[int, bool],
    h: int,
    rng: np.random.Generator,
) -> Belief:
    member = membership(groups, len(space))
    belongs = np.array([group.belongs for group in groups], bool)
    reviewed = np.array([group.reviewed for group in groups], bool)
    examples = np.zeros(len(space), bool)
    examples[[point for kind in shown for point in kind.examples]] = True
    ticks = _ticks(weights, groups, member)
    refusals = (ticks[:, belongs] < 0).sum(axis=1)

    share = resemblance(space, groups, ticks, examples, rng)
    likeness = share @ np.array([group.settled and not group.belongs for group in groups], np.float32)
    lookalike = _likeliest(share * (~belongs & (ticks >= 0)), least=0.4)
    lookalike = np.where(np.append(~belongs, False)[member], member, lookalike)
    share[:, belongs] /= share[:, belongs].sum(axis=1, keepdims=True)
    # A match with a group that the admin has not seen only passes the question on.
    share[:, ~belongs] *= KNOWN_OUTLIERS * reviewed[~belongs]
    share[refusals >= h] *= np.where(belongs & (ticks[refusals >= h] == 0), BEYOND_H, 1)

    evidence = _update(share, ticks, belongs)
    _hear_admin(evidence, groups, shown, overruled)

    pending = np.append([bool(group.shown) for group in groups] & ~reviewed, False) if groups else np.array([False])
    deferred = pending[lookalike] & (evidence > -CLEARING) & (evidence < CERTAIN)
    # An inlier that one or two wrong guesses have refused must not teach the learners what an outlier looks like.
    matched = (ticks[:, reviewed & ~belongs] > 0).any(axis=1)
    unfinished = (refusals < min(h, belongs.sum())) & ((refusals < 2) | (evidence < SURE)) & ~matched & ~examples
    lessons = np.where(unfinished & (evidence < CERTAIN), np.minimum(evidence, HUNCH), evidence)
    prior = suspicion(space, np.where(deferred, 0, lessons), examples, likeness, rng)

    outlier = expit(prior.log_odds + evidence)
    group = np.where(outlier > 0.5, lookalike, _likeliest(share * belongs, least=0))
    return Belief(outlier, evidence, share, ticks, refusals, group, prior.remoteness, deferred)


def _ticks(weights: Mapping[Pair, float], groups: Sequence[Group], member: Points) -> Floats:
    ticks = np.zeros((len(member), len(groups)), np.float32)
    pairs = np.array(list(weights), np.intp).reshape(-1, 2)
    values = np.fromiter(weights.values(), np.float32)
    for points, others in (pairs.T, pairs.T[::-1]):
        grouped = member[others] >= 0
        np.add.at(ticks, (points[grouped], member[others[grouped]]), values[grouped])
    for index, group in enumerate(groups):
        if not group.reviewed:
            # Its members stand or fall together, so what is said of one holds for all.
            own = ticks[group.members, index]
            ticks[group.members] = ticks[group.members].sum(axis=0)
            ticks[group.members, index] = own
    return ticks.clip(-CERTAIN, CERTAIN)


def _update(share: Floats, ticks: Floats, belongs: Mask) -> Floats:
    """Bayes' rule: bring `share` up to date with the votes, and return their log-likelihood ratio for an outlier."""
    voted = np.flatnonzero(ticks.any(axis=1))
    joint = share[voted] * np.exp(ticks[voted].astype(float))
    if_inlier = joint[:, belongs].sum(axis=1) if belongs.any() else np.ones(len(voted))
    if_outlier = joint[:, ~belongs].sum(axis=1) + 1 - share[voted][:, ~belongs].sum(axis=1)
    share[voted] = joint / np.where(belongs, if_inlier[:, None], if_outlier[:, None])
    evidence = np.zeros(len(share))
    evidence[voted] = np.log(if_outlier / if_inlier)
    return evidence


def _hear_admin(
    evidence: Floats, groups: Sequence[Group], shown: Sequence[Shown], overruled: Mapping[int, bool]
) -> None:
    presumed = {point: group.belongs for group in groups if group.settled for point in group.presumed}
    confirmed = {point for group in groups if group.settled for point in group.members}
    for kind in shown:
        if kind.belongs is not None and not explained(kind, groups):
            for point in set(kind.examples) - confirmed:
                evidence[point] += -EXAMPLE if presumed.get(point, kind.belongs) else EXAMPLE
    anchors = {group.anchor: group.belongs for group in groups if group.settled}
    for point, belongs in {**anchors, **overruled}.items():
        evidence[point] = -CERTAIN if belongs else CERTAIN


def _likeliest(chances: Floats, least: float) -> Points:
    """Each point's likeliest group, or -1 if none has more than the least chance."""
    return np.column_stack([np.full(len(chances), least, np.float32), chances]).argmax(axis=1) - 1
