"""A session's verdicts, counted, listed and traced back to the votes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, union_all

from outsift.base.errors import NotFound
from outsift.core.step import NO_KIND, Decider, Verdict, Verdicts
from outsift.datasets import service as datasets
from outsift.datasets.schemas import Row
from outsift.sessions.models import Session
from outsift.sessions.questions.models import PairLabel
from outsift.sessions.results.reasons import reasons
from outsift.storage.db import Db

MOST_SEARCH_HITS = 1000
VERDICT_WORDS = [verdict.name.lower() for verdict in Verdict]
DECIDER_WORDS = [None if decider is Decider.NOBODY else decider.name.lower() for decider in Decider]

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Counts:
    """How far people have looked. The first four add up to the dataset's rows."""

    by_annotators: int
    by_admin: int
    by_model: int
    undecided: int
    never_shown: int
    """Rows that were in no answered question, and that the admin neither decided nor saw as examples of a kind."""
    outliers: int
    outliers_by_model: int


@dataclass(frozen=True)
class Comparison:
    """A pair label, seen from one of its two rows."""

    question_id: int
    other: int
    same: bool
    ticks: int
    answers: int
    by_admin: bool


class Judged(Row):
    """A row with its verdict and all that lies behind it."""

    verdict: str
    decided_by: str | None
    kind: int | None
    score: float
    nearest_context_inliers: list[int]
    differing_columns: list[int]
    comparisons: list[Comparison]


def judge(db: Db, session: Session, verdicts: Verdicts, rows: Sequence[int]) -> list[Judged]:
    if missing := [row for row in rows if row >= len(verdicts.verdict)]:
        raise NotFound(f"The dataset has no row {missing[0]}.")
    cells = datasets.rows_at(db, session.dataset_id, rows)
    why, compared = reasons(db, session, verdicts, cells), comparisons(db, session, rows)
    return [
        Judged(
            row=row,
            values=cells[row],
            verdict=VERDICT_WORDS[verdicts.verdict[row]],
            decided_by=DECIDER_WORDS[verdicts.decided_by[row]],
            kind=None if verdicts.kind[row] == NO_KIND else verdicts.kind.item(row),
            score=verdicts.score.item(row),
            nearest_context_inliers=why[row].nearest,
            differing_columns=why[row].differing,
            comparisons=compared[row],
        )
        for row in rows
    ]


def counts(session: Session, verdicts: Verdicts) -> Counts:
    def decided_by(decider: Decider, among: NDArray[np.bool_] | bool = True) -> int:
        return int(np.count_nonzero((verdicts.decided_by == decider.value) & among))

    outliers = verdicts.verdict == Verdict.OUTLIER.value
    return Counts(
        by_annotators=decided_by(Decider.ANNOTATORS),
        by_admin=decided_by(Decider.ADMIN),
        by_model=decided_by(Decider.MODEL),
        undecided=decided_by(Decider.NOBODY),
        never_shown=len(verdicts.verdict) - session.rows_seen,
        outliers=int(np.count_nonzero(outliers)),
        outliers_by_model=decided_by(Decider.MODEL, outliers),
    )


def outliers(verdicts: Verdicts) -> Rows:
    return np.flatnonzero(verdicts.verdict == Verdict.OUTLIER.value)


def outliers_of_each_kind(verdicts: Verdicts) -> Counter[int]:
    return Counter(verdicts.kind[outliers(verdicts)].tolist())


def outliers_by_kind(
    db: Db, session: Session, verdicts: Verdicts, search: str = "", decider: Decider | None = None
) -> Rows:
    """The kind with the most outliers first and rows of no kind last; within a kind, the most suspect first."""
    rows = outliers(verdicts)
    if decider:
        rows = rows[verdicts.decided_by[rows] == decider.value]
    kinds, inverse, sizes = np.unique(verdicts.kind[rows], return_inverse=True, return_counts=True)
    sizes[kinds == NO_KIND] = 0
    rows = rows[np.lexsort((-verdicts.score[rows], inverse, -sizes[inverse]))]
    return (
        np.array(datasets.search(db, session.dataset_id, search, rows.tolist(), MOST_SEARCH_HITS), np.intp)
        if search
        else rows
    )


def comparisons(db: Db, session: Session, rows: Collection[int] | None = None) -> dict[int, list[Comparison]]:
    """What people said of these rows, or of all, in the order asked."""
    sides = []
    for row, other in ((PairLabel.target, PairLabel.option), (PairLabel.option, PairLabel.target)):
        votes = (PairLabel.same, PairLabel.ticks, PairLabel.answers, PairLabel.by_admin)
        side = select(row, PairLabel.question_id, other.label("other"), *votes).where(
            PairLabel.session_id == session.id
        )
        sides.append(side if rows is None else side.where(row.in_(rows)))
    found: dict[int, list[Comparison]] = defaultdict(list)
    for label in db.execute(union_all(*sides).order_by("question_id", "other")):
        found[label[0]].append(Comparison(*label[1:]))
    return found


def question_ids(compared: Sequence[Comparison]) -> list[int]:
    return list(dict.fromkeys(comparison.question_id for comparison in compared))
