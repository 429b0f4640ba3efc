"""The kinds and verdicts of an outcome."""

from collections.abc import Sequence

import numpy as np

from outsift.core.adaptive.evidence import seen_rows
from outsift.core.adaptive.groups import Shown
from outsift.core.adaptive.memory import Memory
from outsift.core.adaptive.situation import Situation
from outsift.core.step import NO_KIND, Decider, Evidence, Kind, Verdict, Verdicts


def report(now: Situation, shown: Sequence[Shown], memory: Memory, evidence: Evidence) -> tuple[list[Kind], Verdicts]:
    """Kinds that have proved to be one group are listed once, under the id of the oldest that the admin agrees with."""
    listed = {
        kind.id: Kind(kind.id, tuple(rows), len(rows), bool(kind.belongs), pending=kind.belongs is None)
        for kind, rows in zip(shown, memory.examples, strict=True)
    }
    ids = np.full(len(now.groups) + 1, NO_KIND, np.int32)
    for index, group in enumerate(now.groups):
        own = [kind for kind in shown if group.has_most_of(kind)]
        merged = [kind for kind in own if group.settled or kind.belongs is not None] or own[:1]
        if merged:
            id = ids[index] = min(merged, key=lambda kind: (kind.belongs != group.belongs, kind.id)).id
            kind = {kind.id: listed.pop(kind.id) for kind in merged}[id]
            listed[id] = Kind(id, kind.examples, int(now.sizes[index]), kind.belongs, kind.pending)

    belief, point = now.belief, now.space.point
    checked = now.checked[point] & seen_rows(evidence.tallies, len(point))
    verdicts = Verdicts(
        np.where(belief.flagged, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8)[point],
        np.where(checked, Decider.ANNOTATORS, Decider.MODEL).astype(np.int8),
        ids[belief.group][point],
        belief.outlier.astype(np.float32)[point],
    )
    return [listed[id] for id in sorted(listed)], verdicts
