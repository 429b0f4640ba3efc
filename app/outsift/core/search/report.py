"""What a step tells the admin: the kinds, the verdicts, and advice."""

import numpy as np
from scipy.special import ndtr

from outsift.core.features.neighbours import nearest
from outsift.core.search import parameters
from outsift.core.search.belief import Belief
from outsift.core.search.memory import Memory
from outsift.core.search.review import EXAMPLES
from outsift.core.search.space import NONE, Space
from outsift.core.search.suspicion import Suspicion
from outsift.core.step import NO_KIND, Decider, Evidence, Kind, Verdict, Verdicts


def first_review(space: Space, suspicion: Suspicion, memory: Memory, evidence: Evidence) -> tuple[list[Kind], Verdicts]:
    vectors = space.features.vectors
    verdicts = Verdicts.undecided(len(vectors))
    verdicts.kind[:] = nearest(vectors[[card.rows[0] for card in memory.cards]], vectors, 1).indices[:, 0]
    verdicts.score[:] = ndtr(suspicion.scores.mean(axis=1))[space.point]
    sizes = np.bincount(verdicts.kind, minlength=len(memory.cards))
    return [
        Kind(
            id,
            tuple(card.rows),
            max(len(card.rows), int(sizes[id])),
            evidence.kinds.get(id, True),
            id not in evidence.kinds,
        )
        for id, card in enumerate(memory.cards)
    ], verdicts


def report(belief: Belief, memory: Memory, evidence: Evidence) -> tuple[list[Kind], Verdicts]:
    """It also notes in the memory what was reported, as the admin's corrections will be about that."""
    known, space, point = belief.known, belief.space, belief.space.point
    pending = memory.pending(evidence)
    # A kind that is put to the admin again is listed once, under its new card.
    ids = [kind.card for kind in known.kinds]
    for id in pending:
        if len(set(holders := known.kind[point[memory.cards[id].rows]].tolist())) == 1 and holders[0] != NONE:
            ids[holders[0]] = id
    # The only row of a kind has no votes that place it there. Unlisted, it would hide the admin's decision.
    fits = np.array([*(kind.belongs for kind in known.kinds), False])[known.kind] != belief.flagged
    listed = np.array([*ids, NO_KIND], np.int32)[np.where((belief.kind == NONE) & fits, known.kind, belief.kind)][point]
    if belief.scan:  # An admin's "not here" names no other folder.
        listed[[row for row, belongs in evidence.rows.items() if not (belongs or known.matched[point[row]])]] = NO_KIND
    flipped = memory.pins[memory.pins["card"] != NONE]
    listed[flipped["row"]] = flipped["card"]

    examples = {id: memory.cards[id].rows for id in [*pending, *np.unique(flipped["card"]).tolist()]}
    for kind, id in zip(known.kinds, ids, strict=True):
        rows = dict.fromkeys([*memory.cards[id].rows, *space.rows[kind.members[: 3 * EXAMPLES]].tolist()])
        examples.setdefault(id, [row for row in rows if listed[row] == id and row not in evidence.rows][:EXAMPLES])
    sizes = np.bincount(listed + 1, minlength=len(memory.cards) + 1)[1:]
    homes = {id: kind.groups[0] for kind, id in zip(known.kinds, ids, strict=True)}
    kinds = [
        Kind(
            id,
            tuple(rows),
            max(len(rows), int(sizes[id])),
            evidence.kinds.get(id, memory.cards[id].presumed),
            id in pending,
            space.names[homes.get(id, space.group[point[rows[0]]])] if space.grouped else None,
        )
        for id, rows in sorted(examples.items())
        if rows
    ]
    listed[~np.isin(listed, [kind.id for kind in kinds])] = NO_KIND

    seen = np.zeros(len(point), bool)
    seen[[row for tally in evidence.tallies if tally.answers for row in (tally.target, *tally.options)]] = True
    checked = belief.checked[point]
    checked[memory.pins["row"][memory.pins["card"] == NONE]] = True
    if memory.ending and len(memory.checked):  # A correction takes no credit from annotators for a verdict that stays.
        checked |= memory.checked & (memory.flagged == belief.flagged[point])
    memory.listed, memory.flagged, memory.checked = listed, belief.flagged[point], checked & seen
    memory.belonging = {str(kind.id): kind.belongs for kind in kinds if not kind.pending}
    return kinds, Verdicts(
        np.where(memory.flagged, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8),
        np.where(memory.checked, Decider.ANNOTATORS, Decider.MODEL).astype(np.int8),
        listed,
        belief.chance.astype(np.float32)[point],
    )


def advice(belief: Belief) -> str | None:
    space, kinds = belief.space, belief.known.kinds
    if not belief.scan and space.comparable.any() and (blank := int(space.counts[space.blank].sum())):
        return f"The group column is blank in {blank:,} of the rows, so they are not checked against any group."
    if sum(kind.belongs and kind.reviews > 0 for kind in kinds) > 2 * parameters.FIRST_CARDS:
        return (
            "Annotators tell many kinds apart that all belong. If they split finer than you mean, say more clearly "
            "what “the same kind” means: it saves questions."
        )
    return None
