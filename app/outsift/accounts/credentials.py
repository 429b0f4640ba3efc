"""Issuing, checking and revoking secrets: API tokens, sign-ins and one-time links."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, or_, select

from outsift.accounts.models import Credential, Purpose, Someone, User
from outsift.base.errors import NotFound
from outsift.base.settings import settings
from outsift.storage.db import Db, now

DEVICE_LINK_MINUTES = 15

UNEXPIRED = or_(Credential.expires_at.is_(None), Credential.expires_at > bindparam("now"))
_MATCHES = (Credential.digest == bindparam("wanted"), UNEXPIRED)
_OWNER = select(User).join(Credential).where(User.active, Credential.purpose == bindparam("use"), *_MATCHES)
_OWNER_ID = _OWNER.with_only_columns(User.id)
_LINKS = (Purpose.LINK, Purpose.DEVICE)


def _digest(secret: str) -> str:
    # The secrets are 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(db: Db, user: User | None, purpose: Purpose, label: str = "") -> str:
    """A new secret. A link replaces the user's earlier one."""
    lifetime = {
        Purpose.LINK: timedelta(days=settings().link_days),
        Purpose.DEVICE: timedelta(minutes=DEVICE_LINK_MINUTES),
        Purpose.SIGN_IN: timedelta(days=settings().sign_in_days),
        Purpose.GUEST: timedelta(days=settings().sign_in_days),
    }.get(purpose)
    secret, user_id = secrets.token_hex(32), user and user.id
    if purpose in _LINKS:
        revoke(db, Credential.user_id == user_id, Credential.purpose == purpose)
    revoke(db, Credential.expires_at <= now())
    expires_at = now() + lifetime if lifetime else None
    db.add(Credential(user_id=user_id, purpose=purpose, digest=_digest(secret), label=label, expires_at=expires_at))
    return secret


def owner(db: Db, secret: str, purpose: Purpose) -> User | None:
    return db.scalar(_OWNER, {"wanted": _digest(secret), "use": purpose, "now": now()})


def owner_in_brief(db: Db, secret: str, purpose: Purpose) -> Someone | None:
    return db.connection().execute(_OWNER_ID, {"wanted": _digest(secret), "use": purpose, "now": now()}).first()


def find_link(db: Db, secret: str, *, lock: bool = False) -> Credential:
    query = select(Credential).where(Credential.purpose.in_(_LINKS), *_MATCHES)
    link = db.scalar(query.with_for_update() if lock else query, {"wanted": _digest(secret), "now": now()})
    if link is None:
        raise NotFound("This link has been used or has expired. Sign in, or ask an admin for a new link.")
    return link


def revoke(db: Db, *which: ColumnElement[bool]) -> None:
    db.execute(delete(Credential).where(*which))


def revoke_secret(db: Db, secret: str) -> None:
    revoke(db, Credential.digest == _digest(secret))


def link_url(base_url: str, secret: str) -> str:
    """The secret goes after the #, which browsers never send, so it reaches no log: ours or a proxy's."""
    return f"{settings().address(base_url)}/join#{secret}"
