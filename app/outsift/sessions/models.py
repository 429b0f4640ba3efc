from datetime import datetime
from enum import StrEnum
from typing import Any, Final

from pydantic import TypeAdapter
from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from outsift.accounts.models import User
from outsift.base.settings import settings
from outsift.core.step import MethodSettings, Missed
from outsift.core.table import ColumnType
from outsift.datasets.columns import DatasetColumn
from outsift.datasets.models import COLUMNS, Dataset
from outsift.storage.db import NEVER_REUSE_IDS, Base, now

_SETTINGS = TypeAdapter(MethodSettings)
_MISSED: TypeAdapter[Missed | None] = TypeAdapter(Missed | None)

STOPPED: Final = "stopped"
"""The ending of a session that an admin finished as it stood."""
_STAGES_WITH_VERDICTS = ("rounds", "audit", "pruning", "selection", "verdicts")


class Status(StrEnum):
    COMPUTING = "computing"
    ASKING = "asking"
    REVIEWING = "reviewing"
    PAUSED = "paused"
    DONE = "done"
    FAILED = "failed"


class Session(Base):
    """Whatever changes a session, its questions or its answers locks this row first."""

    __tablename__ = "sessions"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    dataset_id: Mapped[int] = mapped_column(ForeignKey(Dataset.id), index=True)
    name: Mapped[str]
    meaning: Mapped[str]
    """What "the same kind" means, in the admin's words."""
    guidelines: Mapped[str]
    stored_columns: Mapped[list[dict[str, Any]]] = mapped_column(JSON, deferred=True)
    """The dataset's columns when the session began; later corrections of their types do not reach it."""
    shown_columns: Mapped[list[int]]
    group_column: Mapped[int | None]
    stored_settings: Mapped[dict[str, Any]]
    embedding: Mapped[str] = mapped_column(default=lambda: settings().embedding)
    """As configured when the session began."""
    stop_at_agreement: Mapped[bool]
    """Close a question as soon as further votes could not change the majority on any box."""
    sample: Mapped[bool] = mapped_column(default=False)
    recruiting_until: Mapped[datetime | None]
    """Until then, more annotators may come by its link for a crowd."""
    based_on: Mapped[int | None]
    """The id of the session whose lessons it began with, which may since have been deleted."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    version: Mapped[int] = mapped_column(default=0)
    """Only a transition moves it."""
    evidence: Mapped[int] = mapped_column(default=0)
    """Raised by every answer and decision."""
    evidence_read: Mapped[int] = mapped_column(default=0)
    """The value that the last transition had read."""
    evidence_due: Mapped[int] = mapped_column(default=0)
    """A step is owed until one has read this value."""
    computing: Mapped[bool] = mapped_column(default=False)
    paused: Mapped[bool] = mapped_column(default=False)
    finished: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str | None]
    advice: Mapped[str | None]
    stage: Mapped[str] = mapped_column(default="")
    round: Mapped[int] = mapped_column(default=0)
    extensions: Mapped[int] = mapped_column(default=0)
    highest_kind: Mapped[int] = mapped_column(default=-1)
    stored_missed: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    ending: Mapped[str | None]
    """An `Ending`, or STOPPED."""

    # Counted as they change, so that polling a session costs one row at any size.
    questions: Mapped[int] = mapped_column(default=0)
    open_questions: Mapped[int] = mapped_column(default=0)
    answers: Mapped[int] = mapped_column(default=0)
    pending_kinds: Mapped[int] = mapped_column(default=0)
    outliers: Mapped[int] = mapped_column(default=0)
    rows_seen: Mapped[int] = mapped_column(default=0)

    @property
    def settings(self) -> MethodSettings:
        return _SETTINGS.validate_python(self.stored_settings)

    @settings.setter
    def settings(self, settings: MethodSettings) -> None:
        self.stored_settings = _SETTINGS.dump_python(settings, mode="json")

    @property
    def missed(self) -> Missed | None:
        return _MISSED.validate_python(self.stored_missed)

    @missed.setter
    def missed(self, missed: Missed | None) -> None:
        self.stored_missed = _MISSED.dump_python(missed, mode="json")

    @property
    def audited_rows(self) -> int:
        return missed.audited if (missed := self.missed) else 0

    @property
    def least_recall(self) -> float | None:
        """The share of all outliers that the bound shows to be flagged."""
        missed = self.missed
        return self.outliers / (self.outliers + missed.at_most) if missed and self.outliers else None

    @property
    def recall_prices(self) -> list[dict[str, float]]:
        prices = missed.prices if self.finished and (missed := self.missed) else ()
        return [{"recall": recall, "questions": questions} for recall, questions in prices]

    @property
    def stopped(self) -> bool:
        return self.ending == STOPPED

    @property
    def has_verdicts(self) -> bool:
        return self.stage in _STAGES_WITH_VERDICTS

    @property
    def columns(self) -> list[DatasetColumn]:
        return COLUMNS.validate_python(self.stored_columns)

    @property
    def column_types(self) -> list[ColumnType]:
        return [ColumnType(column["type"]) for column in self.stored_columns]

    @property
    def columns_compared(self) -> list[int]:
        described = (index for index, type in enumerate(self.column_types) if type.describes)
        return [index for index in described if index != self.group_column]

    @property
    def votes(self) -> int:
        return self.stored_settings["votes"]

    @property
    def status(self) -> Status:
        if self.error:
            return Status.FAILED
        if self.paused:
            return Status.PAUSED
        if self.computing:
            return Status.COMPUTING
        if self.open_questions:
            return Status.ASKING
        return Status.DONE if self.finished and not self.pending_kinds else Status.REVIEWING


def session_key(**options: Any) -> Mapped[int]:
    """A column that ties a row to its session, and deletes it with the session."""
    return mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"), **options)


class Member(Base):
    """An annotator's part in a session, and the one place that they hold in it."""

    __tablename__ = "members"

    session_id: Mapped[int] = session_key(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    removed: Mapped[bool] = mapped_column(default=False)
    """They get no more questions; their answers still count."""
    set_aside: Mapped[bool] = mapped_column(default=False)
    """They get no more questions, and their answers do not count."""
    read_guidelines: Mapped[bool] = mapped_column(default=False)
    last_question_id: Mapped[int] = mapped_column(default=0)
    """The question last handed to them. They hold a place on it until `held_until`."""
    held_since: Mapped[datetime | None]
    held_until: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="raise")

    @property
    def takes_part(self) -> bool:
        return not self.removed and not self.set_aside

    def holds(self, question_id: int) -> bool:
        return self.last_question_id == question_id and self.held_until is not None and self.held_until > now()


