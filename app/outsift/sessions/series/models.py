"""What a session keeps of the batches before it. It is all copied, so any of those may be deleted."""

from datetime import datetime

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from outsift.sessions.models import session_key
from outsift.storage.db import Base


class Inheritance(Base):
    __tablename__ = "inheritances"

    session_id: Mapped[int] = session_key(primary_key=True)
    model: Mapped[bytes]
    """The model file of the session that it is based on."""


class EarlierBatch(Base):
    """As it stood when the batch after it began."""

    __tablename__ = "earlier_batches"

    session_id: Mapped[int] = session_key(primary_key=True)
    earlier_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False, index=True)
    """Of its session, which may be gone. Ids are never reused."""
    dataset_id: Mapped[int] = mapped_column(index=True)
    name: Mapped[str]
    started_at: Mapped[datetime]
    rows: Mapped[int]
    outliers: Mapped[int]
    sizes: Mapped[list[int]] = mapped_column(JSON)
    """The rows of each kind, in the order of the model's kinds."""
