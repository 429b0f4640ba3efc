"""The admin's side of the answers: settling a question, and setting an annotator's votes aside."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import aliased

from outsift.accounts.models import User
from outsift.base.errors import Conflict
from outsift.sessions.models import Member, Session
from outsift.sessions.questions import counting
from outsift.sessions.questions.models import Answer, Question, QuestionStatus
from outsift.sessions.questions.service import checked_ticks, locked_question
from outsift.sessions.stepping import note_evidence
from outsift.storage.db import Db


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
    """Stop counting a person's answers, so that their questions reopen, or count them again, before any given since."""
    member.set_aside, member.held_until = aside, None
    answers = select(Answer, Question).join(Question).where(Answer.session_id == session.id, ~Question.frozen)
    changed = {}
    if aside:
        leaving = db.execute(answers.where(Answer.annotator_id == member.user_id, Answer.counted)).all()
    else:
        theirs = aliased(Answer)
        replacements = (
            answers.join(theirs, theirs.question_id == Question.id)
            .where(theirs.session_id == session.id, theirs.annotator_id == member.user_id, ~theirs.counted)
            .where(Answer.counted, Answer.at > theirs.at, Question.answers >= Question.votes)
        )
        leaving = list({found[1].id: found for found in db.execute(replacements.order_by(Answer.at))}.values())
    for answer, question in leaving:
        answer.counted = False
        counting.count(session, question, answer, -1)
        changed[question.id] = question
    # Anyone's displaced answer takes a free place, as its annotator cannot answer that question a second time.
    trusted = select(Member.user_id).filter_by(session_id=session.id, set_aside=False)
    displaced = answers.where(~Answer.counted, Answer.annotator_id.in_(trusted)).order_by(Answer.at)
    for answer, question in db.execute(displaced).all():
        if question.answers < question.votes and question.status is not QuestionStatus.WITHDRAWN:
            answer.counted = True
            counting.count(session, question, answer, 1)
            changed[question.id] = question
    if changed:
        counting.conclude(db, session, list(changed.values()))
        note_evidence(db, session, step_now=True)