class Snapshot(Base):
    """What the last transition left: the method's state and the verdicts."""

    __tablename__ = "snapshots"

    session_id: Mapped[int] = session_key(primary_key=True)
    state_values: Mapped[dict[str, Any]]
    state_arrays: Mapped[bytes]
    verdicts: Mapped[bytes]


class SessionKind(Base):
    """A kind as the last transition described it."""

    __tablename__ = "kinds"

    session_id: Mapped[int] = session_key(primary_key=True)
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    examples: Mapped[list[int]]
    size: Mapped[int]
    belongs: Mapped[bool]
    pending: Mapped[bool]
    groups: Mapped[list[str]]
    """The kind's group, or nothing. It is kept as JSON because Postgres text cannot hold every cell."""

    @property
    def group(self) -> str | None:
        return self.groups[0] if self.groups else None


class Subject(StrEnum):
    KIND = "kind"
    ROW = "row"


class Decision(Base):
    """The admin's latest word on whether a kind or a row belongs."""

    __tablename__ = "decisions"

    session_id: Mapped[int] = session_key(primary_key=True)
    subject: Mapped[Subject] = mapped_column(primary_key=True)
    key: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    belongs: Mapped[bool]
    evidence: Mapped[int]
    """The session's evidence counter when it was made, which orders decisions."""
    admin_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """None for a label that came with the data."""
    at: Mapped[datetime] = mapped_column(default=now)


class Transition(Base):
    """One line of a session's log."""

    __tablename__ = "transitions"
    __table_args__ = (Index(None, "session_id", "stage"),)

    session_id: Mapped[int] = session_key(primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    stage: Mapped[str]
    text: Mapped[str]
    closed_questions: Mapped[int]
    outliers: Mapped[int]
    missed_estimate: Mapped[int | None]
    missed_at_most: Mapped[int | None]
    at: Mapped[datetime] = mapped_column(default=now)
