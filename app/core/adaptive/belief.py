"""What to believe of each point: a prior from the learners, updated by the votes on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from app.core.adaptive import learners
from app.core.adaptive.groups import Group, Shown
from app.core.adaptive.space import Floats, Mask, Points, Space
from app.core.voting import Pair

EXAMPLE = 2.5
"""The weight of the admin's decision on one example of a kind, which may be the odd one of the three."""
CERTAIN = 25.0
TELLING = 1.5
"""A point is labelled once the evidence on it weighs this much."""
DAMNING = 2.4
KNOWN_OUTLIERS = 0.8
"""The chance that an outlier is of the group that it looks like, and not of an unknown kind."""
MISS = 1.0
BLUR = 3.0
MINREF = 2
HASTY = 1.5
FULL = 3.5
DEBUG = {}
BEYOND_H = 0.1
"""The chance that a point looks like one group and is of any other."""
MAX_LABELS = 1500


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
    group: Points
    """The likeliest group on the side of the point's verdict, or -1."""
    remoteness: Floats
    """The length of the path to the nearest other labelled point."""
    deferred: Mask
    """The points that look like a kind which awaits the admin, whose word will settle them for nothing."""

    @property
    def flagged(self) -> Mask:
        return self.outlier > 0.5


def believe(
    space: Space,
    groups: Sequence[Group],
    weights: Mapping[Pair, float],
    shown: Sequence[Shown],
    overruled: Mapping[int, bool],
    h: int,
    rng: np.random.Generator,
) -> Belief:
    member = np.full(len(space), -1)
    for index, group in enumerate(groups):
        member[group.members] = index
    ticks = _ticks(weights, member, len(groups))
    belongs = np.array([group.belongs for group in groups], bool)
    examples = np.zeros(len(space), bool)
    examples[[point for kind in shown for point in kind.examples]] = True

    share = _resemblance(space, groups, ticks, examples, rng)
    looks = np.where(belongs, 0, share)
    looks = np.where(looks.max(axis=1, initial=0) > 0.4, looks.argmax(axis=1), -1) if len(groups) else member
    share[:, belongs] /= share[:, belongs].sum(axis=1, keepdims=True)
    share[:, ~belongs] *= KNOWN_OUTLIERS
    for index, group in enumerate(groups):
        if not group.reviewed:
            # A match with it only passes the question on, but what is said of one member holds for all.
            own = ticks[group.members, index]
            ticks[group.members] = ticks[group.members].sum(axis=0)
            ticks[group.members, index] = own
            share[:, index] = 0
    spent = np.flatnonzero((ticks[:, belongs] < 0).sum(axis=1) >= h)
    share[spent] *= np.where(belongs & (ticks[spent] == 0), BEYOND_H, 1)
    evidence = np.zeros(len(space))
    voted = np.flatnonzero(ticks.any(axis=1))
    joint = share[voted] * np.exp(ticks[voted].clip(-CERTAIN, CERTAIN).astype(float))
    if_inlier = joint[:, belongs].sum(axis=1) if belongs.any() else np.ones(len(voted))
    if_outlier = joint[:, ~belongs].sum(axis=1) + 1 - share[voted][:, ~belongs].sum(axis=1)
    share[voted] = joint / np.where(belongs, if_inlier[:, None], if_outlier[:, None])
    evidence[voted] = np.log(if_outlier / if_inlier)
    for kind in shown:
        if kind.belongs is not None:
            hinted = [point for point in kind.examples if member[point] < 0 or not groups[member[point]].settled]
            evidence[hinted] += -EXAMPLE if kind.belongs else EXAMPLE
    for group in groups:
        if group.settled:
            evidence[group.members[0]] = -CERTAIN if group.belongs else CERTAIN
    evidence[list(overruled)] = np.where(list(overruled.values()), -CERTAIN, CERTAIN)

    pending = np.append([bool(group.shown) and not group.reviewed for group in groups], False).astype(bool)
    deferred = (pending[looks] | pending[member]) & (evidence > -TELLING)
    refusals = (ticks[:, belongs] < 0).sum(axis=1)
    matched = (ticks[:, ~belongs & ~pending[:-1] & np.array([g.reviewed for g in groups], bool)] > 0).any(axis=1)
    hasty = (refusals > 0) & (refusals < min(h, belongs.sum())) & ((refusals < MINREF) | (evidence < FULL)) & ~matched & ~examples
    lessons = np.where(deferred, 0, np.where(hasty, np.minimum(evidence, HASTY), evidence))
    DEBUG["l"] = lessons
    prior, remoteness = _suspicion(space, lessons, examples, rng)
    outlier = expit(prior + evidence)
    likeliest = np.full(len(space), -1)
    if len(groups):
        looks[ticks[np.arange(len(space)), looks] < 0] = -1
        looks = np.where((member >= 0) & ~belongs[member], member, looks)
        likeliest = np.where(outlier > 0.5, looks, (share * belongs).argmax(axis=1) if belongs.any() else -1)
    return Belief(outlier, evidence, share, ticks, likeliest, remoteness, deferred)


