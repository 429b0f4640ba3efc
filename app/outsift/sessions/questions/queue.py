"""Who can still answer what: each annotator's queue, and the questions that too few people are left for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, bindparam, exists, false, func, select
from sqlalchemy.orm import aliased

from outsift.accounts.models import User
from outsift.sessions.models import Member, Session, Status
from outsift.sessions.questions.models import Answer, PriorJudge, Question, QuestionStatus, Skip
from outsift.storage.db import Db, UtcDateTime, now

COUNTED_UP_TO = 1000
"""Queues are counted this far, so that a page costs the same in a session of any size."""
GUEST_AWAITED_MINUTES = 30
"""Crowd workers leave without a word, so one who has taken no question for this long is no longer waited for."""
PRESENT_MINUTES = 2
"""A question is kept from its prior judges only for those who have taken one this lately."""

_NOW = bindparam("moment", callable_=now, type_=UtcDateTime)
_LATELY = bindparam("lately", callable_=lambda: now() - timedelta(minutes=GUEST_AWAITED_MINUTES), type_=UtcDateTime)
_JUST_NOW = bindparam("just_now", callable_=lambda: now() - timedelta(minutes=PRESENT_MINUTES), type_=UtcDateTime)
_TAKES_PART = (~Member.removed, ~Member.set_aside, User.active, ~User.guest | (Member.held_since > _LATELY))
_IS_OPEN = Question.status == QuestionStatus.OPEN
_OTHER, _HOLDER = aliased(Member), aliased(User)


def _listed(model: type[Answer | Skip | PriorJudge], member: type[Member]) -> ColumnElement[bool]:
    return (
        exists().where(model.question_id == Question.id, model.annotator_id == member.user_id).correlate_except(model)
    )


def _holds(member: type[Member]) -> ColumnElement[bool]:
    return (member.last_question_id == Question.id) & member.held_until.is_not(None) & (member.held_until > _NOW)


_OTHERS_AT_HAND = (
    select(func.count())
    .join_from(_OTHER, _HOLDER, _HOLDER.id == _OTHER.user_id)
    .where(_OTHER.session_id == Question.session_id, ~_OTHER.removed, ~_OTHER.set_aside, _HOLDER.active)
    .where(~_listed(Answer, _OTHER), ~_listed(Skip, _OTHER))
    .where(_holds(_OTHER) | (~_listed(PriorJudge, _OTHER) & (_OTHER.held_since > _JUST_NOW)))
    .correlate(Question)
    .scalar_subquery()
)
LEFT_TO_OTHERS = (
    Question.has_prior_judges
    & _listed(PriorJudge, Member)
    & ~_holds(Member)
    & (Question.answers + _OTHERS_AT_HAND >= Question.votes)
)
"""The member has judged the question's rows before, and enough others are at work to fill its places.

