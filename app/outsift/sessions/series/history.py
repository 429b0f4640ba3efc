"""A series of batches: the outlier rate of each, and the kinds that are new, growing or gone."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from outsift.core.step import Verdict
from outsift.sessions.models import Session
from outsift.sessions.series.learning import Learned
from outsift.sessions.series.models import EarlierBatch
from outsift.storage.db import Db, find

Change = Literal["new", "growing", "gone"]

GROWTH = 1.5
"""A kind is growing once its share of the rows is so many times that in the batch before, and not by chance."""


class Batch(BaseModel):
    session_id: int
    dataset_id: int
    name: str
    started_at: datetime
    rows: int
    outliers: int
    finished: bool = True
    deleted: bool = False
    sizes: list[int] = Field(exclude=True)


class SeriesKind(BaseModel):
    name: str
    belongs: bool
    sizes: list[int]
    """Its rows in each batch."""
    change: Change | None
    """In the latest batch."""


class Series(BaseModel):
    batches: list[Batch]
    """The oldest first."""
    kinds: list[SeriesKind]
    """Those that changed first, and then the largest."""


def batches(learned: Learned) -> list[Batch]:
    """Up to the session's own."""
    db, session = learned.db, learned.session
    earlier = select(EarlierBatch, Session.name).outerjoin(Session, Session.id == EarlierBatch.earlier_id)
    found = [
        Batch(
            session_id=batch.earlier_id,
            dataset_id=batch.dataset_id,
            name=name or batch.name,
            started_at=batch.started_at,
            rows=batch.rows,
            outliers=batch.outliers,
            deleted=name is None,
            sizes=learned.regrouped(batch.sizes),
        )
        for batch, name in db.execute(
            earlier.where(EarlierBatch.session_id == session.id).order_by(EarlierBatch.earlier_id)
        )
    ]
    own = Batch(
        session_id=session.id,
        dataset_id=session.dataset_id,
        name=session.name,
        started_at=session.created_at,
        rows=len(learned.verdicts.kind),
        outliers=int((learned.verdicts.verdict == Verdict.OUTLIER).sum()),
        finished=session.finished,
        sizes=learned.sizes(),
    )
    return [*found, own]


def series(db: Db, session: Session) -> Series:
    """It runs through this session to the newest one that builds on it and has verdicts."""
    later = select(func.max(Session.id)).join(EarlierBatch, EarlierBatch.session_id == Session.id)
    newest = db.scalar(later.where(EarlierBatch.earlier_id == session.id, Session.version > 0))
    last = session if newest is None else find(db, Session, newest)
    learned = Learned(db, last)
    found = batches(learned)
    found = found if last.has_verdicts or len(found) == 1 else found[:-1]
    rows = [batch.rows for batch in found]
    kinds = [
        SeriesKind(name=kind.name, belongs=kind.belongs, sizes=sizes, change=change(sizes, rows))
        for kind, *sizes in zip(learned.kinds, *(batch.sizes for batch in found), strict=True)
        if any(sizes)
    ]
    return Series(batches=found, kinds=sorted(kinds, key=lambda kind: (not kind.change, -kind.sizes[-1])))


def later_sessions(db: Db, session_id: int) -> Sequence[str]:
    """The names of those that keep a copy of some of its rows, the oldest first."""
    later = select(Session.name).join(EarlierBatch, EarlierBatch.session_id == Session.id)
    return db.scalars(later.where(EarlierBatch.earlier_id == session_id).order_by(Session.id)).all()


def change(sizes: Sequence[int], rows: Sequence[int]) -> Change | None:
    if len(sizes) < 2:
        return None
    if not sizes[-1]:
        return "gone"
    if not any(sizes[:-1]):
        return "new"
    # Were its share the same in both batches, its rows would fall to each as the batches' own rows do.
    both, latest = sizes[-1] + sizes[-2], rows[-1] / (rows[-1] + rows[-2])
    surprise = (sizes[-1] - both * latest) / math.sqrt(both * latest * (1 - latest))
    return "growing" if surprise > 2 and sizes[-1] * rows[-2] >= GROWTH * sizes[-2] * rows[-1] else None
