"""A session's downloads. Verdicts are read once, so an export is of one moment however long it streams."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

import numpy as np
from fastapi import Response
from sqlalchemy import Row, Select, select

from outsift.accounts.models import User
from outsift.core.explain.reasons import Reason
from outsift.core.step import NO_KIND, Verdict, Verdicts
from outsift.datasets import export
from outsift.datasets.models import Dataset
from outsift.datasets.rows import stream
from outsift.sessions import kind_names
from outsift.sessions.models import Session
from outsift.sessions.questions.models import Answer, PairLabel, Question
from outsift.sessions.results import service
from outsift.sessions.results.reasons import in_words, reasons
from outsift.storage.db import batches, find, reading

OUR_COLUMNS = [
    "outsift_verdict",
    "outsift_decided_by",
    "outsift_kind",
    "outsift_score",
    "outsift_row",
    "outsift_questions",
    "outsift_kind_name",
    "outsift_reason",
    "outsift_reason_column",
]
ANSWER_COLUMNS = ["question", "annotator_id", "annotator", "target_row", "option_row", "same"]
MORE_ANSWER_COLUMNS = ["counted", "simulated", "stage", "round", "seconds", "answered_at"]
LABEL_COLUMNS = ["question", "target_row", "option_row", "same", "ticks", "answers", "decided_by", "stage"]
QUESTIONS_AT_A_TIME = 2000
REASONS_AT_A_TIME = 2000


class Which(StrEnum):
    OUTLIERS = "outliers"
    ALL = "all"
    CLEANED = "cleaned"


def rows(session_id: int, which: Which, format: export.Format) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        dataset, verdicts = find(db, Dataset, session.dataset_id), service.standing(db, session)
        compared = {} if which is Which.CLEANED else service.comparisons(db, session)
        names = {} if which is Which.CLEANED else kind_names.names(db, session_id)
    filename = f"{session.name} - {'all rows' if which is Which.ALL else which}"
    if which is Which.CLEANED:
        kept = np.flatnonzero(verdicts.verdict != Verdict.OUTLIER)
        return export.download_rows(dataset, filename, kept, [], lambda _: (), format)

    why = _Reasons(dataset, session_id, verdicts)

    def ours(row: int) -> Sequence[object]:
        kind, decider = verdicts.kind.item(row), verdicts.decided_by.item(row)
        return (
            service.VERDICT_WORDS[verdicts.verdict.item(row)],
            service.DECIDER_WORDS[decider],
            "" if kind == NO_KIND else kind,
            round(verdicts.score.item(row), 4),
            row,
            " ".join(map(str, service.question_ids(compared[row]))) if row in compared else "",
            names.get(kind, ""),
            *why.of(row),
        )

    positions = range(dataset.rows) if which is Which.ALL else service.outliers(verdicts)
    return export.download_rows(dataset, filename, positions, OUR_COLUMNS, ours, format)


class _Reasons:
    """The outliers' reasons, worked out a batch at a time as an export reaches them."""

    def __init__(self, dataset: Dataset, session_id: int, verdicts: Verdicts) -> None:
        self._dataset, self._session_id, self._verdicts = dataset, session_id, verdicts
        self._outliers = service.outliers(verdicts)
        self._batch: dict[int, Reason] = {}

    def of(self, row: int) -> tuple[str, str]:
        """The reason in words, and the name of its column."""
        if self._verdicts.verdict.item(row) != Verdict.OUTLIER:
            return "", ""
        if row not in self._batch:
            cells = dict(stream(self._dataset, self._outliers[self._outliers >= row][:REASONS_AT_A_TIME].tolist()))
            with reading() as db:
                self._batch = reasons(db, find(db, Session, self._session_id), self._verdicts, cells)
        reason = self._batch[row]
        return in_words(reason), self._dataset.names[reason.findings[0].column] if reason.findings else ""


def answers(session_id: int, format: export.Format) -> Response:
    given = (
        Answer.same,
        Answer.counted,
        Answer.seconds,
        Answer.at,
        User.id.label("user_id"),
        User.name,
        User.simulated,
    )
    asked = (Question.id, Question.target, Question.options, Question.stage, Question.round)
    query = select(*asked, *given).join_from(Question, Answer).join(User).order_by(Question.id, User.id)
    name, found = _by_question(session_id, query)
    lines = (
        (a.id, a.user_id, a.name, a.target, option, int(option in a.same), *rest)
        for a in found
        for rest in [
            (
                int(a.counted),
                int(a.simulated),
                a.stage,
                a.round,
                a.seconds and round(a.seconds, 1),
                a.at.isoformat(timespec="seconds"),
            )
        ]
        for option in a.options
    )
    return export.download(f"{name} - answers", ANSWER_COLUMNS + MORE_ANSWER_COLUMNS, lines, format)


def pair_labels(session_id: int, format: export.Format) -> Response:
    query = select(PairLabel.__table__, Question.stage).join(Question).order_by(Question.id, PairLabel.option)
    name, found = _by_question(session_id, query)
    lines = (
        (
            p.question_id,
            p.target,
            p.option,
            int(p.same),
            p.ticks,
            p.answers,
            "admin" if p.by_admin else "annotators",
            p.stage,
        )
        for p in found
    )
    return export.download(f"{name} - pair labels", LABEL_COLUMNS, lines, format)


def _by_question(session_id: int, query: Select[*tuple[Any, ...]]) -> tuple[str, Iterator[Row[*tuple[Any, ...]]]]:
    """The session's name, and the query's rows for its questions, with no transaction held between batches."""
    with reading() as db:
        name = find(db, Session, session_id).name
        ids = db.scalars(select(Question.id).filter_by(session_id=session_id).order_by(Question.id)).all()

    def found() -> Iterator[Row[*tuple[Any, ...]]]:
        for batch in batches(ids, QUESTIONS_AT_A_TIME):
            with reading() as db:
                lines = db.execute(query.where(Question.id.in_(batch))).all()
            yield from lines

    return name, found()
