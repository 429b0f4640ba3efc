from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from outsift.sessions.models import session_key
from outsift.storage.db import NEVER_REUSE_IDS, Base, now


class CrowdLink(Base):
    """A session's link, and the terms for those who come by it. They are as in `forms.Terms`."""

    __tablename__ = "crowd_links"

    session_id: Mapped[int] = session_key(primary_key=True)
    key: Mapped[str | None]
    """None once revoked. It is kept as it is, unlike other secrets, since it is published to strangers."""
    expires_at: Mapped[datetime]
    places: Mapped[int]
    share: Mapped[int]
    pass_mark: Mapped[int]
    completion_code: Mapped[str]
    completion_url: Mapped[str | None]


class CrowdWorker(Base):
    __tablename__ = "crowd_workers"
    __table_args__ = (UniqueConstraint("session_id", "worker_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True, autoincrement=False)
    session_id: Mapped[int] = session_key()
    worker_id: Mapped[str]
    """As their platform calls them. It is kept only here, so it goes when the session is deleted."""
    joined_at: Mapped[datetime] = mapped_column(default=now)
    idle_since: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    failed_at: Mapped[datetime | None]
    """When the check questions set them aside. That happens once: after it, the admin's word stands."""


class Turn(Base):
    """A question put to a worker. They see only its id, which does not tell a check from the session's own.

    A check has no row among the session's questions and answers, so it can never be taken for evidence.
    """

    __tablename__ = "crowd_turns"
    __table_args__ = (Index(None, "session_id", "user_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = session_key()
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    question_id: Mapped[int | None]
    """None on a check."""
    target: Mapped[int]
    options: Mapped[list[int]]
    known_same: Mapped[list[int]] = mapped_column(default=list)
    known_different: Mapped[list[int]] = mapped_column(default=list)
    """The options of a check that are marked. Others only fill it up."""
    same: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    """What they ticked; None until they answer, and on a skip."""
    handed_at: Mapped[datetime] = mapped_column(default=now)
    seconds: Mapped[float | None]
    """Set by an answer or a skip."""

    @property
    def is_check(self) -> bool:
        return self.question_id is None
