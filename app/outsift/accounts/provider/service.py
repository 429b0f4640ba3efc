"""Who the provider's claims let in. A person is known by issuer and subject, never by name or e-mail address."""

from itertools import chain, count

from sqlalchemy import select

from outsift.accounts import service as accounts
from outsift.accounts import signing_in
from outsift.accounts.models import Role, User
from outsift.accounts.provider.protocol import Claims, groups
from outsift.base.errors import Conflict, Forbidden
from outsift.base.settings import settings
from outsift.storage.db import Db, find, writing


def sign_in(claims: Claims, connect_to: User | None = None) -> str:
    """The secret of a new sign-in. With `connect_to`, that account is the provider's subject from now on."""
    given = settings()
    is_admin = not groups(claims).isdisjoint(given.oidc_admin_groups)
    if not is_admin:
        _check_allowed(claims)
    with writing() as db:
        user = db.scalar(select(User).filter_by(issuer=given.oidc_issuer, subject=str(claims["sub"])))
        if connect_to and user and user.id != connect_to.id:
            raise Conflict(f"That sign-in already has an account here, as {user.name}.")
        if user is None:
            user = find(db, User, connect_to.id) if connect_to else _arrive(db, claims)
            user.issuer, user.subject = given.oidc_issuer, str(claims["sub"])
        # Only a change of the claim moves the role, so that one given on the People page lasts.
        if given.oidc_admin_groups and is_admin != user.admin_by_claim:
            user.role, user.admin_by_claim = Role.ADMIN if is_admin else Role.ANNOTATOR, is_admin
        return signing_in.admit(db, user)


def _check_allowed(claims: Claims) -> None:
    domains = {domain.lower().removeprefix("@") for domain in settings().oidc_domains}
    if "*" in domains or not groups(claims).isdisjoint(settings().oidc_groups):
        return
    _, at, domain = str(claims.get("email")).lower().rpartition("@")
    if not at or domain not in domains:
        raise Forbidden("Your account is not in a domain or a group that may use Outsift. Ask its admin.")
    if claims.get("email_verified") not in (True, "true"):  # Cognito sends text
        raise Forbidden("The sign-in provider has not verified your e-mail address.")


def _arrive(db: Db, claims: Claims) -> User:
    offered = (str(claims.get(key) or "").replace("\0", "") for key in ("name", "preferred_username", "email", "sub"))
    name = next((" ".join(text.split())[:190] for text in offered if text.strip()), "Annotator")
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return accounts.add_user(db, next(free for free in names if not accounts.named(db, free)), Role.ANNOTATOR)
