"""A worker's way in, their questions, and the admin's page about the crowd."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response

from outsift.accounts.access import ADMIN, COOKIE, PUBLIC, cookie_owner, set_cookie
from outsift.accounts.models import Purpose
from outsift.base.errors import Forbidden, Refused
from outsift.base.fields import Id, Name
from outsift.crowd import checks, service
from outsift.crowd.desk import CrowdDesk
from outsift.crowd.forms import Terms
from outsift.crowd.models import CrowdLink, CrowdWorker
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session
from outsift.sessions.questions.pages import answering
from outsift.storage.db import find, get, now, reading, writing
from outsift.web.templating import redirect, render

router = APIRouter()

_COOKIE = f"{COOKIE}_crowd"
"""Each session has its own, on its own path, so joining ends no other sign-in in that browser."""
_ID_PARAMETERS = {"prolific_pid", "workerid", "participantid", "worker_id"}


def guest(request: Request, session_id: Id) -> None:
    user = cookie_owner(request, _COOKIE, Purpose.GUEST)
    if user is None:
        raise Forbidden("Open the link that you were given, in the browser where you began.")
    request.state.desk = CrowdDesk(user, session_id, f"/crowd/{session_id}/work")


router.include_router(answering, prefix="/crowd/{session_id}/work", dependencies=[Depends(guest)])


def _worker_id(request: Request) -> str:
    given = (value.strip() for name, value in request.query_params.items() if name.lower() in _ID_PARAMETERS)
    # A preview leaves the platform's placeholder in the address, such as {{%PROLIFIC_PID%}}.
    return next((value for value in given if "{" not in value and value.isprintable()), "")[:200]


@router.get("/crowd/{session_id}", dependencies=PUBLIC)
def landing_page(request: Request, session_id: Id, key: str = "") -> Response:
    """Opening the link takes no place, since mail and chat programs open links too."""
    worker_id, user = _worker_id(request), cookie_owner(request, _COOKIE, Purpose.GUEST)
    with reading() as db:
        worker = user and get(db, CrowdWorker, user.id)
        if worker and worker.session_id == session_id and worker_id.lower() in ("", worker.worker_id.lower()):
            return redirect(request, f"/crowd/{session_id}/work")
        try:
            link = service.open_link(db, session_id, key)
            service.check_new(db, session_id, worker_id)
        except Refused as refusal:
            return render(request, "crowd/closed.html", refusal.status, message=str(refusal))
        return render(request, "crowd/join.html", link=link, session=find(db, Session, session_id), worker_id=worker_id)


@router.post("/crowd/{session_id}", dependencies=PUBLIC)
def join(
    request: Request, session_id: Id, key: Annotated[Name, Form()], worker_id: Annotated[Name, Form()]
) -> Response:
    with writing() as db:
        secret = service.join(db, session_id, key, worker_id)
    response = redirect(request, f"/crowd/{session_id}/work")
    set_cookie(request, response, _COOKIE, secret, f"/crowd/{session_id}")
    return response


@router.get("/sessions/{session_id}/crowd", dependencies=ADMIN)
def crowd_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        session, link = find(db, Session, session_id), get(db, CrowdLink, session_id)
        days_left = (link.expires_at - now()).total_seconds() / 86400 if link else 0
        return render_session(
            request,
            db,
            session,
            "crowd/crowd.html",
            link=link,
            address=link and service.address(link, str(request.base_url)),
            days_left=days_left,
            default=Terms(),
            records=service.records(db, session_id),
            can_check=any(len(kind.rows) > 1 for kind in checks.known(db, session)),
        )


@router.post("/sessions/{session_id}/crowd", dependencies=ADMIN)
def set_link(request: Request, session_id: Id, terms: Annotated[Terms, Form()]) -> Response:
    with writing() as db:
        service.set_link(db, session_id, terms)
    return redirect(request, f"/sessions/{session_id}/crowd")


@router.post("/sessions/{session_id}/crowd/revoke", dependencies=ADMIN)
def revoke_link(request: Request, session_id: Id) -> Response:
    with writing() as db:
        service.revoke(db, session_id)
    return redirect(request, f"/sessions/{session_id}/crowd")
