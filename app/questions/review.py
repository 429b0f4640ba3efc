"""The admin's side of the answers: settling a question, and setting an annotator's votes aside."""

from collections.abc import Collection

from sqlalchemy import Select, exists, select

from app.db import Db
from app.errors import Conflict
from app.questions import counting
from app.questions.models import Answer, PairLabel, Question, QuestionStatus
from app.questions.service import checked_ticks, locked_question
from app.sessions.models import Member, Session
from app.sessions.stepping import note_evidence


def split(session_id: int) -> Select[Question]:
    """Closed questions with a box on which the annotators disagreed, and which the admin has not settled."""
    disputed = exists().where(
        PairLabel.question_id == Question.id, PairLabel.ticks > 0, PairLabel.ticks < PairLabel.answers
    )
    closed = select(Question).filter_by(session_id=session_id, status=QuestionStatus.CLOSED, frozen=False)
    return closed.where(Question.settled.is_(None), disputed)


def settle(db: Db, question_id: int, same: Collection[int]) -> Session:
    """Put the admin's ticks in place of the majority. The annotators' answers are kept."""
    session, question = locked_question(db, question_id)
    if question.frozen or question.status is QuestionStatus.WITHDRAWN:
        raise Conflict("This question no longer bears on any verdict.")
    was_closed = question.status is QuestionStatus.CLOSED
    question.settled = checked_ticks(question, same)
    counting.conclude(db, session, [question])
    note_evidence(db, session, step_now=was_closed)
    return session


def set_aside(db: Db, session: Session, member: Member, aside: bool) -> None:
    """Stop counting a person's answers, so that their questions reopen, or count them again where a place is free."""
    member.set_aside, member.held_until = aside, None
    theirs = (
        select(Answer, Question)
        .join(Question)
        .where(Answer.session_id == session.id, Answer.annotator_id == member.user_id)
    )
    changed = []
    for answer, question in db.execute(theirs.where(Answer.counted == aside, ~Question.frozen)).all():
        if aside or (question.answers < question.votes and question.status is not QuestionStatus.WITHDRAWN):
            answer.counted = not aside
            counting.count(session, question, answer, -1 if aside else 1)
            changed.append(question)
    if changed:
        counting.conclude(db, session, changed)
        note_evidence(db, session, step_now=True)
