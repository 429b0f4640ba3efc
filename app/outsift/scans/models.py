from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from outsift.accounts.models import User
from outsift.core.scan.result import ScanMethod
from outsift.datasets.models import Dataset
from outsift.sessions.models import Session
from outsift.storage.db import NEVER_REUSE_IDS, Base, now

WAITING = "Waiting for a worker"


class Status(StrEnum):
    COMPUTING = "computing"
    DONE = "done"
    FAILED = "failed"


class Scan(Base):
    __tablename__ = "scans"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = mapped_column(ForeignKey(Dataset.id), index=True)
    name: Mapped[str]
    text_column: Mapped[str]
    folder_column: Mapped[str]
    method: Mapped[ScanMethod]
    k: Mapped[int]
    j: Mapped[int]
    p_star: Mapped[float]
    embedding: Mapped[str | None]
    """That of the worker which ran it."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    status: Mapped[Status] = mapped_column(default=Status.COMPUTING)
    error: Mapped[str | None]
    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by each run of the job, so that an earlier run which is still alive can write no more."""
    progress: Mapped[float] = mapped_column(default=0)
    activity: Mapped[str] = mapped_column(default=WAITING)

    documents: Mapped[int]
    type_m: Mapped[int] = mapped_column(default=0)
    """The findings that stood after the admin's last decision."""
    type_o: Mapped[int] = mapped_column(default=0)
    session_id: Mapped[int | None] = mapped_column(ForeignKey(Session.id, ondelete="SET NULL"), index=True)
    """The session in which annotators verify the findings."""
    decided_at: Mapped[datetime | None]
    """When the admin last made or undid a decision."""
    held: Mapped[bytes | None] = mapped_column(deferred=True)
    """The rows that keep their place and their type, because the admin has had them on the page: see `holding`."""
    frozen_at_answers: Mapped[int | None]
    """Set on a scan from before scans learned. It learns from the next decision, or answer past this many."""


def _scan_key() -> Mapped[int]:
    return mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), primary_key=True)


class StoredOverview(Base):
    """An `outsift.scans.overview.Overview`."""

    __tablename__ = "scan_overviews"

    scan_id: Mapped[int] = _scan_key()
    lists: Mapped[dict[str, Any]]
    arrays: Mapped[bytes]


class Document(Base):
    """The top phrases of one row of the dataset."""

    __tablename__ = "scan_documents"

    scan_id: Mapped[int] = _scan_key()
    row: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    phrases: Mapped[list[str]]


class Searchable(Base):
    """A flagged document's cells, case-folded. In the dataset, they lie too scattered to search quickly."""

    __tablename__ = "scan_searchables"

    scan_id: Mapped[int] = _scan_key()
    row: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    text: Mapped[str]


class Decision(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    REDIRECTED = "redirected"


class Review(Base):
    """The admin's latest word on a document."""

    __tablename__ = "scan_reviews"

    scan_id: Mapped[int] = _scan_key()
    row: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    decision: Mapped[Decision]
    type: Mapped[int]
    """A `DocumentType`."""
    folder: Mapped[str | None] = mapped_column(JSON)
    """Where the document belongs. It is kept as JSON because Postgres text cannot hold every cell."""
    admin_id: Mapped[int] = mapped_column(ForeignKey(User.id))
    at: Mapped[datetime] = mapped_column(default=now)
