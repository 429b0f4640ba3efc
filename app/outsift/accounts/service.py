"""Adding people, and changing what they may do."""

import uuid
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from outsift.accounts import credentials
from outsift.accounts.models import Credential, Purpose, Role, User
from outsift.base.errors import Conflict, NotFound
from outsift.core.names import name_key
from outsift.storage.db import Db, find, now


def named(db: Db, name: str) -> User | None:
    return db.scalar(select(User).where(User.folded_name == name_key(name)))


def add_user(db: Db, name: str, role: Role, *, simulated: bool = False) -> User:
    user = User(name=name, folded_name=name_key(name), role=role, simulated=simulated)
    db.add(user)
    try:
        db.flush()
    except IntegrityError:
        raise Conflict(f"Someone is already called “{name}”.") from None
    return user


def add_guest(db: Db, name: str) -> User:
    """A guest never signs in by name, so theirs need not be unique, and is kept from no one else."""
    user = User(name=name, folded_name=f"{name_key(name)}\t{uuid.uuid4().hex}", role=Role.ANNOTATOR, guest=True)
    db.add(user)
    db.flush()
    return user


def people(db: Db) -> Sequence[User]:
    listed = select(User).where(~User.simulated, ~User.guest)
    return db.scalars(listed.order_by(User.active.desc(), User.folded_name)).all()


def person(db: Db, user_id: int) -> User:
    """Someone who can be given a link, a role or a session."""
    user = find(db, User, user_id)
    if user.guest:
        raise Conflict(f"{user.name} came with a crowd, and can take part only through that session's link.")
    return user


def without_a_way_in(db: Db, users: Sequence[User]) -> list[User]:
    """Those who need an invitation: no password or provider, and no sign-in, token or link that still works."""
    reachable = set(db.scalars(select(Credential.user_id).where(credentials.UNEXPIRED), {"now": now()}))
    invitable = (user for user in users if user.active and not (user.simulated or user.guest))
    return [user for user in invitable if not (user.can_sign_in_again or user.id in reachable)]


def has_admin(db: Db) -> bool:
    return db.scalar(select(User.id).where(User.role == Role.ADMIN).limit(1)) is not None


def setup_link(db: Db) -> str | None:
    """The secret of a link that creates the first admin, while there is none."""
    return None if has_admin(db) else credentials.issue(db, None, Purpose.LINK)


def new_link(db: Db, user_id: int) -> str:
    """The secret of a link that signs this person in and lets them choose a password."""
    user = person(db, user_id)
    if not user.active or user.simulated:
        raise Conflict(f"{user.name} is {'simulated' if user.simulated else 'deactivated'}, so cannot sign in.")
    return credentials.issue(db, user, Purpose.LINK)


def change_user(db: Db, admin: User, user_id: int, *, active: bool | None, role: Role | None) -> User:
    # Locking every admin keeps two of them from removing each other at the same moment.
    admins = db.scalars(select(User.id).where(User.role == Role.ADMIN, User.active).order_by(User.id).with_for_update())
    if user_id == admin.id or admin.id not in admins.all():
        raise Conflict("Only another admin can change your own access.")
    user = person(db, user_id)
    user.role = role or user.role
    if active is not None:
        user.active = active
    if not user.active:
        credentials.revoke(db, Credential.user_id == user.id)
    return user


def tokens(db: Db, user: User) -> Sequence[tuple[Credential, User]]:
    """An admin sees everyone's API tokens, an annotator their own."""
    query = select(Credential, User).join(User).where(Credential.purpose == Purpose.TOKEN).order_by(Credential.id)
    return [(token, owner) for token, owner in db.execute(query if user.is_admin else query.where(User.id == user.id))]


def revoke_token(db: Db, user: User, token_id: int) -> None:
    token = db.get(Credential, token_id)
    if token is None or token.purpose is not Purpose.TOKEN or not (user.is_admin or token.user_id == user.id):
        raise NotFound(f"There is no token {token_id}.")
    db.delete(token)
