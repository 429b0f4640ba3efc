"""Where a session stands: its stages, its pace, and who or what it waits for."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from sqlalchemy import func, select, union_all

from outsift.accounts.models import User
from outsift.core.stages import STAGES
from outsift.sessions.models import Session, Status, Transition
from outsift.sessions.questions import queue
from outsift.sessions.questions.models import Answer, Question, QuestionStatus
from outsift.sessions.workbench import marks
from outsift.storage.db import Db

LOG_LINES = 8
ANSWERS_TIMED = 100
FEWEST_ANSWERS_TIMED = 3


@dataclass(frozen=True)
class Overview:
    stages: list[tuple[str, str, str]]
    """Each stage's title, state (done, current, failed or ahead) and last log line."""
    log: Sequence[Transition]
    curve: list[tuple[int, int]]
    """Questions answered and outliers found, at each step that changed either."""
    bounds: list[tuple[int, int | None, int | None]]
    """Questions answered, and the bound and the best guess of missed outliers, from just before the audit began."""
    awaited: Sequence[User]
    marked: int
    open_answers: int
    seconds_left: float | None
    """For the questions open now, if all the awaited annotators work at the session's recent pace."""


def overview(db: Db, session: Session) -> Overview:
    transitions = select(Transition).filter_by(session_id=session.id)
    figures = (Transition.closed_questions, Transition.outliers, Transition.missed_at_most, Transition.missed_estimate)
    steps = db.execute(transitions.with_only_columns(*figures).order_by(Transition.version))
    points = list({step.closed_questions: step for step in steps}.values())
    first_bound = next((at for at, point in enumerate(points) if point.missed_at_most is not None), 0)
    unfilled = select(func.sum(Question.votes - Question.answers)).filter_by(
        session_id=session.id, status=QuestionStatus.OPEN
    )
    open_answers, awaited, pace = (
        db.scalar(unfilled) or 0,
        queue.awaited(db, session.id),
        _seconds_an_answer(db, session),
    )
    return Overview(
        stages=_stages(db, session),
        log=db.scalars(transitions.order_by(Transition.version.desc()).limit(LOG_LINES)).all(),
        curve=[(questions, outliers) for questions, outliers, *_ in points],
        bounds=[(questions, at_most, guess) for questions, _, at_most, guess in points[max(0, first_bound - 1) :]],
        awaited=awaited,
        marked=int(np.count_nonzero(marks.of(db, session).verdict)),
        open_answers=open_answers,
        seconds_left=pace * open_answers / len(awaited) if pace and awaited else None,
    )


def _seconds_an_answer(db: Db, session: Session) -> float | None:
    closed = select(Question.id).filter_by(session_id=session.id, status=QuestionStatus.CLOSED)
    latest = closed.order_by(Question.id.desc()).limit(ANSWERS_TIMED)
    opened = select(Question.id).filter_by(session_id=session.id, status=QuestionStatus.OPEN)
    first = opened.order_by(Question.id).limit(ANSWERS_TIMED)
    timed = union_all(*(select(Answer.seconds).where(Answer.question_id.in_(some)) for some in (latest, first)))
    times = [seconds for seconds in db.scalars(timed) if seconds is not None]
    return median(times) if len(times) >= FEWEST_ANSWERS_TIMED else None


def _stages(db: Db, session: Session) -> list[tuple[str, str, str]]:
    last = select(func.max(Transition.version)).filter_by(session_id=session.id).group_by(Transition.stage)
    lines = (
        select(Transition.stage, Transition.text).filter_by(session_id=session.id).where(Transition.version.in_(last))
    )
    notes, titles = dict(db.execute(lines).all()), STAGES[session.settings.method]
    titles = titles | ({"rounds": "Mark the suspects"} if session.settings.alone else {})
    current = len(titles) if session.status is Status.DONE else list(titles).index(session.stage or next(iter(titles)))
    active = "failed" if session.error else "current"
    skipped = {"audit"} if session.status is Status.DONE and not session.audited_rows else set()
    return [
        (title, "ahead", "No sample was audited.")
        if stage in skipped
        else (
            title,
            "done" if place < current else active if place == current else "ahead",
            notes.get(stage, "") if place <= current else "",
        )
        for place, (stage, title) in enumerate(titles.items())
    ]
