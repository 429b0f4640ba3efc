"""A session's saved state and verdicts, to and from the database."""

from sqlalchemy import select

from outsift.core.step import State, Verdicts
from outsift.sessions.models import Session, Snapshot
from outsift.storage.arrays import pack, unpack
from outsift.storage.db import Db

STATE_FORMAT = 2

_last_read: dict[object, Verdicts] = {}


def columns_of(state: State, verdicts: Verdicts) -> dict[str, object]:
    return {
        "state_values": {"format": STATE_FORMAT, "values": state.values},
        "state_arrays": pack(state.arrays),
        "verdicts": pack(vars(verdicts)),
    }


def state(db: Db, session: Session) -> State:
    saved, arrays = db.execute(
        select(Snapshot.state_values, Snapshot.state_arrays).filter_by(session_id=session.id)
    ).one()
    if saved["format"] != STATE_FORMAT:
        raise ValueError("A newer release of Outsift saved this session. Upgrade this machine, then retry.")
    return State(saved["values"], unpack(arrays))


def verdicts(db: Db, session: Session) -> Verdicts:
    """The last ones read are kept, as they are 10 MB at a million rows. Do not change them."""
    key = (session.id, session.created_at, session.version)
    if (found := _last_read.get(key)) is None:
        found = Verdicts(**unpack(db.scalars(select(Snapshot.verdicts).filter_by(session_id=session.id)).one()))
        _last_read.clear()
        _last_read[key] = found
    return found
