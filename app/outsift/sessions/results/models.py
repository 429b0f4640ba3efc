from sqlalchemy.orm import Mapped, mapped_column

from outsift.sessions.models import session_key
from outsift.storage.db import Base


class Map(Base):
    """Where each row lies in the plane. It is a cache, made when someone first asks for it."""

    __tablename__ = "maps"

    session_id: Mapped[int] = session_key(primary_key=True)
    points: Mapped[bytes | None] = mapped_column(deferred=True)
    """Each row's x and y, as little-endian 16-bit integers."""
    ready: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str | None]
