from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from outsift.storage.db import Base, now


class Worker(Base):
    """A worker's heartbeat."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime] = mapped_column(default=now)
