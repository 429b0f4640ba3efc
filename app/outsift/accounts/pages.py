import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from outsift.accounts import credentials, service, signing_in
from outsift.accounts.access import ADMIN, COOKIE, PUBLIC, Admin, SignedIn, cookie_owner, set_cookie
from outsift.accounts.api import NewUser, UserChange
from outsift.accounts.models import Purpose, User
from outsift.base.errors import Refused
from outsift.base.fields import Id, Name
from outsift.base.settings import settings
from outsift.storage.db import Db, find, reading, writing
from outsift.web.templating import redirect, render

router = APIRouter()

Secret = Annotated[str, Form(max_length=1000)]
_LOCAL_PATH = re.compile(r"/(?!/)[\w\-./?=&%+]*", re.ASCII)


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def enter(request: Request, secret: str, path: str) -> Response:
    """Keep the new sign-in in the browser, and go to one of our own pages."""
    response = redirect(request, path if _LOCAL_PATH.fullmatch(path) else "/")
    set_cookie(request, response, COOKIE, secret)
    return response


def invitation(request: Request, db: Db, user: User) -> tuple[User, str]:
    """A person and their new one-time link, as accounts/links.html shows them."""
    return user, credentials.link_url(str(request.base_url), service.new_link(db, user.id))


@router.get("/sign-in", dependencies=PUBLIC)
def sign_in_page(request: Request, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    came_from_a_question = then.endswith("/work") and request.headers.get("Referer", "").endswith(then)
    ended = came_from_a_question or (COOKIE in request.cookies and not cookie_owner(request))
    with reading() as db:
        has_admin = service.has_admin(db)
    return render(
        request, "accounts/sign_in.html", then=then, has_admin=has_admin, ended=ended, answering=came_from_a_question
    )


@router.post("/sign-in", dependencies=PUBLIC)
def sign_in(
    request: Request, name: Annotated[Name, Form()], password: Secret, then: Annotated[str, Form()] = "/"
) -> Response:
    return enter(request, signing_in.with_password(name, password, _address(request)), then)


@router.post("/sign-out", dependencies=PUBLIC)
def sign_out(request: Request) -> Response:
    with writing() as db:
        credentials.revoke_secret(db, request.cookies.get(COOKIE, ""))
    response = redirect(request, "/sign-in")
    response.delete_cookie(COOKIE, path=settings().root_path or "/")
    return response


@router.get("/join", dependencies=PUBLIC)
def join_page(request: Request) -> Response:
    return render(request, "accounts/join.html")


@router.post("/join/form", dependencies=PUBLIC)
def join_form(request: Request, secret: Secret = "") -> Response:
    """Opening a link does not use it up, since mail and chat programs open links too."""
    try:
        with reading() as db:
            link = signing_in.read_link(db, secret)
    except Refused:
        if cookie_owner(request):  # people keep their invitation as the way to the app
            return redirect(request, "/")
        raise
    return render(request, "accounts/join_form.html", secret=secret, link=link, shortest=signing_in.SHORTEST_PASSWORD)


@router.post("/join", dependencies=PUBLIC)
def join(
    request: Request, secret: Secret, name: Annotated[Name | None, Form()] = None, password: Secret = ""
) -> Response:
    return enter(request, signing_in.with_link(secret, name, password), "/")


@router.get("/account")
def account_page(request: Request, user: SignedIn, changed: bool = False) -> Response:
    with reading() as db:
        tokens = service.tokens(db, user)
    return render(
        request, "accounts/account.html", tokens=tokens, changed=changed, shortest=signing_in.SHORTEST_PASSWORD
    )


@router.post("/account/password")
def change_password(request: Request, user: SignedIn, new: Secret, current: Secret = "") -> Response:
    return enter(request, signing_in.change_password(user, current, new, _address(request)), "/account?changed=1")


@router.post("/account/device")
def add_device(request: Request, user: SignedIn) -> Response:
    link = credentials.link_url(str(request.base_url), signing_in.device_link(user))
    return render(request, "accounts/device.html", link=link, minutes=credentials.DEVICE_LINK_MINUTES)


@router.post("/account/tokens")
def add_token(request: Request, user: SignedIn, label: Annotated[Name, Form()]) -> Response:
    with writing() as db:
        secret = credentials.issue(db, user, Purpose.TOKEN, label)
        tokens = service.tokens(db, user)
    return render(request, "accounts/tokens.html", tokens=tokens, secret=secret)


@router.post("/account/tokens/{token_id}/revoke")
def revoke_token(request: Request, user: SignedIn, token_id: Id) -> Response:
    with writing() as db:
        service.revoke_token(db, user, token_id)
    return redirect(request, "/account")


@router.get("/people", dependencies=ADMIN)
def people_page(request: Request) -> Response:
    with reading() as db:
        return render(request, "accounts/people.html", people=service.people(db), links=[])


@router.post("/people", dependencies=ADMIN)
def add_user(request: Request, new: Annotated[NewUser, Form()]) -> Response:
    with writing() as db:
        links = [invitation(request, db, service.add_user(db, new.name, new.role))]
        people = service.people(db)
    return render(request, "accounts/people_list.html", people=people, links=links)


@router.post("/people/{user_id}")
def change_user(request: Request, admin: Admin, user_id: Id, change: Annotated[UserChange, Form()]) -> Response:
    with writing() as db:
        service.change_user(db, admin, user_id, active=change.active, role=change.role)
    return redirect(request, "/people")


@router.post("/people/{user_id}/link", dependencies=ADMIN)
def new_link(request: Request, user_id: Id) -> Response:
    with writing() as db:
        links = [invitation(request, db, find(db, User, user_id))]
    return render(request, "accounts/links.html", links=links)
