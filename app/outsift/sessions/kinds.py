"""The admin's word on whether a kind, or a single row, belongs."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Select, select

from outsift.accounts.models import User
from outsift.base.errors import NotFound
from outsift.datasets.models import Dataset
from outsift.sessions.models import Decision, Session, SessionKind, Subject
from outsift.sessions.stepping import note_evidence
from outsift.storage.db import Db, find, now


def of_session(session_id: int, *, pending: bool | None = None) -> Select[SessionKind]:
    """The largest first."""
    query = select(SessionKind).filter_by(session_id=session_id).order_by(SessionKind.size.desc(), SessionKind.id)
    return query if pending is None else query.filter_by(pending=pending)


def listed(db: Db, session_id: int, *, pending: bool | None = None) -> Sequence[SessionKind]:
    return db.scalars(of_session(session_id, pending=pending)).all()


def decisions(db: Db, session_id: int, subject: Subject) -> dict[int, bool]:
    """Whether each kind or row belongs, oldest decision first."""
    query = select(Decision.key, Decision.belongs).filter_by(session_id=session_id, subject=subject)
    return dict(db.execute(query.order_by(Decision.evidence, Decision.key)).all())


def decide(
    db: Db, admin: User, session_id: int, belongs: Mapping[int, bool], exceptions: Collection[tuple[int, int]] = ()
) -> None:
    """Mark kinds. One that has been merged since it was shown is recorded all the same.

    An exception is a kind and one of its examples, which is overruled to the opposite of that kind.
    """
    session = find(db, Session, session_id, lock=True)
    _check_rows(db, session, [row for _, row in exceptions])
    if any(kind > session.highest_kind for kind in belongs):
        raise NotFound(f"This session has no kind {max(belongs)}.")
    for kind in db.scalars(select(SessionKind).filter_by(session_id=session_id).where(SessionKind.id.in_(belongs))):
        session.pending_kinds -= kind.pending
        kind.pending, kind.belongs = False, belongs[kind.id]
    _record(db, admin, session, Subject.KIND, belongs)
    _record(db, admin, session, Subject.ROW, {row: not belongs[kind] for kind, row in exceptions if kind in belongs})


def overrule(db: Db, admin: User, session_id: int, row: int, belongs: bool | None) -> None:
    """Give one row's verdict; None hands it back to the annotators and the model."""
    session = find(db, Session, session_id, lock=True)
    _check_rows(db, session, [row])
    if belongs is not None:
        _record(db, admin, session, Subject.ROW, {row: belongs})
    elif earlier := db.get(Decision, (session_id, Subject.ROW, row)):
        db.delete(earlier)
        note_evidence(db, session, step_now=True)


def _check_rows(db: Db, session: Session, rows: Collection[int]) -> None:
    if rows and max(rows) >= find(db, Dataset, session.dataset_id).rows:
        raise NotFound(f"The dataset has no row {max(rows)}.")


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
