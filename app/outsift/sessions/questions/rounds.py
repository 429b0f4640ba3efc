"""What a transition does with questions: it reads their tallies, then asks, withdraws and freezes."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import insert, select, update

from outsift.core import step
from outsift.sessions.models import Member, Session
from outsift.sessions.questions.counting import conclude, places
from outsift.sessions.questions.models import Answer, PriorJudge, Question, QuestionStatus
from outsift.storage.db import Db, batches, now


def tallies(db: Db, session: Session) -> list[step.Tally]:
    q = Question
    query = select(q.id, q.target, q.options, q.ticks, q.answers, q.status, q.settled).order_by(q.id)
    counted = select(Answer.question_id, Answer.annotator_id, Answer.same).filter_by(
        session_id=session.id, counted=True
    )
    said: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for question_id, annotator_id, same in db.execute(counted.order_by(Answer.question_id, Answer.annotator_id)):
        said[question_id][annotator_id] = same
    found = []
    for key, target, options, ticks, answers, status, settled in db.execute(
        query.where(q.session_id == session.id, q.status != QuestionStatus.WITHDRAWN)
    ):
        if settled is not None:
            answers = session.votes
            ticks = [answers * (option in settled) for option in options]
            said[key] = {step.ADMIN: settled}
        ballots = {who: tuple(option in same for option in options) for who, same in said[key].items()}
        closed = status is QuestionStatus.CLOSED
        found.append(step.Tally(key, target, tuple(options), tuple(ticks), answers, closed, ballots))
    return found


def ask(db: Db, session: Session, questions: Sequence[step.Question]) -> None:
    if not questions:
        return
    session.round += 1
    session.questions += len(questions)
    session.open_questions += len(questions)
    shared = {
        "session_id": session.id,
        "round": session.round,
        "stage": session.stage,
        "votes": places(session, [0], 0),
    }
    judges = [new.not_for - {step.ADMIN} for new in questions]
    rows = [
        shared
        | {"target": int(new.target), "options": new.options, "ticks": [0] * len(new.options), "one_off": new.one_off}
        | {"has_prior_judges": bool(prior)}
        for new, prior in zip(questions, judges, strict=True)
    ]
    if not any(judges):
        db.execute(insert(Question), rows)
        return
    ids = db.scalars(insert(Question).returning(Question.id, sort_by_parameter_order=True), rows)
    listed = zip(ids, judges, strict=True)
    db.execute(
        insert(PriorJudge), [{"question_id": id, "annotator_id": int(who)} for id, prior in listed for who in prior]
    )


def withdraw(db: Db, session: Session, ids: Sequence[int]) -> None:
    """A question that somebody has answered or holds stays."""
    held = select(Member.last_question_id).where(Member.session_id == session.id, Member.held_until > now())
    untouched = update(Question).filter_by(session_id=session.id, status=QuestionStatus.OPEN, answers=0)
    for batch in batches([int(key) for key in ids]):
        withdrawal = untouched.where(Question.id.in_(batch), Question.id.not_in(held))
        withdrawn = db.scalars(withdrawal.values(status=QuestionStatus.WITHDRAWN).returning(Question.id)).all()
        session.questions -= len(withdrawn)
        session.open_questions -= len(withdrawn)


def cut_short(db: Db, session: Session) -> None:
    """Leave no question open: one with answers closes on those, and the others are withdrawn even if held."""
    db.execute(update(Member).filter_by(session_id=session.id).values(held_until=None))
    opened = select(Question).filter_by(session_id=session.id, status=QuestionStatus.OPEN)
    withdraw(db, session, db.scalars(opened.with_only_columns(Question.id)).all())
    answered = db.scalars(opened).all()
    for question in answered:
        question.votes = question.answers
    conclude(db, session, answered)


def freeze(db: Db, session: Session) -> None:
    """Freeze the one-off questions, whose answers a step has now used."""
    closed = update(Question).filter_by(session_id=session.id, status=QuestionStatus.CLOSED, one_off=True, frozen=False)
    db.execute(closed.values(frozen=True))
