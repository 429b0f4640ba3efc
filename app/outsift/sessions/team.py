"""Who annotates a session."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from outsift.accounts import service as accounts
from outsift.accounts.models import Role, User
from outsift.base.errors import Conflict, NotFound, Refused
from outsift.base.settings import settings
from outsift.core.step import Method
from outsift.sessions import origin
from outsift.sessions.forms import Team
from outsift.sessions.models import Member, Session
from outsift.sessions.questions import queue, review, rounds
from outsift.sessions.stepping import note_evidence, prompt_simulated_annotators
from outsift.storage.db import Db, find, now


def members(db: Db, session_id: int) -> Sequence[Member]:
    query = select(Member).filter_by(session_id=session_id).join(User).options(contains_eager(Member.user))
    return db.scalars(query.order_by(User.folded_name)).all()


def uninvited(db: Db, session_id: int) -> list[User]:
    """The session's annotators who have no way in yet: no password, sign-in, token or link."""
    team = [member.user for member in members(db, session_id) if member.takes_part]
    return accounts.without_a_way_in(db, team)


def add(db: Db, session_id: int, team: Team) -> None:
    session = find(db, Session, session_id, lock=True)
    users = [accounts.person(db, user_id) for user_id in team.annotators]
    users += [accounts.named(db, name) or accounts.add_user(db, name, Role.ANNOTATOR) for name in team.new_annotators]
    for user in users:
        if not user.active:
            raise Refused(f"{user.name} is deactivated, so cannot annotate.")
        db.merge(Member(session_id=session_id, user_id=user.id, removed=False))
    if team.crowd and not queue.recruits(session):  # until the admin makes the link, which has its own expiry
        session.recruiting_until = now() + timedelta(days=settings().link_days)
    if session.settings.alone and (team.crowd or (users and queue.team_size(db, session_id) >= session.votes)):
        set_alone(db, session_id, False)
    prompt_simulated_annotators(db, session)


def set_alone(db: Db, session_id: int, alone: bool, votes: int | None = None) -> None:
    """Have the admin mark rows in place of asking annotators, or the reverse. No answer or mark is lost."""
    session = find(db, Session, session_id, lock=True)
    before = session.settings
    if votes not in (None, before.votes) and session.questions:
        raise Conflict(f"Questions have been asked with {before.votes} votes each, so that number stays.")
    if alone and origin.of(db, session):
        raise Refused("To check a scan's findings yourself, accept or reject them on the scan's own pages.")
    session.settings = replace(before, alone=alone, votes=votes or before.votes)
    check_size(db, session)
    if alone:
        rounds.cut_short(db, session)
    if session.settings != before:
        note_evidence(db, session, step_now=True)


def remove(db: Db, session_id: int, user_id: int) -> None:
    """They get no more questions. The answers that they gave still count."""
    session, member = _locked(db, session_id, user_id)
    before = queue.team_size(db, session_id)
    member.removed, member.held_until = True, None
    if queue.team_size(db, session_id) < before and not find(db, User, user_id).guest:
        check_size(db, session)


def set_aside(db: Db, session_id: int, user_id: int, aside: bool) -> None:
    session, member = _locked(db, session_id, user_id)
    review.set_aside(db, session, member, aside)
    prompt_simulated_annotators(db, session)


def check_size(db: Db, session: Session) -> None:
    if session.settings.alone and session.settings.method is not Method.ADAPTIVE:
        raise Refused("Working alone is for the adaptive method only.")
    if session.settings.alone or queue.recruits(session):
        return
    size = queue.team_size(db, session.id)
    if not size:
        raise Refused("A session needs at least one annotator, unless you work alone.")
    if size < session.votes:
        raise Refused(
            f"Each question needs {session.votes} votes from different annotators, but the session would have only "
            f"{size}. Add {session.votes - size} more{'' if session.version else ', or choose fewer votes'}."
        )


def _locked(db: Db, session_id: int, user_id: int) -> tuple[Session, Member]:
    session, member = find(db, Session, session_id, lock=True), db.get(Member, (session_id, user_id))
    if member is None:
        raise NotFound("That person is not an annotator of this session.")
    return session, member
