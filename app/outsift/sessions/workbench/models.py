from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from outsift.sessions.models import session_key
from outsift.storage.db import NEVER_REUSE_IDS, Base, now


class KindName(Base):
    """It has no foreign key to its kind, as every transition writes the kinds anew."""

    __tablename__ = "kind_names"

    session_id: Mapped[int] = session_key(primary_key=True)
    kind_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    given: Mapped[str | None]
    """The admin's."""
    suggested: Mapped[str | None]
    traits: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    members: Mapped[int] = mapped_column(default=0)
    """The rows that the kind had when it was described."""


class Marking(Base):
    """One action that marked rows, kept so that it can be undone."""

    __tablename__ = "markings"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = session_key(index=True)
    outliers: Mapped[int]
    inliers: Mapped[int]
    cleared: Mapped[int]
    changes: Mapped[bytes] = mapped_column(deferred=True)
    """Packed arrays: the `rows`, and their marks `before` and `after`."""
    at: Mapped[datetime] = mapped_column(default=now)


class RowsToMark(Base):
    """What the last transition put before an admin who works alone."""

    __tablename__ = "rows_to_mark"

    session_id: Mapped[int] = session_key(primary_key=True)
    rows: Mapped[list[int]]


class VectorChunk(Base):
    """The vectors of consecutive rows, a signed byte for each number. A cache, for finding a row's neighbours."""

    __tablename__ = "vector_chunks"

    session_id: Mapped[int] = session_key(primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    rows: Mapped[int]
    content: Mapped[bytes]
