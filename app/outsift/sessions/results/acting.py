"""What an admin does from the results: marking rows, naming a kind, and asking for the map."""

from collections.abc import Iterator
from contextlib import contextmanager

from outsift.accounts.models import User
from outsift.base.errors import Conflict, NotFound
from outsift.sessions import kind_names
from outsift.sessions.models import Session
from outsift.sessions.results.forms import NewMarks
from outsift.sessions.results.models import Map
from outsift.sessions.results.selecting import Selected
from outsift.sessions.workbench import marks, vectors
from outsift.sessions.workbench.models import Marking
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.jobs import Job, enqueue


@contextmanager
def browsing(session_id: int) -> Iterator[tuple[Db, Session]]:
    """A transaction to select rows in. The map's job makes up the vectors that a session of release 0.1 lacks."""
    try:
        with reading() as db:
            yield db, find(db, Session, session_id)
    except vectors.NotStored:
        draw_map(session_id)
        raise


def mark(admin: User, session_id: int, new: NewMarks) -> Marking | None:
    rows = new.rows or []
    if new.matching:
        with browsing(session_id) as (db, session):  # a search can take a while, and answers wait for a writer
            matching = Selected(db, session, new.matching).rows
        if new.expected not in (None, len(matching)):
            raise Conflict(
                f"Nothing was marked: {len(matching):,} rows match by now, where {new.expected:,} did. Look again."
            )
        marks.check_count(len(matching))
        rows = matching.tolist()
    with writing() as db:
        return marks.mark(db, admin, session_id, dict.fromkeys(rows, new.belongs))


def rename_kind(db: Db, session_id: int, kind: int, name: str | None) -> Session:
    session = find(db, Session, session_id, lock=True)
    if kind > session.highest_kind:
        raise NotFound(f"This session has no kind {kind}.")
    kind_names.rename(db, session, kind, name)
    return session


def draw_map(session_id: int) -> None:
    with writing() as db:
        find(db, Session, session_id, lock=True)
        if (earlier := db.get(Map, session_id)) is None or earlier.ready or earlier.error:
            db.merge(Map(session_id=session_id, ready=False, error=None))
            enqueue(db, Job.MAP, session_id)
