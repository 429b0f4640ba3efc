"""A session's verdicts, counted, listed and traced back to the votes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select, union_all

from outsift.base.errors import NotFound
from outsift.core.explain.reasons import Finding
from outsift.core.step import NO_KIND, Decider, Verdict, Verdicts
from outsift.datasets import service as datasets
from outsift.datasets.schemas import Row
from outsift.sessions import origin
from outsift.sessions.models import Session
from outsift.sessions.questions.models import PairLabel
from outsift.sessions.results.reasons import in_words, reasons
from outsift.sessions.workbench import marks
from outsift.storage.db import Db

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
    """The column that most explains the verdict comes first."""
    reason: str
    findings: list[Finding]
    """For each differing column, its cell and what is usual."""
    marked: bool
    comparisons: list[Comparison]


def standing(db: Db, session: Session) -> Verdicts:
    """The verdicts to show and export. A mark is in them at once, though no step has read it yet."""
    verdicts = origin.verdicts(db, session)
    if session.evidence == session.evidence_read:
        return verdicts
    marked = marks.of(db, session)
    unread = marked.evidence > session.evidence_read
    return replace(
        verdicts,
        verdict=np.where(unread, marked.verdict, verdicts.verdict),
        decided_by=np.where(unread, np.int8(Decider.ADMIN), verdicts.decided_by),
    )


def judge(db: Db, session: Session, verdicts: Verdicts, rows: Sequence[int]) -> list[Judged]:
    if missing := [row for row in rows if row >= len(verdicts.verdict)]:
        raise NotFound(f"The dataset has no row {missing[0]}.")
    cells = datasets.rows_at(db, session.dataset_id, rows)
    why, compared = reasons(db, session, verdicts, cells), comparisons(db, session, rows)
    marked = marks.of(db, session).verdict
    return [
        Judged(
            row=row,
            values=cells[row],
            verdict=VERDICT_WORDS[verdicts.verdict[row]],
            decided_by=DECIDER_WORDS[verdicts.decided_by[row]],
            kind=None if verdicts.kind[row] == NO_KIND else verdicts.kind.item(row),
            score=verdicts.score.item(row),
            nearest_context_inliers=list(why[row].nearest),
            differing_columns=[finding.column for finding in why[row].findings],
            reason=in_words(why[row]),
            findings=list(why[row].findings),
            marked=bool(marked[row]),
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
