"""The kinds that the admin is shown: clusters at the start, and later the groups that annotators have found."""

from collections.abc import Sequence

import numpy as np

from outsift.core.adaptive.groups import Shown
from outsift.core.adaptive.memory import Memory
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Points, Space
from outsift.core.features.neighbours import cluster, nearest
from outsift.core.step import MAX_ADMIN_DECISIONS, Evidence, Question

CLUSTERS = 20
POINTS_A_CLUSTER = 8
TEXTS_A_CLUSTER = 30
EXAMPLES = 3


def first_kinds(space: Space, seed: int) -> list[list[int]]:
    """The examples of each cluster, largest first. One without three rows is left to the annotators."""
    # A cluster of texts needs more points than one of numbers before its middle is typical of anything.
    most = CLUSTERS if space.sparse is None else np.clip(len(space) // TEXTS_A_CLUSTER, CLUSTERS // 2, CLUSTERS)
    wanted = int(np.clip(len(space) // POINTS_A_CLUSTER, min(len(space), 3), most))
    _, labels = cluster(space.vectors, wanted, seed % 2**31)
    sizes = np.bincount(labels, space.counts)
    if sizes.max() < EXAMPLES:
        return [typical_rows(space, np.arange(len(space)))]
    order = np.argsort(-sizes, kind="stable")[: (sizes >= EXAMPLES).sum()]
    return [typical_rows(space, np.flatnonzero(labels == label)) for label in order]


def typical_rows(space: Space, points: Points) -> list[int]:
    """The three rows nearest to the middle of these points. Equal rows make up the number only if they must."""
    vectors = space.vectors[points]
    central = points[nearest(vectors, vectors.mean(axis=0, keepdims=True), EXAMPLES).indices[0]]
    rows = space.rows[central].tolist()
    if len(rows) < EXAMPLES:
        rows += [row for row in np.flatnonzero(np.isin(space.point, central)).tolist() if row not in rows]
    return rows[:EXAMPLES]


def shown_kinds(space: Space, memory: Memory, evidence: Evidence) -> list[Shown]:
    recency = {id: place for place, id in enumerate(evidence.kinds, 1)}
    for id, belongs in evidence.kinds.items():
        memory.first_decisions.setdefault(str(id), belongs)
    return [
        Shown(
            id,
            tuple(space.point[rows].tolist()),
            evidence.kinds.get(id),
            id < memory.first_review,
            recency[id] if id in recency and evidence.kinds[id] != memory.first_decisions[str(id)] else 0,
        )
        for id, rows in enumerate(memory.examples)
    ]


def new_kinds(now: Situation, memory: Memory, ask: Sequence[Question]) -> list[list[int]]:
    """The examples of each group that has grown enough to need the admin's word, largest first."""
    found, busy = [], now.waiting.copy()
    busy[[point for question in ask for point in (question.target, *question.options)]] = True
    for index in np.argsort(-now.sizes, kind="stable"):
        group = now.groups[index]
        members = np.array(group.members)
        sure = members[now.belief.ticks[members, index] > 0]
        awaited = any(kind.belongs is None for kind in group.shown)
        repeated = sum(not kind.initial for kind in group.shown) > 1
        matters = group.belongs or now.sizes[index] >= now.sizeable
        merging = busy[group.anchor] and not group.shown
        if (
            matters
            and not (group.settled or awaited or repeated or merging)
            and now.space.counts[sure].sum() >= EXAMPLES
        ):
            found.append(typical_rows(now.space, sure))
    return found[: MAX_ADMIN_DECISIONS - len(memory.examples)]
