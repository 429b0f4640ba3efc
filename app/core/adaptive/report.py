"""The kinds and verdicts of an outcome."""

from collections.abc import Sequence

import numpy as np

from app.core.adaptive.evidence import seen_rows
from app.core.adaptive.groups import Shown
from app.core.adaptive.memory import Memory
from app.core.adaptive.situation import Situation
from app.core.step import NO_KIND, Decider, Evidence, Kind, Verdict, Verdicts


def report(now: Situation, shown: Sequence[Shown], memory: Memory, evidence: Evidence) -> tuple[list[Kind], Verdicts]:
    kinds: dict[int, Kind] = {}
    ids = np.full(len(now.groups) + 1, NO_KIND, np.int32)
    for index, group in enumerate(now.groups):
        points = set(group.points)
        own = [kind for kind in group.shown if 2 * sum(p in points for p in kind.examples) > len(kind.examples)]
        if own:
            id = ids[index] = min(own, key=lambda kind: (kind.belongs != group.belongs, kind.id)).id
            pending = shown[id].belongs is None
            kinds[id] = Kind(id, tuple(memory.examples[id]), int(now.sizes[index]), group.belongs, pending)
    for kind in shown:
        if kind.belongs is None and kind.id not in kinds:
            rows = tuple(memory.examples[kind.id])
            kinds[kind.id] = Kind(kind.id, rows, len(rows), belongs=False, pending=True)
    belief, point = now.belief, now.space.point
    checked = now.checked[point] & seen_rows(evidence.tallies, len(point))
    verdicts = Verdicts(
        np.where(belief.flagged, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8)[point],
        np.where(checked, Decider.ANNOTATORS, Decider.MODEL).astype(np.int8),
        ids[belief.group][point],
        belief.outlier.astype(np.float32)[point],
    )
    return sorted(kinds.values(), key=lambda kind: kind.id), verdicts
