"""Passwords and one-time links. Each way in returns the secret of a new sign-in.

These functions open their own transactions, because hashing a password is too slow to do inside one.
"""

import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, select

from outsift.accounts import credentials, service
from outsift.accounts.models import Credential, Purpose, Role, SignInAttempt, User
from outsift.base.errors import Conflict, Refused, Throttled
from outsift.core.features.words import name_key
from outsift.storage.db import Db, find, now, reading, writing

SHORTEST_PASSWORD = 10
THROTTLE_MINUTES = 15
TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS = 10
TRIES_AT_ONE_NAME_OR_FROM_ONE_ADDRESS = 100

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MB


def with_password(name: str, password: str, address: str) -> str:
    user = _verify(name, password, address)
    with writing() as db:
        return credentials.issue(db, user, Purpose.SIGN_IN)


def link_owner(db: Db, secret: str, *, lock: bool = False) -> User | None:
    """Whom a link signs in; nobody if it creates the first admin."""
    link = credentials.find_link(db, secret, lock=lock)
    if link.user_id is None and service.has_admin(db):
        raise Conflict("Outsift already has an admin. Sign in, or ask them for a link.")
    return find(db, User, link.user_id) if link.user_id else None


def needs_password(user: User | None) -> bool:
    """A new annotator may go without one. A reset must replace the old one, which someone else may know."""
    return user is None or user.is_admin or user.password_hash is not None


def with_link(secret: str, name: str | None, password: str) -> str:
    with reading() as db:
        required = needs_password(link_owner(db, secret))
    password_hash = _hash(password) if password or required else None
    with writing() as db:
        user = link_owner(db, secret, lock=True)
        if user is None:
            if name is None:
                raise Refused("Give your name.")
            user = service.add_user(db, name, Role.ADMIN)
        credentials.revoke_secret(db, secret)
        return _start_afresh(db, user, password_hash)


def change_password(user: User, current: str, new: str, address: str) -> str:
    if user.password_hash:
        _verify(user.name, current, address)
    password_hash = _hash(new)
    with writing() as db:
        return _start_afresh(db, find(db, User, user.id), password_hash)


def _start_afresh(db: Db, user: User, password_hash: str | None) -> str:
    user.password_hash = password_hash
    credentials.revoke(db, Credential.user_id == user.id, Credential.purpose == Purpose.SIGN_IN)
    return credentials.issue(db, user, Purpose.SIGN_IN)


def _hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Refused(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    with _hashing:
        return _hasher.hash(password)


@cache
def _decoy() -> str:
    """Checked in place of a missing password, so that the time taken does not show which names exist."""
    return _hasher.hash("")


def _verify(name: str, password: str, address: str) -> User:
    same_name, same_address = SignInAttempt.folded_name == name_key(name), SignInAttempt.address == address
    # The attempt is stored before it is checked, so that many sent at once all count.
    with writing() as db:
        db.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - timedelta(minutes=THROTTLE_MINUTES)))
        counts = (func.count().filter(which) for which in (same_name & same_address, same_name, same_address))
        both, *either = db.execute(select(*counts)).one()
        if both >= TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS or max(either) >= TRIES_AT_ONE_NAME_OR_FROM_ONE_ADDRESS:
            raise Throttled(f"Too many wrong passwords. Try again in {THROTTLE_MINUTES} minutes.")
        db.add(SignInAttempt(folded_name=name_key(name), address=address))
        user = service.named(db, name)
    try:
        with _hashing:
            _hasher.verify((user and user.password_hash) or _decoy(), password)
    except VerificationError:
        user = None
    if user is None or not user.password_hash or not user.active:
        raise Refused("That name and password do not match.")
    with writing() as db:
        db.execute(delete(SignInAttempt).where(same_name, same_address))
    return user
