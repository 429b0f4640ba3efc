from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from outsift.storage.db import NEVER_REUSE_IDS, Base, now


class Event(StrEnum):
    ADMIN_NEEDED = "admin_needed"
    QUESTIONS_WAITING = "questions_waiting"
    FINISHED = "finished"
    FAILED = "failed"
    WORKER_FAILED = "worker_failed"


class Webhook(Base):
    __tablename__ = "webhooks"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    url: Mapped[str]
    secret: Mapped[str]
    """Kept as it is, since each delivery is signed with it."""
    events: Mapped[list[str]]
    base_url: Mapped[str]
    """Where the admin reached the app, for the links in messages when no base URL is set."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class Delivery(Base):
    """One message to one webhook: a place in the queue, then a line of the log."""

    __tablename__ = "deliveries"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    webhook_id: Mapped[int] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"), index=True)
    message_id: Mapped[str]
    """The same at each attempt, so that a receiver can drop repeats."""
    type: Mapped[str]
    body: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    attempts: Mapped[int] = mapped_column(default=0)
    next_attempt_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """None once it is delivered or given up."""
    delivered: Mapped[bool] = mapped_column(default=False)
    outcome: Mapped[str | None]
    """Of the last attempt."""


class Announcement(Base):
    """What was last found to hold of a session or a scan, so that only changes are sent."""

    __tablename__ = "announcements"

    subject: Mapped[str] = mapped_column(primary_key=True)
    events: Mapped[list[str]]
    round: Mapped[int]
    at: Mapped[datetime]
    """With `round`, when questions were last said to be waiting."""
