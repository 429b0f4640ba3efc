from datetime import datetime
from enum import StrEnum
from typing import Protocol

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from outsift.base.settings import settings
from outsift.storage.db import NEVER_REUSE_IDS, Base, now


class Role(StrEnum):
    ADMIN = "admin"
    ANNOTATOR = "annotator"


class Purpose(StrEnum):
    TOKEN = "token"
    SIGN_IN = "sign_in"
    LINK = "link"
    DEVICE = "device"
    """A one-time link that someone makes to sign in on a second device."""
    GUEST = "guest"
    """A crowd worker's sign-in, which opens only their own questions."""


class Someone(Protocol):
    """A user, where only the id is needed."""

    @property
    def id(self) -> int: ...


class User(Base):
    __tablename__ = "users"
    __table_args__ = (Index(None, "issuer", "subject", unique=True), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    password_hash: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)
    simulated: Mapped[bool] = mapped_column(default=False)
    guest: Mapped[bool] = mapped_column(default=False, server_default=false())
    """They came by a session's link for a crowd, and have no part in anything else."""
    issuer: Mapped[str | None]
    subject: Mapped[str | None]
    """With `issuer`, who they are to an OpenID Connect provider."""
    admin_by_claim: Mapped[bool] = mapped_column(default=False, server_default=false())
    """The provider put them in an admin group at their last sign-in."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    @property
    def has_provider(self) -> bool:
        return self.issuer is not None and self.issuer == settings().oidc_issuer

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None and settings().password_sign_in

    @property
    def may_choose_password(self) -> bool:
        """Not someone who has only the provider: a password would let them in after it has stopped doing so."""
        return self.has_password or (settings().password_sign_in and not self.has_provider)

    @property
    def can_sign_in_again(self) -> bool:
        return self.has_password or self.has_provider


class Credential(Base):
    """An API token, a browser's sign-in or a one-time link. Only the secret's hash is kept."""

    __tablename__ = "credentials"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    """None on the link that creates the first admin."""
    purpose: Mapped[Purpose]
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]


class SignInAttempt(Base):
    """A recent try at a password that has not succeeded."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    folded_name: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(default=now, index=True)
