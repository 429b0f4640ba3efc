"""The admin's side of the answers: settling a question, and setting an annotator's votes aside."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, select

from app.accounts.models import User
from app.db import Db
from app.errors import Conflict
from app.questions import counting
from app.questions.models import Answer, Question, QuestionStatus
from app.questions.service import checked_ticks, locked_question
from app.sessions.models import Member, Session
from app.sessions.stepping import note_evidence


def split(session_id: int) -> Select[Question]:
    """The split votes that the admin could settle."""
    return select(Question).filter_by(session_id=session_id, split=True, frozen=False)


def answers_to(db: Db, questions: Sequence[Question]) -> dict[int, list[tuple[str, list[int]]]]:
    """For each question's id, who answered and what they ticked."""
    given: dict[int, list[tuple[str, list[int]]]] = {question.id: [] for question in questions}
    query = select(Answer.question_id, User.name, Answer.same).join(User).order_by(User.folded_name)
    for question_id, name, same in db.execute(query.where(Answer.question_id.in_(given), Answer.counted)):
        given[question_id].append((name, same))
    return given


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
