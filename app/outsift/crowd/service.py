"""Making and revoking a link, joining by it, and each worker's record."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel
from sqlalchemy import func, select

from outsift.accounts import credentials
from outsift.accounts import service as accounts
from outsift.accounts.models import Purpose, User
from outsift.base.errors import Conflict, NotFound
from outsift.base.settings import settings
from outsift.crowd import checks
from outsift.crowd.forms import Terms
from outsift.crowd.models import CrowdLink, CrowdWorker, Turn
from outsift.sessions.models import Member, Session, Status
from outsift.storage.db import Db, find, get, now

_ITS_MEMBER = (Member.session_id == CrowdWorker.session_id) & (Member.user_id == CrowdWorker.user_id)


class Record(BaseModel):
    """What is needed to pay a worker."""

    worker_id: str
    annotator_id: int
    name: str
    status: Literal["unfinished", "finished", "set aside", "removed"]
    answers: int
    """Those to check questions included."""
    skips: int
    checks: int
    accuracy: float | None
    seconds: float
    joined_at: datetime
    finished_at: datetime | None


def set_link(db: Db, session_id: int, terms: Terms) -> CrowdLink:
    """Make the link, or change its terms. Its address stays, unless it was revoked."""
    session = find(db, Session, session_id, lock=True)
    link = get(db, CrowdLink, session_id) or CrowdLink(session_id=session_id)
    link.key = link.key or secrets.token_hex(16)
    link.expires_at = now() + timedelta(days=terms.days)
    link.places, link.share, link.pass_mark = terms.places, terms.share, terms.pass_mark
    link.completion_code = terms.completion_code or link.completion_code or secrets.token_hex(4).upper()
    link.completion_url = str(terms.completion_url) if terms.completion_url else None
    db.add(link)
    _note_places(db, session, link)
    return link


def revoke(db: Db, session_id: int) -> None:
    """Nobody else can join. Those who have may finish their share, as they expect to be paid for it."""
    find(db, Session, session_id, lock=True).recruiting_until = None
    if link := get(db, CrowdLink, session_id):
        link.key = None


def address(link: CrowdLink, base_url: str) -> str | None:
    """The key is in the query, which is not logged, and not after a #, where a platform could not add its own."""
    return link.key and f"{settings().address(base_url)}/crowd/{link.session_id}?{urlencode({'key': link.key})}"


def joined(db: Db, session_id: int) -> int:
    return db.scalars(select(func.count()).where(CrowdWorker.session_id == session_id)).one()


def open_link(db: Db, session_id: int, key: str) -> CrowdLink:
    link = get(db, CrowdLink, session_id)
    if link is None or not link.key or not secrets.compare_digest(link.key.encode(), key.encode()):
        raise NotFound("This link is incomplete, or has been withdrawn.")
    if link.expires_at <= now():
        raise Conflict("This link has expired.")
    session = find(db, Session, session_id)
    if session.status is Status.DONE:
        raise Conflict("This session is finished, and needs no more answers.")
    if session.status in (Status.PAUSED, Status.FAILED):
        raise Conflict("This session is paused. Try again later.")
    if joined(db, session_id) >= link.places:
        raise Conflict("All the places in this session are taken.")
    return link


def check_new(db: Db, session_id: int, worker_id: str) -> None:
    same_id = func.lower(CrowdWorker.worker_id) == func.lower(worker_id)
    if db.scalar(select(CrowdWorker.user_id).where(CrowdWorker.session_id == session_id, same_id)):
        raise Conflict("That worker id has joined already. To carry on, open the link in the browser where you began.")


def join(db: Db, session_id: int, key: str, worker_id: str) -> str:
    """The secret of a new worker's sign-in. An id is no secret, so it never opens an account that exists."""
    session = get(db, Session, session_id, lock=True)
    link = open_link(db, session_id, key)
    assert session
    check_new(db, session_id, worker_id)
    user = accounts.add_guest(db, f"Worker {joined(db, session_id) + 1}")
    db.add(Member(session_id=session_id, user_id=user.id, held_since=now()))
    db.add(CrowdWorker(session_id=session_id, user_id=user.id, worker_id=worker_id))
    _note_places(db, session, link)
    return credentials.issue(db, user, Purpose.GUEST)


def _note_places(db: Db, session: Session, link: CrowdLink) -> None:
    session.recruiting_until = link.expires_at if joined(db, session.id) < link.places else None


def records(db: Db, session_id: int) -> list[Record]:
    sums = select(Turn.user_id, func.count(Turn.same), func.count(Turn.seconds), func.sum(Turn.seconds))
    totals = {
        user_id: rest for user_id, *rest in db.execute(sums.filter_by(session_id=session_id).group_by(Turn.user_id))
    }
    checked = defaultdict(list)
    for turn in db.scalars(select(Turn).filter_by(session_id=session_id, question_id=None)):
        checked[turn.user_id].append(turn)
    workers = select(CrowdWorker, Member, User.name).join(Member, _ITS_MEMBER).join(User, User.id == Member.user_id)
    return [
        _record(worker, member, name, checked[worker.user_id], totals.get(worker.user_id, (0, 0, 0)))
        for worker, member, name in db.execute(workers.where(Member.session_id == session_id).order_by(User.id))
    ]


def _record(worker: CrowdWorker, member: Member, name: str, checked: Sequence[Turn], totals: Sequence[Any]) -> Record:
    (answers, closed, seconds), accuracy = totals, checks.accuracy(checked)
    status: Literal["unfinished", "finished", "removed"]
    status = "finished" if worker.finished_at else "removed" if member.removed else "unfinished"
    return Record(
        worker_id=worker.worker_id,
        annotator_id=worker.user_id,
        name=name,
        status="set aside" if member.set_aside else status,
        answers=answers,
        skips=closed - answers,
        checks=len(checks.marked(checked)),
        accuracy=accuracy and round(accuracy, 3),
        seconds=round(seconds or 0, 1),
        joined_at=worker.joined_at.replace(microsecond=0),
        finished_at=worker.finished_at and worker.finished_at.replace(microsecond=0),
    )


def set_aside_counts(db: Db, session_ids: Sequence[int]) -> dict[int, int]:
    """For each of these sessions that has any, the workers who are set aside for failing the checks."""
    failed = select(CrowdWorker.session_id, func.count()).join(Member, _ITS_MEMBER).group_by(CrowdWorker.session_id)
    wanted = (CrowdWorker.session_id.in_(session_ids), CrowdWorker.failed_at.is_not(None), Member.set_aside)
    return dict(db.execute(failed.where(*wanted)).all())
