"""An annotator's side of a session: taking a question, then answering, skipping or undoing."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Integer, bindparam, delete, exists, func, insert, select

from outsift.accounts.models import Someone, User
from outsift.base.errors import Conflict, NotFound, Refused
from outsift.base.settings import settings
from outsift.core.step import Method
from outsift.sessions.models import Member, Session
from outsift.sessions.questions import counting, queue
from outsift.sessions.questions.models import Answer, Question, QuestionStatus, Skip
from outsift.sessions.stepping import note_evidence, request_step
from outsift.storage.db import Db, find, get, now, save, store

MOST_CHANGES_KEPT = 20

# These run for every answer, so they are built once.
_ME = bindparam("me", type_=Integer)
_HOLDS_OF_OTHERS = (
    select(func.count())
    .join_from(Member, User)
    .where(
        User.active,
        Member.session_id == bindparam("session"),
        Member.user_id != _ME,
        Member.held_until > bindparam("now"),
    )
)
_HELD_BY_OTHERS = _HOLDS_OF_OTHERS.where(Member.last_question_id == bindparam("question"))
_FIRST_FREE = (
    select(Question)
    .where(
        Question.session_id == bindparam("session"),
        Question.status == QuestionStatus.OPEN,
        Question.id >= bindparam("start"),
        ~exists().where(Answer.question_id == Question.id, Answer.annotator_id == _ME),
        ~exists().where(Skip.question_id == Question.id, Skip.annotator_id == _ME),
        Question.answers + _HOLDS_OF_OTHERS.where(Member.last_question_id == Question.id).scalar_subquery()
        < Question.votes,
    )
    .order_by(Question.id)
    .limit(1)
)
_FIRST_NOT_LEFT_TO_OTHERS = _FIRST_FREE.where(
    exists().where(Member.session_id == Question.session_id, Member.user_id == _ME, ~queue.LEFT_TO_OTHERS)
)
# Postgres locks in the order given, the session first, and reads each locked row anew if it had to wait.
_AT_SESSION = (
    select(Session, Member)
    .join(Member)
    .where(Session.id == bindparam("session"), Member.user_id == _ME)
    .with_for_update(key_share=True, of=[Session, Member])
    .execution_options(populate_existing=True)
)
_AT_QUESTION = (
    select(Session, Member, Question)
    .join_from(Session, Member)
    .join_from(Session, Question)
    .where(Question.id == bindparam("question"), Member.user_id == _ME)
    .with_for_update(key_share=True, of=[Session, Member, Question])
    .execution_options(populate_existing=True)
)
_ADD_ANSWER = insert(Answer)
_SESSION_OF_QUESTION = (
    select(Session)
    .where(Session.id == select(Question.session_id).where(Question.id == bindparam("question")).scalar_subquery())
    .with_for_update(key_share=True)
)


@dataclass(frozen=True)
class Handed:
    """A question as one annotator sees it."""

    session: Session
    id: int
    target: int
    options: list[int]
    """In this annotator's own order, which is the same each time."""
    same: Sequence[int] = ()
    """What they ticked, if they have answered it before."""


def membership(db: Db, user: Someone, session_id: int) -> Member:
    return _taking_part(get(db, Member, session_id, user.id))


def _taking_part(member: Member | None) -> Member:
    if member is None:
        raise NotFound("You are not an annotator of that session, or it has been deleted.")
    if not member.takes_part:
        raise NotFound("The admin has taken you off that session, so it has no more questions for you.")
    return member


def next_question(db: Db, user: Someone, session_id: int) -> Handed | None:
    """Hold a place for this annotator, or give the question on which they hold one."""
    found = db.execute(_AT_SESSION, {"session": session_id, "me": user.id}).first()
    session, member = found or (find(db, Session, session_id), None)
    member = _taking_part(member)
    if session.paused:
        return None
    # Going on from their last question saves passing over all that they have answered; the rest comes at the end.
    question = _first_free(db, member, member.last_question_id) or _first_free(db, member, 0)
    if question is None:
        if session.evidence > session.evidence_read and session.settings.method is Method.ADAPTIVE:
            request_step(db, session)
        return None
    if not member.holds(question.id):
        _hold(db, member, question)
    return hand(session, question, user)


def _first_free(db: Db, member: Member, start: int) -> Question | None:
    asking = {"session": member.session_id, "me": member.user_id, "now": now(), "start": start}
    question = db.scalar(_FIRST_FREE, asking)
    return db.scalar(_FIRST_NOT_LEFT_TO_OTHERS, asking) if question and question.has_prior_judges else question


