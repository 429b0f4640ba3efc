"""Cards: the first ones, made from looks; one for each cluster that annotators find; and those that go to the admin."""

import numpy as np
from scipy.special import expit

from outsift.core.features.neighbours import cluster, nearest
from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.kinds import Knowledge
from outsift.core.search.memory import Card, Memory
from outsift.core.search.space import Space, split_by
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


def cards_for_admin(belief: Belief, *, last_call: bool) -> list[Card]:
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
    cards = _worth_asking(offers, len(shown))
    if belief.scan or (cards and last_call):
        return cards
    # A decision on such a row also teaches what refusals mean, so it is worth more than the row's own doubt.
    stakes = np.maximum(belief.doubt, np.sqrt(belief.doubt * expit(-belief.voted)) * (belief.voted > 0)) * space.counts
    offers = [
        (stakes[points].sum(), Card(space.rows[points[:EXAMPLES]].tolist(), not belief.flagged[points[0]], True))
        for points in known.loose_clusters()
        if on_cards.isdisjoint(space.rows[points].tolist())
        and (last_call or (belief.likelihood.boxes(points[:1]) > 0).sum() > EXAMPLES)
    ]
    rows = _worth_asking(offers, len(shown) + len(cards))
    if last_call:
        return rows[: parameters.FIRST_CARDS]
    # Where such rows pile up, annotators may be splitting finer than the admin, and only the admin can tell.
    piling = 2 * len(rows) > parameters.FIRST_CARDS and len(shown) < parameters.PATIENCE * 2 / 3
    pending = any(card.shown and id not in known.decisions for id, card in enumerate(known.cards))
    return cards + (rows[:EXAMPLES] if piling and not pending else [])


def _worth_asking(offers: list[tuple[float, Card]], decisions: int) -> list[Card]:
    """Each offer is the wrong verdicts that a decision is expected to mend, and its card."""
    return [
        card
        for count, (value, card) in enumerate(sorted(offers, reverse=True), decisions)
        if value > parameters.ADMIN_PRICE * np.exp(min(count / parameters.PATIENCE, 3) ** 4)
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
