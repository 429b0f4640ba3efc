"""Who may call a route. Every route states one of `Admin`, `SignedIn`, `Claimed` and `PUBLIC`."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer

from outsift.accounts import credentials
from outsift.accounts.models import Purpose, Someone, User
from outsift.base.errors import Forbidden, SignInNeeded
from outsift.base.settings import settings
from outsift.storage.db import Db, reading

COOKIE = "outsift"
_WHO_ARE_YOU = "Sign in, or send a valid API token as “Authorization: Bearer TOKEN”."


def set_cookie(request: Request, response: Response, name: str, value: str, path: str = "", seconds: int = 0) -> None:
    """One that no script can read. It lasts as long as a sign-in, unless `seconds` is given."""
    response.set_cookie(
        name,
        value,
        max_age=seconds or round(settings().sign_in_days * 86400),
        path=settings().root_path + path or "/",
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https" or (settings().base_url or "").startswith("https:"),
    )


def cookie_owner(request: Request, name: str = COOKIE, purpose: Purpose = Purpose.SIGN_IN) -> User | None:
    """For the routes that are also open to someone who is not signed in."""
    with reading() as db:
        return credentials.owner(db, request.cookies.get(name, ""), purpose)


@dataclass(frozen=True)
class Claim:
    """The API token or, failing one, the browser's sign-in, not yet checked."""

    request: Request
    secret: str
    purpose: Purpose

    def user(self, db: Db) -> User:
        return self._accept(credentials.owner(db, self.secret, self.purpose))

    def identify(self, db: Db) -> Someone:
        return self._accept(credentials.owner_in_brief(db, self.secret, self.purpose))

    def _accept[Owner: Someone](self, owner: Owner | None) -> Owner:
        if owner is None:
            raise SignInNeeded(_WHO_ARE_YOU)
        self.request.state.user = owner
        return owner


class _BearerOrCookie(HTTPBearer):
    async def __call__(self, request: Request) -> Claim:  # type: ignore[override]
        if bearer := await super().__call__(request):
            return Claim(request, bearer.credentials, Purpose.TOKEN)
        if secret := request.cookies.get(COOKIE):
            return Claim(request, secret, Purpose.SIGN_IN)
        raise SignInNeeded(_WHO_ARE_YOU)


claimed = _BearerOrCookie(scheme_name="HTTPBearer", auto_error=False)
Claimed = Annotated[Claim, Depends(claimed)]
"""`SignedIn` for the routes of every answer, which check the claim in their own transaction and so save another."""


def signed_in(claim: Claimed) -> User:
    with reading() as db:
        return claim.user(db)


SignedIn = Annotated[User, Depends(signed_in)]


async def admin(user: SignedIn) -> User:
    if not user.is_admin:
        raise Forbidden("Only an admin can do this.")
    return user


async def public() -> None:
    """Marks a route that anyone may call."""


Admin = Annotated[User, Depends(admin)]
ADMIN = [Depends(admin)]
PUBLIC = [Depends(public)]
