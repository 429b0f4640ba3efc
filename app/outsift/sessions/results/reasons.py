"""Why rows stand out: the samples that the core's explainer needs, drawn from each row's own group."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from outsift.core.explain.fields import Cells
from outsift.core.explain.reasons import Explainer, Reason
from outsift.core.step import Verdict, Verdicts
from outsift.sessions import kinds
from outsift.sessions.models import Session, SessionKind
from outsift.sessions.workbench import index
from outsift.sessions.workbench.fields import compared_fields
from outsift.storage.db import Db

INLIERS, INLIERS_OF_A_GROUP, FEWEST_INLIERS = 1200, 400, 200
INLIERS_CELLS = 30_000
"""A wide table gets a smaller sample."""
OUTLIERS = 300
CONTEXT_INLIERS = 120
EXPLAINERS_KEPT = 32


def reasons(db: Db, session: Session, verdicts: Verdicts, cells: Mapping[int, Cells]) -> dict[int, Reason]:
    if not cells:
        return {}
    rows, fields = index.of(session), compared_fields(session)
    order = rows.shuffled(len(verdicts.verdict))
    if session.group_column is None:
        group, by_group, most = np.zeros(len(order), np.int32), [order], INLIERS
    else:
        group, most = rows.column(db, session.group_column).codes, INLIERS_OF_A_GROUP
        by_group = rows.part(
            "groups", lambda: np.split(order[np.argsort(group[order], kind="stable")], np.bincount(group).cumsum())
        )
    most = int(np.clip(INLIERS_CELLS // max(1, len(fields)), FEWEST_INLIERS, most))
    context = np.array(_context_inliers(db, session, verdicts), np.intp)
    wanted: dict[int, dict[int, Cells]] = defaultdict(dict)
    for row, values in cells.items():
        wanted[group.item(row)][row] = values

    # A sample seldom changes from one step to the next, so its explainer is kept.
    slot_for = rows.part("explainers", lambda: lru_cache(EXPLAINERS_KEPT)(lambda *samples: list[Explainer]()))
    found: dict[int, Reason] = {}
    for code, theirs in wanted.items():
        members = by_group[code]
        flagged = verdicts.verdict[members] == Verdict.OUTLIER.value
        landmarks = tuple(context[group[context] == code][:CONTEXT_INLIERS].tolist())
        inliers, outliers = tuple(members[~flagged][:most].tolist()), tuple(members[flagged][:OUTLIERS].tolist())
        if not (slot := slot_for(landmarks, inliers, outliers)):
            sample = rows.sampled(db, inliers + landmarks)
            slot.append(Explainer(fields, sample, rows.sampled(db, outliers).values(), landmarks))
        found |= slot[0].explain(theirs)
    return found


def in_words(reason: Reason) -> str:
    """As in `distance 0; similar rows have 0.8 to 4.1`."""
    if not reason.findings:
        return ""
    first = reason.findings[0]
    return first.text if first.stands_out else f"least usual: {first.text}"


def _context_inliers(db: Db, session: Session, verdicts: Verdicts) -> list[int]:
    """Examples of the kinds that belong: each kind's first, then the others."""
    belonging = kinds.of_session(session.id).filter_by(belongs=True).with_only_columns(SessionKind.examples)
    ranked = [(rank, row) for examples in db.scalars(belonging) for rank, row in enumerate(examples)]
    return [row for _, row in sorted(ranked, key=lambda entry: entry[0]) if verdicts.verdict[row] != Verdict.OUTLIER]
