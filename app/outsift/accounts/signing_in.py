"""Passwords and one-time links. Each way in returns the secret of a new sign-in.

These functions open their own transactions, because hashing a password is too slow to do inside one.
"""

import threading
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, select

from outsift.accounts import credentials, service
from outsift.accounts.models import Credential, Purpose, Role, SignInAttempt, User
from outsift.base.errors import Conflict, Forbidden, Refused, Throttled
from outsift.base.settings import settings
from outsift.core.names import name_key
from outsift.storage.db import Db, find, now, reading, writing

SHORTEST_PASSWORD = 10
THROTTLE_MINUTES = 15
TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS = 10
TRIES_AT_ONE_NAME_OR_FROM_ONE_ADDRESS = 100

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MB


@dataclass(frozen=True)
class Link:
    """What a one-time link does."""

    owner: User | None
    """Whom it signs in; nobody if it creates the first admin."""
    adds_device: bool

    @property
    def takes_password(self) -> bool:
        return not self.adds_device and (self.owner.may_choose_password if self.owner else settings().password_sign_in)

    @property
    def resets(self) -> bool:
        return self.takes_password and self.owner is not None and self.owner.has_password

    @property
    def needs_password(self) -> bool:
        """A new annotator may go without one. A reset must replace the old one, which someone else may know."""
        return self.resets or (self.takes_password and (self.owner is None or self.owner.is_admin))


def admit(db: Db, user: User) -> str:
    """Call this only once they have proved who they are, as the refusal says that the account exists."""
    if not user.active:
        raise Forbidden("Your account has been deactivated. An admin can reactivate it.")
    return credentials.issue(db, user, Purpose.SIGN_IN)


def with_password(name: str, password: str, address: str) -> str:
    if not settings().password_sign_in:
        raise Forbidden("Signing in with a password is switched off here.")
    user = _verify(name, password, address, "That name and password do not match.")
    with writing() as db:
        return admit(db, user)


def read_link(db: Db, secret: str, *, lock: bool = False) -> Link:
    link = credentials.find_link(db, secret, lock=lock)
    if link.user_id is None and service.has_admin(db):
        raise Conflict("Outsift already has an admin. Sign in, or ask them for a link.")
    return Link(find(db, User, link.user_id) if link.user_id else None, link.purpose is Purpose.DEVICE)


def with_link(secret: str, name: str | None, password: str) -> str:
    with reading() as db:
        link = read_link(db, secret)
    password_hash = _hash(password) if link.needs_password or (password and link.takes_password) else None
    with writing() as db:
        user = read_link(db, secret, lock=True).owner
        if user is None:
            if name is None:
                raise Refused("Give your name.")
            user = service.add_user(db, name, Role.ADMIN)
        credentials.revoke_secret(db, secret)
        if link.adds_device:
            return admit(db, user)
        if link.resets:  # whoever knew the old password could have made a token with it
            credentials.revoke(db, Credential.user_id == user.id, Credential.purpose == Purpose.TOKEN)
        return _start_afresh(db, user, password_hash)


def device_link(user: User) -> str:
    if user.can_sign_in_again:
        raise Conflict("You need no link: sign in on the other device as you did on this one.")
    with writing() as db:
        return credentials.issue(db, user, Purpose.DEVICE)


def change_password(user: User, current: str, new: str, address: str) -> str:
    if not user.may_choose_password:
        raise Forbidden("Your account does not use a password.")
    if user.password_hash:
        _verify(user.name, current, address, "That is not your current password.")
    password_hash = _hash(new)
    with writing() as db:
        return _start_afresh(db, find(db, User, user.id), password_hash)


def _start_afresh(db: Db, user: User, password_hash: str | None) -> str:
    user.password_hash = password_hash or user.password_hash
    credentials.revoke(db, Credential.user_id == user.id, Credential.purpose.in_((Purpose.SIGN_IN, Purpose.DEVICE)))
    db.execute(delete(SignInAttempt).filter_by(folded_name=user.folded_name))
    return admit(db, user)


def _hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Refused(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    with _hashing:
        return _hasher.hash(password)


@cache
def _decoy() -> str:
    """Checked in place of a missing password, so that the time taken does not show which names exist."""
    return _hasher.hash("")


def _verify(name: str, password: str, address: str, if_wrong: str) -> User:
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
    if user is None or not user.password_hash:
        raise Refused(if_wrong)
    with writing() as db:
        db.execute(delete(SignInAttempt).where(same_name, same_address))
    return user
