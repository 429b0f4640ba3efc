from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import JSON, BigInteger, ColumnElement, column, exists, or_, table
from sqlalchemy.orm import Mapped, column_property, mapped_column

from outsift.core.table import ColumnType
from outsift.datasets.columns import DatasetColumn
from outsift.reading.source import Layout
from outsift.storage.db import NEVER_REUSE_IDS, Base, UtcDateTime, now

COLUMNS = TypeAdapter(list[DatasetColumn])
USES = {
    what: table(f"{what}s", column("id"), column("dataset_id"), column("name"), column("created_at", UtcDateTime))
    for what in ("session", "scan")
}
"""The tables that refer to a dataset. Their models build on this package, so it cannot import them."""


def _is_used(dataset_id: Mapped[int]) -> ColumnElement[bool]:
    return or_(*(exists().where(use.c.dataset_id == dataset_id).correlate_except(use) for use in USES.values()))


class Status(StrEnum):
    IMPORTING = "importing"
    READY = "ready"
    FAILED = "failed"


class Dataset(Base):
    """Whatever changes a dataset, its upload or its rows locks this row first."""

    __tablename__ = "datasets"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    size: Mapped[int | None] = mapped_column(BigInteger)
    """The upload's bytes, once all are stored."""
    vectors_size: Mapped[int] = mapped_column(BigInteger, default=0)
    """So many of those bytes, at the end and in chunks of their own, are an .npy file."""
    status: Mapped[Status]
    error: Mapped[str | None]
    progress: Mapped[float] = mapped_column(default=0)
    in_use: Mapped[bool] = column_property(_is_used(id), deferred=True)
    """It has a session or a scan, so its rows may not change."""

    attempt: Mapped[int] = mapped_column(default=0)
    """Raised when the stored rows are given up. Only blocks of this attempt count."""
    rows: Mapped[int] = mapped_column(default=0)
    block_rows: Mapped[int] = mapped_column(default=1)
    """A block's number times this is its first row. Above 1 only where release 0.1 stored blocks of one length."""
    stored_columns: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)

    format: Mapped[str | None]
    chosen_layout: Mapped[dict[str, Any]] = mapped_column(default=dict)
    found_layout: Mapped[dict[str, Any]] = mapped_column(default=dict)
    sheets: Mapped[list[str]] = mapped_column(default=list)
    notes: Mapped[list[str]] = mapped_column(default=list)
    unreadable_count: Mapped[int] = mapped_column(default=0)
    unreadable: Mapped[list[tuple[str, str]]] = mapped_column(JSON, default=list, deferred=True)
    """The path of each document that was left out, and the reason."""

    @property
    def columns(self) -> list[DatasetColumn]:
        return COLUMNS.validate_python(self.stored_columns)

    @columns.setter
    def columns(self, columns: list[DatasetColumn]) -> None:
        self.stored_columns = COLUMNS.dump_python(columns, mode="json")

    @property
    def names(self) -> list[str]:
        return [column["name"] for column in self.stored_columns]

    @property
    def types(self) -> list[ColumnType]:
        return [ColumnType(column["type"]) for column in self.stored_columns]

    @property
    def layout(self) -> Layout:
        return Layout(**self.found_layout)

    def start_over(self, status: Status, error: str | None = None) -> None:
        """Give up the rows stored so far. The import job clears them away."""
        self.status, self.error, self.attempt = status, error, self.attempt + 1
        self.rows, self.block_rows, self.progress, self.stored_columns = 0, 1, 0, []
        self.notes, self.unreadable, self.unreadable_count = [], [], 0


# Chunks and blocks have no foreign key: a cascade would delete gigabytes in one transaction while answers wait.
class Chunk(Base):
    """A piece of an uploaded file."""

    __tablename__ = "upload_chunks"

    dataset_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Block(Base):
    """Consecutive rows that take a few kilobytes in all, or one that takes more, as a JSON array of arrays of cells."""

    __tablename__ = "row_blocks"

    dataset_id: Mapped[int] = mapped_column(primary_key=True)
    attempt: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
