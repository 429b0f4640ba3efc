"""Turns wished-for boxes into full questions, the most useful first, and finds those no longer needed."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from outsift.core.grouped.groups import Flags, Floats, Rows, ranks_within
from outsift.core.grouped.situation import Situation, Wishes
from outsift.core.step import Question

_PANEL = 5
"""Typical rows are asked about this many at a time, to see how much of a group its kinds cover."""


class Offer(NamedTuple):
    gain: float
    question: Question


def against(now: Situation, kind: int, rows: list[int]) -> list[Question]:
    """One question that sets the first of these rows against a kind, if any can be."""
    question = now.boxes.question(now.boxes.targets(kind), rows, now.settings.k)
    return [question] if question else []


def panels(now: Situation, wanted: Rows) -> list[Question]:
    """A question of typical rows for each main kind that has refused one and not yet had the panels wanted for it."""
    standing = now.standing
    short = now.memory.main & (standing.refused > 0) & (standing.probed < _PANEL * wanted) & ~standing.failed
    kinds = set(np.flatnonzero(short).tolist()) - now.boxes.unanswered
    return [question for kind in sorted(kinds) for question in against(now, kind, _probes(now, kind))]


def offers(now: Situation, wishes: Wishes, most: int) -> list[Offer]:
    """The best questions that the wishes make."""
    k = now.settings.k
    ranks = ranks_within(wishes.kinds, wishes.gains)
    near = np.flatnonzero((ranks < k * (most + 1)) & ~_waiting(now)[wishes.kinds])
    if not len(near) or most <= 0:
        return []
    near = near[np.lexsort((ranks[near], wishes.kinds[near]))]
    rows, kinds, gains = wishes.only(near)
    # More questions are built than are needed, since some will lose a row that has met every target.
    firsts = np.flatnonzero(ranks[near] % k == 0)
    best = firsts[np.argsort(-np.add.reduceat(gains, firsts), kind="stable")[: 2 * most + 20]]
    found: list[Offer] = []
    for kind, questions in zip(*np.unique(kinds[best], return_counts=True), strict=True):
        start, end = np.searchsorted(kinds, [kind, kind + 1])
        queue = dict(zip(rows[start:end].tolist(), gains[start:end].tolist(), strict=True))
        found += _offers_of(now, int(kind), queue, questions)
    return sorted(found, key=lambda offer: -offer.gain)[:most]


def needless(now: Situation, stakes: Floats, worthwhile: float) -> list[int]:
    """The unanswered questions whose target no longer stands for a kind, or whose rows have been settled otherwise."""
    ids = []
    for tally in now.evidence.tallies[now.memory.insisted :]:
        if not tally.answers:
            kind = now.boxes.kind_of.get(tally.target)
            if kind is None:
                wanted = bool(now.trust.excluded[tally.target])
            else:
                groundwork = now.standing.refused[kind] or not (now.standing.matched[kind] and now.memory.main[kind])
                wanted = groundwork or stakes[list(tally.options)].sum() >= worthwhile / 3
            ids += [] if wanted else [tally.id]
    return ids


def _waiting(now: Situation) -> Flags:
    """The kinds whose target is about to be confirmed or replaced. Further questions might be wasted on it."""
    waiting = np.zeros(len(now.memory.group), bool)
    waiting[list(now.boxes.unanswered)] = True
    return waiting & now.memory.main & (now.standing.matched == 0) & (now.standing.probed > 0)


def _offers_of(now: Situation, kind: int, queue: dict[int, float], most: int) -> Iterator[Offer]:
    """A target that no typical row has met gets a single question, with such a row in it."""
    first = kind < len(now.trust.groups) and not now.standing.probed[kind]
    probe = _probes(now, kind)[:1] if first else []
    targets = now.boxes.targets(kind)
    for _ in range(1 if probe else most):
        question = now.boxes.question(
            targets, list(dict.fromkeys([*probe, *islice(queue, 10 * now.settings.k)])), now.settings.k
        )
        if question is None:
            return
        displaced = max(queue.values()) if list(question.options) == probe else 0.0
        yield Offer(max(displaced, sum(queue.pop(option, 0.0) for option in question.options)), question)


def _probes(now: Situation, kind: int) -> list[int]:
    return now.trust.probes(now.memory, now.boxes, kind, now.settings.seed)
