"""The admin's word on whether a kind, or a single row, belongs."""

from collections.abc import Mapping, Sequence

from sqlalchemy import func, select

from app.accounts.models import User
from app.datasets.models import Dataset
from app.db import Db, find, now
from app.errors import NotFound
from app.sessions.models import Decision, Session, SessionKind, Subject
from app.sessions.stepping import note_evidence


def listed(
    db: Db, session_id: int, *, pending: bool | None = None, offset: int = 0, limit: int | None = None
) -> Sequence[SessionKind]:
    """Those awaiting the admin first, then the largest first."""
    query = select(SessionKind).filter_by(session_id=session_id)
    if pending is not None:
        query = query.filter_by(pending=pending)
    order = (SessionKind.pending.desc(), SessionKind.size.desc(), SessionKind.id)
    return db.scalars(query.order_by(*order).offset(offset).limit(limit)).all()


def count(db: Db, session_id: int) -> int:
    return db.scalars(select(func.count()).select_from(SessionKind).filter_by(session_id=session_id)).one()


def decisions(db: Db, session_id: int, subject: Subject) -> dict[int, bool]:
    """Whether each kind or row belongs, oldest decision first."""
    query = select(Decision.key, Decision.belongs).filter_by(session_id=session_id, subject=subject)
    return {key: belongs for key, belongs in db.execute(query.order_by(Decision.evidence, Decision.key))}


def decide(db: Db, admin: User, session_id: int, belongs: Mapping[int, bool]) -> None:
    """Mark kinds. One that has been merged since it was shown is recorded all the same."""
    session = find(db, Session, session_id, lock=True)
    if any(kind > session.highest_kind for kind in belongs):
        raise NotFound(f"This session has no kind {max(belongs)}.")
    for kind in db.scalars(select(SessionKind).filter_by(session_id=session_id).where(SessionKind.id.in_(belongs))):
        session.pending_kinds -= kind.pending
        kind.pending, kind.belongs = False, belongs[kind.id]
    _record(db, admin, session, Subject.KIND, belongs)


def overrule(db: Db, admin: User, session_id: int, row: int, belongs: bool | None) -> None:
    """Give one row's verdict; None hands it back to the annotators and the model."""
    session = find(db, Session, session_id, lock=True)
    if row >= find(db, Dataset, session.dataset_id).rows:
        raise NotFound(f"The dataset has no row {row}.")
    if belongs is not None:
        _record(db, admin, session, Subject.ROW, {row: belongs})
    elif earlier := db.get(Decision, (session_id, Subject.ROW, row)):
        db.delete(earlier)
        note_evidence(db, session, step_now=True)


def _record(db: Db, admin: User, session: Session, subject: Subject, belongs: Mapping[int, bool]) -> None:
    earlier = decisions(db, session.id, subject)
    changed = {key: value for key, value in belongs.items() if earlier.get(key) != value}
    if changed:
        note_evidence(db, session, step_now=True)
    shared = {
        "session_id": session.id,
        "subject": subject,
        "evidence": session.evidence,
        "admin_id": admin.id,
        "at": now(),
    }
    for key, value in changed.items():
        db.merge(Decision(key=key, belongs=value, **shared))
