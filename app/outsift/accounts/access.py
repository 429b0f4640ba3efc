"""Who may call a route. Every route states one of `Admin`, `SignedIn` and `PUBLIC`."""

from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from outsift.accounts import credentials
from outsift.accounts.models import Purpose, User
from outsift.base.errors import Forbidden, SignInNeeded
from outsift.base.settings import settings
from outsift.storage.db import reading

COOKIE = "outsift"

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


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


def signed_in(request: Request, bearer: Bearer) -> User:
    """The owner of the API token or, failing one, of the browser's sign-in."""
    secret, purpose = (bearer.credentials, Purpose.TOKEN) if bearer else (request.cookies.get(COOKIE), Purpose.SIGN_IN)
    with reading() as db:
        user = credentials.owner(db, secret, purpose) if secret else None
    if user is None:
        raise SignInNeeded("Sign in, or send a valid API token as “Authorization: Bearer TOKEN”.")
    request.state.user = user
    return user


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
