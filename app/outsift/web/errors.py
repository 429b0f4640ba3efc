"""Every error's reply: JSON for the API, a page for a browser, and a message in the page's alert area for htmx."""

from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from markupsafe import escape
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from outsift.base.errors import Refused, SignInNeeded
from outsift.base.faults import passing_fault
from outsift.base.messages import describe_problems
from outsift.base.settings import settings
from outsift.web.templating import redirect, render

log = structlog.get_logger(__name__)

_WORDING = {404: "There is nothing at this address.", 405: "This address does not take that method."}


class Problem(BaseModel):
    """Why a request was not carried out."""

    detail: str


def handle_errors(app: FastAPI) -> None:
    for kind in (Refused, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, error_reply)


def error_reply(request: Request, error: Exception) -> Response:
    match error:
        case Refused():
            return _reply(request, error.status, str(error))
        case RequestValidationError():
            return _reply(request, 422, describe_problems(error.errors()))
        case HTTPException():
            # FastAPI calls whatever goes wrong while it reads a body a bad request: a full disk, too.
            if isinstance(cause := error.__cause__, Exception) and (isinstance(cause, Refused) or passing_fault(cause)):
                return error_reply(request, cause)
            return _reply(request, error.status_code, _WORDING.get(error.status_code, error.detail), error.headers)
    if fault := passing_fault(error):
        log.error("request interrupted", path=request.url.path, cause=str(getattr(error, "orig", error)))
        return _reply(request, 503, fault, {"Retry-After": "5"})
    log.error("request raised an error", path=request.url.path, exc_info=error)
    return _reply(request, 500, "Something went wrong on the server. Its log has the details.")


def _reply(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    message = message.encode(errors="replace").decode()  # it may quote half of a surrogate pair
    response: Response
    if request.scope["path"].removeprefix(settings().root_path).startswith(("/api/", "/healthz")):
        challenge = {"WWW-Authenticate": "Bearer"} if status == SignInNeeded.status else None
        response = JSONResponse({"detail": message}, status, challenge)
    elif status == SignInNeeded.status:
        response = redirect(request, _sign_in_path(request))
    elif "HX-Request" in request.headers:
        response = HTMLResponse(escape(message), status, {"HX-Retarget": "#alert", "HX-Reswap": "innerHTML"})
    else:
        response = render(request, "error.html", status, message=message)
    response.headers.update(headers or {})
    return response


def _sign_in_path(request: Request) -> str:
    """Leads back to the page that the person was on, and never to a fragment or a form's target."""
    on_page = request.method == "GET" and "HX-Request" not in request.headers
    try:
        page = urlsplit(str(request.url) if on_page else request.headers.get("Referer", ""))
    except ValueError:
        return "/sign-in"
    path = page.path.removeprefix(settings().root_path) + (f"?{page.query}" if page.query else "")
    return "/sign-in" if path in ("", "/") else f"/sign-in?{urlencode({'next': path})}"
