"""Keeping a question's count, status and pair labels in step with its answers. The caller holds the session's lock."""

from collections.abc import Iterator, Sequence

from sqlalchemy import delete, insert

from outsift.core.voting import majority
from outsift.sessions.models import Session
from outsift.sessions.questions.models import Answer, PairLabel, Question, QuestionStatus
from outsift.storage.db import Db, batches

_ADD_LABELS = insert(PairLabel)


def places(session: Session, ticks: Sequence[int], answers: int) -> int:
    """How many answers a question takes, given those that it has."""
    if not session.stop_at_agreement:
        return session.votes
    weakest_lead = min(max(count, answers - count) for count in ticks)
    return answers + max(0, session.votes // 2 + 1 - weakest_lead)


def count(session: Session, question: Question, answer: Answer, sign: int) -> None:
    """Add an answer to its question (sign 1) or take it away (sign -1). Call `conclude` afterwards."""
    question.ticks = [
        ticks + sign * (row in answer.same) for row, ticks in zip(question.options, question.ticks, strict=True)
    ]
    question.answers += sign
    question.votes = places(session, question.ticks, question.answers)
    session.answers += sign


def conclude(db: Db, session: Session, questions: Sequence[Question]) -> None:
    """Close those that have all their votes or the admin's word, and open the others."""
    for ids in batches([question.id for question in questions if question.status is QuestionStatus.CLOSED]):
        db.execute(
            delete(PairLabel).where(PairLabel.question_id.in_(ids)), execution_options={"synchronize_session": False}
        )
    labels: list[dict[str, int]] = []
    for question in questions:
        is_open = question.answers < question.votes and question.settled is None
        session.open_questions += is_open - (question.status is QuestionStatus.OPEN)
        question.status = QuestionStatus.OPEN if is_open else QuestionStatus.CLOSED
        disagreement = any(0 < ticks < question.answers for ticks in question.ticks)
        question.split = disagreement and not is_open and question.settled is None
        if not is_open:
            labels.extend(_labels(question))
    if labels:
        db.connection().execute(_ADD_LABELS, labels)


def _labels(question: Question) -> Iterator[dict[str, int]]:
    for option, ticks in zip(question.options, question.ticks, strict=True):
        yield {
            "question_id": question.id,
            "session_id": question.session_id,
            "target": question.target,
            "option": option,
            "same": majority(ticks, question.answers) if question.settled is None else option in question.settled,
            "ticks": ticks,
            "answers": question.answers,
            "by_admin": question.settled is not None,
        }
