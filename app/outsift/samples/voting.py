"""The job in which a sample session's simulated annotators answer its open questions. They are never wrong."""

from contextlib import suppress

from sqlalchemy import select

from outsift.base.errors import Conflict
from outsift.datasets import service as datasets
from outsift.samples import table
from outsift.sessions.models import Session
from outsift.sessions.questions import queue
from outsift.sessions.questions import service as questions
from outsift.sessions.questions.models import Question, QuestionStatus
from outsift.storage.db import writing


def run(session_id: int) -> None:
    with writing() as db:
        session = db.get(Session, session_id, with_for_update={"key_share": True})
        if session is None:
            return
        voters = [user for user in queue.awaited(db, session_id) if user.simulated]
        for question in db.scalars(select(Question).filter_by(session_id=session_id, status=QuestionStatus.OPEN)).all():
            rows = datasets.rows_at(db, session.dataset_id, [question.target, *question.options])
            products = {row: table.product_of(cells) for row, cells in rows.items()}
            same = [option for option in question.options if products[option] is products[question.target]]
            for voter in voters:
                with suppress(Conflict):  # people whom the admin added have taken the places
                    questions.answer(db, voter, question.id, same)


def fail(session_id: int, message: str) -> None:
    """Fail the session, whose Retry takes a step and so queues this job again."""
    with writing() as db:
        if session := db.get(Session, session_id):
            session.error = f"The simulated annotators could not vote. {message}"
