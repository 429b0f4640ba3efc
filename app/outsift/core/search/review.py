"""Cards: the first ones, made from looks; one for each cluster that annotators find; and those that go to the admin."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from outsift.core.features.neighbours import cluster, nearest
from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.founders import founders
from outsift.core.search.kinds import Knowledge
from outsift.core.search.memory import Card, Memory
from outsift.core.search.space import Floats, Space, split_by
from outsift.core.search.suspicion import Suspicion

EXAMPLES = 3


def first_cards(space: Space, suspicion: Suspicion, seed: int) -> list[Card]:
    """The middles of k-means clusters, for the admin; or each group's most typical rows, presumed to belong."""
    if space.grouped:
        score = suspicion.scores.sum(axis=1)
        usable = ~space.blank & ~(suspicion.scan.suspect if suspicion.scan else np.False_)
        groups = (points[usable[points]] for points in split_by(space.group))
        typical = (points[np.argsort(score[points], kind="stable")[:EXAMPLES]] for points in groups if len(points))
        return [Card(space.rows[points].tolist(), True, False) for points in typical]
    if len(space) <= parameters.FIRST_CARDS:
        return [Card([row], True, True) for row in space.rows.tolist()]
    vectors = space.folded(space.features.vectors)
    centres, labels = cluster(vectors, min(len(space) // (2 * EXAMPLES) + 1, parameters.FIRST_CARDS), seed % 2**31)
    cards = []
    for centre, points in zip(centres, split_by(labels.astype(np.intp), len(centres)), strict=True):
        if len(points):
            central = points[nearest(vectors[points], centre[None], 1 + len(points) // 4).indices[0]]
            middle = central[space.spacing[central].argmin(keepdims=True)]
            near = points[np.argsort(space.distances(middle, points)[0], kind="stable")[:EXAMPLES]]
            cards.append(Card(space.rows[near].tolist(), True, True))
    return cards


def found_cards(known: Knowledge, memory: Memory) -> list[Card]:
    """Enough matched points make a kind. Until the admin sees it, it keeps the verdict that its rows had."""
    found = (known.space.rows[points] for points in known.loose_clusters() if len(points) >= EXAMPLES)
    return [
        Card(rows[:EXAMPLES].tolist(), not len(memory.flagged) or bool(memory.flagged[rows].mean() < 0.5), False)
        for rows in found
    ]


def cards_for_admin(belief: Belief, price: float, *, last_call: bool) -> list[Card]:
    """The kinds whose standing is worth a decision.

    A kind first waits for the questions that may merge it with another. Second looks, and most rows that annotators
    could not place, wait for the `last_call`, when annotators have nothing left and most is known.
    """
    known, space = belief.known, belief.space
    shown = [card for card in known.cards if card.shown]
    on_cards = {row for card in shown for row in card.rows}
    merging = (belief.likeness * (belief.likelihood.kind_boxes == 0)).max(axis=1) > parameters.LINK
    in_scope = np.bincount(space.group, space.counts)
    offers: list[tuple[float, Card]] = []
    for index, kind in enumerate(known.kinds):
        matched, size = space.rows[kind.members[known.matched[kind.members]]].tolist(), belief.sizes[index]
        # Most of a group, or of a table that the admin has seen, belongs by definition.
        main = kind.belongs and (space.grouped or kind.reviews) and 2 * size > in_scope[kind.groups[0]]
        main |= bool(belief.scan and kind.belongs and not known.cards[kind.card].shown)
        due = last_call or not (kind.reviews or merging[index])
        if due and not (main or kind.pending) and len(matched) + last_call >= EXAMPLES <= len(kind.members):
            best = dict.fromkeys([*sorted(matched, key=on_cards.__contains__), *space.rows[kind.members].tolist()])
            offers.append((size * _doubt(belief, index), Card(list(best)[:EXAMPLES], kind.belongs, True)))
    return _worth_asking(sorted(offers, reverse=True), len(shown), price)


def rows_for_admin(belief: Belief, stakes: Floats, price: float, *, last_call: bool) -> list[Card]:
    """Single rows. Each decision teaches what refusals mean, so they come a few at a time; more if they belong."""
    known = belief.known
    approved = sum(kind.founded and kind.belongs and kind.decided for kind in known.kinds)
    room = min(2 + approved // 2, parameters.FIRST_CARDS) - sum(kind.pending for kind in known.kinds)
    offers = (
        (value, Card([int(known.space.rows[point])], not belief.flagged[point], True))
        for value, point in islice(founders(belief, stakes, last_call=last_call), 0 if belief.scan else max(room, 0))
    )
    shown = sum(card.shown for card in known.cards)
    # Most decisions are kept for the end, when the rows that annotators cannot place are known.
    return _worth_asking(offers, shown, price / (1 if last_call else max(1 - shown / parameters.PATIENCE, 0.01) ** 3))


def _worth_asking(offers: Iterable[tuple[float, Card]], decisions: int, price: float) -> list[Card]:
    """Each offer is the wrong verdicts that a decision is expected to mend, and its card; the best first."""
    return [
        card
        for count, (value, card) in enumerate(offers, decisions)
        if value * (1 - (count / parameters.PATIENCE) ** 4) > parameters.ADMIN_PRICE * price
    ]


def _doubt(belief: Belief, index: int) -> float:
    """That a kind's standing is wrong. After one look, that depends on how kinds of about its size were decided."""
    kinds, sizes = belief.known.kinds, np.log1p(belief.sizes)
    if kinds[index].reviews != 1:
        return 0 if kinds[index].reviews else 0.5
    alike = np.exp(-((sizes - sizes[index]) ** 2)) * [kind.reviews > 0 for kind in kinds]
    agree = np.array([kind.belongs == kinds[index].belongs for kind in kinds])
    odds = parameters.HASTE * (alike[~agree].sum() + 0.5) / (alike[agree].sum() - 0.5)
    return odds / (1 + odds)
