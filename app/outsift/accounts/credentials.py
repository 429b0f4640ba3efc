"""Issuing, checking and revoking secrets: API tokens, sign-ins and one-time links."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, or_, select

from outsift.accounts.models import Credential, Purpose, User
from outsift.base.errors import NotFound
from outsift.base.settings import settings
from outsift.storage.db import Db, now

UNEXPIRED = or_(Credential.expires_at.is_(None), Credential.expires_at > bindparam("now"))
_MATCHES = (
    Credential.digest == bindparam("wanted"),
    Credential.purpose == bindparam("use"),
    UNEXPIRED,
)
_OWNER = select(User).join(Credential).where(User.active, *_MATCHES)


def _digest(secret: str) -> str:
    # The secrets are 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(db: Db, user: User | None, purpose: Purpose, label: str = "") -> str:
    """A new secret. A link replaces the user's earlier one."""
    days = {Purpose.LINK: settings().link_days, Purpose.SIGN_IN: settings().sign_in_days}.get(purpose)
    secret, user_id = secrets.token_hex(32), user and user.id
    if purpose is Purpose.LINK:
        revoke(db, Credential.user_id == user_id, Credential.purpose == purpose)
    revoke(db, Credential.expires_at <= now())
    expires_at = now() + timedelta(days=days) if days else None
    db.add(Credential(user_id=user_id, purpose=purpose, digest=_digest(secret), label=label, expires_at=expires_at))
    return secret


def owner(db: Db, secret: str, purpose: Purpose) -> User | None:
    return db.scalar(_OWNER, {"wanted": _digest(secret), "use": purpose, "now": now()})


def find_link(db: Db, secret: str, *, lock: bool = False) -> Credential:
    query = select(Credential).where(*_MATCHES)
    link = db.scalar(
        query.with_for_update() if lock else query, {"wanted": _digest(secret), "use": Purpose.LINK, "now": now()}
    )
    if link is None:
        raise NotFound(
            "This link has been used or has expired. Sign in with your password, or ask an admin for a new link."
        )
    return link


def revoke(db: Db, *which: ColumnElement[bool]) -> None:
    db.execute(delete(Credential).where(*which))


def revoke_secret(db: Db, secret: str) -> None:
    revoke(db, Credential.digest == _digest(secret))


def link_url(base_url: str, secret: str) -> str:
    """The secret goes after the #, which browsers never send, so it reaches no log: ours or a proxy's."""
    return f"{(settings().base_url or base_url).rstrip('/')}/join#{secret}"
