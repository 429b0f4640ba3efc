"""The admin's marks on rows: making many at once, undoing that, and the rows that await one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, insert, select

from outsift.accounts.models import User
from outsift.base.errors import NotFound, Refused
from outsift.core.step import Verdict
from outsift.datasets.models import Dataset
from outsift.sessions.models import Decision, Session, Subject
from outsift.sessions.stepping import note_evidence
from outsift.sessions.workbench.models import Marking, RowsToMark
from outsift.storage.arrays import pack, unpack
from outsift.storage.db import Db, batches, find, get, now

MOST_AT_ONCE = 20_000
UNDOABLE = 20
MARK_OF = {None: Verdict.UNDECIDED, True: Verdict.INLIER, False: Verdict.OUTLIER}

_last_read: dict[object, Marks] = {}


@dataclass(frozen=True)
class Marks:
    """One entry a row in each array."""

    verdict: NDArray[np.int8]
    """UNDECIDED where there is no mark."""
    evidence: NDArray[np.int32]
    """The session's evidence counter when the mark was made."""


def of(db: Db, session: Session) -> Marks:
    """The last ones read are kept. Do not change them."""
    key = session.id, session.created_at, session.evidence
    if (found := _last_read.get(key)) is None:
        found = _read(db, session)
        _last_read.clear()
        _last_read[key] = found
    return found


def awaiting(db: Db, session: Session) -> list[int]:
    """The rows put before an admin who works alone, less those marked since."""
    if not session.settings.alone or session.stopped or (put := get(db, RowsToMark, session.id)) is None:
        return []
    marked = of(db, session).verdict
    return [row for row in put.rows if not marked[row]]


def latest(db: Db, session_id: int) -> Marking | None:
    return db.scalar(select(Marking).filter_by(session_id=session_id).order_by(Marking.id.desc()).limit(1))


def check_count(rows: int) -> None:
    if rows > MOST_AT_ONCE:
        raise Refused(
            f"That is {rows:,} rows, and at most {MOST_AT_ONCE:,} can be marked at once. "
            "Narrow the search, or decide on their whole kind under Kinds."
        )


def mark(db: Db, admin: User, session_id: int, belongs: Mapping[int, bool | None]) -> Marking | None:
    """None hands a row back to the annotators and the model. Gives None if every row was so marked already."""
    check_count(len(belongs))
    session = find(db, Session, session_id, lock=True)
    rows, after = np.array(list(belongs), np.intp), np.array([MARK_OF[word] for word in belongs.values()], np.int8)
    standing = _read(db, session).verdict
    if (rows >= len(standing)).any():
        raise NotFound(f"The dataset has no row {rows.max()}.")
    changed = standing[rows] != after
    if not changed.any():
        return None
    rows, after = rows[changed], after[changed]
    _write(db, admin, session, rows, after)
    cleared, inliers, outliers = np.bincount(after, minlength=len(Verdict)).tolist()
    changes = pack({"rows": rows.astype(np.int32), "before": standing[rows], "after": after})
    marking = Marking(session_id=session_id, outliers=outliers, inliers=inliers, cleared=cleared, changes=changes)
    db.add(marking)
    db.flush()
    too_old = select(Marking.id).filter_by(session_id=session_id).order_by(Marking.id.desc()).offset(UNDOABLE)
    db.execute(delete(Marking).where(Marking.id.in_(too_old)))
    return marking


def undo(db: Db, admin: User, session_id: int, marking_id: int) -> None:
    """Each row gets back the mark that it had, unless it has been marked otherwise since."""
    session, marking = find(db, Session, session_id, lock=True), get(db, Marking, marking_id)
    if marking is None or marking.session_id != session_id:
        raise NotFound(f"That was undone already, or is older than the last {UNDOABLE} actions.")
    changes = unpack(marking.changes)
    untouched = _read(db, session).verdict[changes["rows"]] == changes["after"]
    _write(db, admin, session, changes["rows"][untouched], changes["before"][untouched])
    db.delete(marking)


def _read(db: Db, session: Session) -> Marks:
    rows = find(db, Dataset, session.dataset_id).rows
    marks = Marks(np.zeros(rows, np.int8), np.zeros(rows, np.int32))
    query = select(Decision.key, Decision.belongs, Decision.evidence).filter_by(
        session_id=session.id, subject=Subject.ROW
    )
    if found := db.connection().execute(query).all():
        keys, belongs, evidence = map(np.array, zip(*found, strict=True))
        marks.verdict[keys], marks.evidence[keys] = np.where(belongs, Verdict.INLIER, Verdict.OUTLIER), evidence
    return marks


def _write(db: Db, admin: User, session: Session, rows: NDArray[np.integer], verdicts: NDArray[np.int8]) -> None:
    note_evidence(db, session, step_now=True)
    subject = {"session_id": session.id, "subject": Subject.ROW}
    for batch in batches(rows.tolist()):
        db.connection().execute(delete(Decision).filter_by(**subject).where(Decision.key.in_(batch)))
    given = zip(rows.tolist(), verdicts.tolist(), strict=True)
    if marked := [{"key": row, "belongs": verdict == Verdict.INLIER} for row, verdict in given if verdict]:
        shared = subject | {"evidence": session.evidence, "admin_id": admin.id, "at": now()}
        db.connection().execute(insert(Decision).values(shared), marked)
