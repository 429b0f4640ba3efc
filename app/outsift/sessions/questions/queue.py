"""Who can still answer what: each annotator's queue, and the questions that too few people are left for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, bindparam, exists, false, func, select
from sqlalchemy.orm import aliased

from outsift.accounts.models import User
from outsift.sessions.models import Member, Session, Status
from outsift.sessions.questions.models import Answer, Question, QuestionStatus, Skip
from outsift.storage.db import Db, UtcDateTime, now

COUNTED_UP_TO = 1000
"""Queues are counted this far, so that a page costs the same in a session of any size."""
GUEST_AWAITED_MINUTES = 30
"""Crowd workers leave without a word, so one who has taken no question for this long is no longer waited for."""

_NOW = bindparam("moment", callable_=now, type_=UtcDateTime)
_LATELY = bindparam("lately", callable_=lambda: now() - timedelta(minutes=GUEST_AWAITED_MINUTES), type_=UtcDateTime)
_TAKES_PART = (~Member.removed, ~Member.set_aside, User.active, ~User.guest | (Member.held_since > _LATELY))
_IS_OPEN = Question.status == QuestionStatus.OPEN
_NEW_TO_MEMBER: list[ColumnElement[bool]] = [
    ~exists().where(done.question_id == Question.id, done.annotator_id == Member.user_id).correlate_except(done)
    for done in (Answer, Skip)
]
_QUEUE = (
    select(Question.id).where(Question.session_id == Member.session_id, _IS_OPEN, *_NEW_TO_MEMBER).correlate(Member)
)
# As an EXISTS, Postgres would join every open question with every answer, where one look at an index will do.
_HAS_QUEUE = _QUEUE.order_by(Question.id).limit(1).scalar_subquery().is_not(None)
_QUEUE_LENGTH = select(func.count()).select_from(_QUEUE.limit(COUNTED_UP_TO).subquery()).scalar_subquery()
_WAITING = select(_QUEUE_LENGTH).where(Member.session_id == bindparam("session"), Member.user_id == bindparam("me"))

_OTHER, _HOLDER = aliased(Member), aliased(User)
_ALL_PLACES_HELD = (
    _QUEUE.join(_OTHER, _OTHER.last_question_id == Question.id)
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
    """Open questions that the annotator has neither answered nor skipped, up to COUNTED_UP_TO."""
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
