"""What an annotator did last, for Undo and the list of recent answers."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, select

from outsift.accounts.models import User
from outsift.sessions.models import Session
from outsift.sessions.questions import service
from outsift.sessions.questions.models import Answer, Question, QuestionStatus, Skip
from outsift.storage.db import Db


@dataclass(frozen=True)
class Done:
    """An answer or a skip."""

    handed: service.Handed
    at: datetime
    skipped: bool
    changes: int
    """How many earlier sets of ticks Undo can go back through."""
    reversible: bool


def latest(db: Db, user: User, session: Session, limit: int) -> list[Done]:
    """The last thing done comes first."""
    answers = select(Answer, Question).join(Question).where(Answer.session_id == session.id)
    done = [
        Done(
            service.hand(session, question, user, given),
            given.at,
            skipped=False,
            changes=len(given.earlier or ()),
            reversible=given.counted and not question.frozen,
        )
        for given, question in db.execute(
            answers.where(Answer.annotator_id == user.id).order_by(Answer.at.desc()).limit(limit)
        )
    ]
    answered_since = exists().where(Answer.question_id == Skip.question_id, Answer.annotator_id == user.id)
    skips = select(Skip.at, Question).join(Question).where(Skip.session_id == session.id, Skip.annotator_id == user.id)
    for at, question in db.execute(
        skips.where(Skip.at.is_not(None), ~answered_since).order_by(Skip.at.desc()).limit(limit)
    ):
        assert at is not None
        is_open = question.status is QuestionStatus.OPEN
        done.append(Done(service.hand(session, question, user), at, skipped=True, changes=0, reversible=is_open))
    return sorted(done, key=lambda each: each.at, reverse=True)[:limit]