This only decides who is handed it now. A prior judge still counts as someone who could answer it.
"""

_NEW_TO_MEMBER = [~_listed(Answer, Member), ~_listed(Skip, Member)]
_QUEUE = (
    select(Question.id).where(Question.session_id == Member.session_id, _IS_OPEN, *_NEW_TO_MEMBER).correlate(Member)
)
# As an EXISTS, Postgres would join every open question with every answer, where one look at an index will do.
_HAS_QUEUE = _QUEUE.order_by(Question.id).limit(1).scalar_subquery().is_not(None)
_OFFERED = _QUEUE.where(~LEFT_TO_OTHERS)
_QUEUE_LENGTH = select(func.count()).select_from(_OFFERED.limit(COUNTED_UP_TO).subquery()).scalar_subquery()
_WAITING = select(_QUEUE_LENGTH).where(Member.session_id == bindparam("session"), Member.user_id == bindparam("me"))

_ALL_PLACES_HELD = (
    _OFFERED.join(_OTHER, _OTHER.last_question_id == Question.id)
    .join(_HOLDER, _HOLDER.id == _OTHER.user_id)
    .where(_OTHER.session_id == Member.session_id, _OTHER.user_id != Member.user_id)
    .where(_OTHER.held_until > _NOW, _HOLDER.active)
    .group_by(Question.id)
    .having(Question.answers + func.count() >= Question.votes)
)
_TAKEN = select(func.count()).select_from(_ALL_PLACES_HELD.subquery()).scalar_subquery()


class Idle(StrEnum):
    """Why an annotator has no question."""

    COMPUTING = "computing"
    OTHERS = "others"
    ADMIN = "admin"
    PAUSED = "paused"
    FINISHED = "finished"


@dataclass(frozen=True)
class Assignment:
    session: Session
    free: int
    """The questions that the annotator could be handed now, up to COUNTED_UP_TO."""
    idle: Idle
    """Why there are none, if so."""


def why_idle(status: Status) -> Idle:
    reasons = {
        Status.COMPUTING: Idle.COMPUTING,
        Status.ASKING: Idle.OTHERS,
        Status.PAUSED: Idle.PAUSED,
        Status.DONE: Idle.FINISHED,
    }
    return reasons.get(status, Idle.ADMIN)


def assignments(db: Db, user: User, session_id: int | None = None) -> list[Assignment]:
    """An annotator's sessions, the newest first, or just the one."""
    mine = select(Session, _QUEUE_LENGTH, _TAKEN).join(Member).join(User).where(User.id == user.id, *_TAKES_PART)
    found = db.execute(mine.where(Session.id == session_id) if session_id else mine.order_by(Session.id.desc())).all()
    return [
        Assignment(session, 0 if session.paused else length - taken * (length < COUNTED_UP_TO), why_idle(status))
        for (session, length, taken), status in zip(found, statuses(db, [row[0] for row in found]), strict=True)
    ]


def waiting(db: Db, user: User, session_id: int) -> int:
    """Open questions that the annotator has not answered, skipped or to leave to others, up to COUNTED_UP_TO."""
    return db.scalar(_WAITING, {"session": session_id, "me": user.id}) or 0


def recruits(session: Session) -> bool:
    """Whether more annotators may yet come by its link for a crowd."""
    return session.recruiting_until is not None and session.recruiting_until > now()


def team_size(db: Db, session_id: int) -> int:
    return db.scalars(_team(session_id).with_only_columns(func.count())).one()


def awaited(db: Db, session_id: int) -> Sequence[User]:
    """The annotators who could answer an open question."""
    return db.scalars(_team(session_id).where(_HAS_QUEUE).order_by(User.folded_name)).all()


def statuses(db: Db, sessions: Sequence[Session]) -> list[Status]:
    """Each session's status, with questions that no annotator is left for counting as the admin's to review."""
    asking = {session.id for session in sessions if session.status is Status.ASKING and not recruits(session)}
    someone = select(Member.user_id).join(User).where(Member.session_id == Session.id, *_TAKES_PART, _HAS_QUEUE)
    stuck = (
        set(db.scalars(select(Session.id).where(Session.id.in_(asking), someone.limit(1).scalar_subquery().is_(None))))
        if asking
        else set()
    )
    return [Status.REVIEWING if session.id in stuck else session.status for session in sessions]


def status(db: Db, session: Session) -> Status:
    return statuses(db, [session])[0]


def referred(db: Db, session: Session) -> Select[Question]:
    """The open questions that too few annotators are left for. They go to the admin."""
    left = _team(session.id).with_only_columns(func.count()).where(*_NEW_TO_MEMBER).scalar_subquery()
    short = select(Question).where(
        Question.session_id == session.id, _IS_OPEN, Question.answers + left < Question.votes
    )
    if recruits(session):
        return short.where(false())
    if team_size(db, session.id) < session.votes:
        return short
    skipped = select(Skip.question_id).filter_by(session_id=session.id)
    # A planner with stale statistics would look at every open question before it saw that none was skipped.
    return short.where(Question.id.in_(skipped) if db.scalar(skipped.limit(1)) else false())


def _team(session_id: int) -> Select[User]:
    return select(User).join_from(Member, User).where(Member.session_id == session_id, *_TAKES_PART)