def answer(db: Db, user: Someone, question_id: int, same: Collection[int]) -> bool:
    """Store an answer, and say whether it is their first to this question. A repeat replaces the earlier one."""
    session, member, question = _locked(db, user, question_id)
    ticked = checked_ticks(question, same)
    is_held = member.holds(question_id)  # and so has no answer of theirs
    if not is_held and (given := get(db, Answer, question_id, user.id)):
        if given.same != ticked:
            before = {"same": given.same, "at": given.at.isoformat()}
            _replace(db, session, question, given, ticked, now())
            given.earlier = [*(given.earlier or [])[1 - MOST_CHANGES_KEPT :], before]
        return False
    if not _has_place(db, member, question):
        raise Conflict("This question is no longer wanted.")
    seconds = (now() - member.held_since).total_seconds() if member.held_since and is_held else None
    key = {"question_id": question_id, "annotator_id": user.id, "session_id": session.id}
    db.connection().execute(_ADD_ANSWER, key | {"same": ticked, "seconds": seconds})
    _release(db, member, question)
    _count(db, session, question, Answer(same=ticked), 1)
    save(db, question)
    save(db, session)
    return True


def skip(db: Db, user: Someone, question_id: int) -> None:
    """Cast no vote, and leave the place to someone else."""
    session, member, question = _locked(db, user, question_id)
    if get(db, Answer, question_id, user.id):
        raise Conflict("You have answered this question. Undo your answer first.")
    db.merge(Skip(question_id=question_id, annotator_id=user.id, session_id=session.id, at=now()))
    _release(db, member, question)


def undo(db: Db, user: Someone, question_id: int) -> Handed:
    """Take back an answer or a skip, and hold the place again."""
    session, member, question = _locked(db, user, question_id)
    given = get(db, Answer, question_id, user.id)
    if given:
        _check_changeable(question, given)
        db.delete(given)
        _count(db, session, question, given, -1)
    if not _has_place(db, member, question):
        raise Conflict("Others have finished this question in the meantime.")
    db.execute(delete(Skip).filter_by(question_id=question_id, annotator_id=user.id))
    _hold(db, member, question)
    return hand(session, question, user, given)


def undo_change(db: Db, user: Someone, question_id: int, changes: int) -> Handed:
    """Put back the ticks that an answer had before its change number `changes`. A repeat does nothing more."""
    session, _, question = _locked(db, user, question_id)
    given = get(db, Answer, question_id, user.id)
    if given is None:
        raise Conflict("That answer has been taken back already.")
    if given.earlier and len(given.earlier) == changes:
        *given.earlier, before = given.earlier
        _replace(db, session, question, given, before["same"], datetime.fromisoformat(before["at"]))
    return hand(session, question, user, given)


def locked_question(db: Db, question_id: int) -> tuple[Session, Question]:
    # The question is read after the lock is won, or its counts could be stale.
    session = db.scalar(_SESSION_OF_QUESTION, {"question": question_id})
    if session is None:
        raise NotFound(f"There is no question {question_id}. Its session may have been deleted.")
    return session, find(db, Question, question_id)


def checked_ticks(question: Question | Handed, same: Collection[int]) -> list[int]:
    if strays := set(same) - set(question.options):
        raise Refused(f"Row {min(strays)} is not an option of this question.")
    return sorted(set(same))


def _locked(db: Db, user: Someone, question_id: int) -> tuple[Session, Member, Question]:
    found = db.execute(_AT_QUESTION, {"question": question_id, "me": user.id}).first()
    session, question = locked_question(db, question_id) if found is None else (found[0], found[2])
    member = None if found is None else found[1]
    return session, _taking_part(member), question


def _has_place(db: Db, member: Member, question: Question) -> bool:
    if question.status is not QuestionStatus.OPEN:
        return False
    if member.holds(question.id):
        return True
    asking = {"session": member.session_id, "me": member.user_id, "now": now(), "question": question.id}
    return question.answers + db.scalars(_HELD_BY_OTHERS, asking).one() < question.votes


def _count(db: Db, session: Session, question: Question, given: Answer, sign: int) -> None:
    counting.count(session, question, given, sign)
    counting.conclude(db, session, [question])
    note_evidence(db, session)


def _replace(db: Db, session: Session, question: Question, given: Answer, same: list[int], at: datetime) -> None:
    _check_changeable(question, given)
    counting.count(session, question, given, -1)
    given.same, given.at = same, at
    _count(db, session, question, given, 1)


def _check_changeable(question: Question, given: Answer) -> None:
    if question.frozen:
        raise Conflict("That answer has been used by a finished stage, so it can no longer change.")
    if not given.counted:
        raise Conflict("Someone else's answer has taken the place of yours on this question.")


def _hold(db: Db, member: Member, question: Question) -> None:
    since = now()
    until = since + timedelta(seconds=settings().hold_seconds)
    store(db, member, last_question_id=question.id, held_since=since, held_until=until)


def _release(db: Db, member: Member, question: Question) -> None:
    if member.last_question_id == question.id:
        store(db, member, held_until=None)


def hand(session: Session, question: Question, user: Someone, given: Answer | None = None) -> Handed:
    order = random.Random(f"{question.id} {user.id}").sample(question.options, len(question.options))
    return Handed(session, question.id, question.target, order, given.same if given else ())