def _ticks(weights: Mapping[Pair, float], member: Points, groups: int) -> Floats:
    ticks = np.zeros((len(member), groups), np.float32)
    pairs = np.array(list(weights), np.intp).reshape(-1, 2)
    values = np.fromiter(weights.values(), np.float32)
    for points, others in (pairs.T, pairs.T[::-1]):
        grouped = member[others] >= 0
        np.add.at(ticks, (points[grouped], member[others[grouped]]), values[grouped])
    return ticks


def _resemblance(
    space: Space, groups: Sequence[Group], ticks: Floats, examples: Mask, rng: np.random.Generator
) -> Floats:
    """Points × groups: the probability of each group by looks alone, given that the point is of one of them."""
    if len(groups) < 2:
        return np.ones((len(space), len(groups)), np.float32)
    label = np.full(len(space), -1)
    for index, group in enumerate(groups):
        label[group.points] = index
    known = np.flatnonzero(label >= 0)
    nearest = label[space.reach(known).source]
    known = _thinned(known, label[known], rng)
    signals = [(np.eye(len(groups), dtype=np.float32)[nearest], 1.0)]
    if space.numeric.size:
        votes = learners.forest(space.numeric, known, label[known], len(groups), rng)
        signals.append((np.log(votes + 0.02), 1.0 if space.sparse is None else 0.2))
    if space.sparse is not None:
        signals.append((8 * learners.ridge(space.sparse, known, label[known], len(groups)), 1.0))
    # A kind's examples were chosen for being alike, so they would make the learners look better than they are.
    tested = known[~examples[known]]
    usual = np.array([weight for _, weight in signals])
    stacked = np.stack([signal[tested] for signal, _ in signals], axis=2)
    fitted = learners.blend(stacked, ticks[tested].clip(-CERTAIN, CERTAIN), usual, np.full(len(usual), 0.3))
    logits = sum(signal * np.float32(weight) for (signal, _), weight in zip(signals, fitted, strict=True))
    belongs = np.array([group.belongs for group in groups])
    initial = np.array([any(kind.initial for kind in group.shown) for group in groups])
    placed = tested[(belongs & initial)[label[tested]]]
    missed = (ticks[placed][:, belongs] < 0).any(axis=1)
    rate = np.float32((missed.sum() * MISS + 3) / (len(placed) + 15))
    resemblance = softmax(logits, axis=1) + 1e-3 * ~belongs
    if belongs.any():
        logits = logits[:, belongs]
        blurred = (1 - rate) * softmax(logits, axis=1) + rate * softmax(logits / BLUR, axis=1)
        resemblance[:, belongs] = (blurred + 1e-6) * (resemblance[:, belongs].sum(axis=1, keepdims=True) + 1e-9)
    return resemblance / resemblance.sum(axis=1, keepdims=True)


def _suspicion(
    space: Space, evidence: Floats, examples: Mask, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The log-odds that each point is an outlier by looks alone."""
    inlier, outlier = evidence <= -TELLING, evidence >= DAMNING
    to_inlier, to_outlier = space.reach(np.flatnonzero(inlier)), space.reach(np.flatnonzero(outlier))
    known = np.flatnonzero(inlier | outlier)
    known = _thinned(known, outlier[known].astype(int), rng)
    labels = outlier[known].astype(int)
    far = np.log(to_inlier.distance.clip(1e-6, 1e6))
    signals = {
        "base": (np.ones(len(space)), -2.0, 1.5),
        "odd": (space.oddness, 0.5, 0.4),
        "far": (_standardised(far), 0.5, 0.4),
        "apart": (_standardised(far - np.log(space.spacing)), 0.3 if space.sparse is None else 0.0, 0.4),
        "nearer": (np.tanh(far - np.log(to_outlier.distance.clip(1e-6, 1e9))), 2.3, 0.7),
    }
    if space.numeric.size and len(known):
        votes = learners.forest(space.numeric, known, labels, 2, rng)
        signals["forest"] = (
            np.log((votes[:, 1] + 0.05) / (votes[:, 0] + 0.05)),
            0.6 if space.sparse is None else 0.1,
            0.3,
        )
    if space.sparse is not None and len(known):
        scores = learners.ridge(space.sparse, known, labels, 2)
        signals["ridge"] = (scores[:, 1] - scores[:, 0], 3.0, 1.5)
    for index, terms in enumerate(space.terms):
        signals[f"terms{index}"] = (-_standardised(learners.rarest_shared(terms, inlier)), 0.2, 0.4)
    values, usual, spread = (np.array(part) for part in zip(*signals.values(), strict=True))
    tested = np.flatnonzero((evidence != 0) & ~examples)
    sides = np.array([0.0, 1.0])
    fitted = learners.blend(values.T[tested, None] * sides[:, None], evidence[tested, None] * sides, usual, spread)
    return (fitted @ values).clip(-7, 7), np.minimum(to_inlier.distance, to_outlier.distance)


def _thinned(points: Points, labels: Points, rng: np.random.Generator) -> Points:
    """At most MAX_LABELS of the points, at the expense of the commonest labels."""
    urgency = rng.random(len(points)) * np.bincount(labels)[labels] if len(points) else points
    return points[np.sort(np.argsort(urgency)[:MAX_LABELS])]


def _standardised(values: Floats) -> Floats:
    return ((values - values.mean()) / (values.std() + 1e-6)).clip(-4, 4)
