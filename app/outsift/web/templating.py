"""Rendering pages and leaving them."""

import zlib
from functools import cache
from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from outsift.base.resources import resource_folder
from outsift.base.settings import settings
from outsift.web.filters import FILTERS


@cache
def _fingerprint(path: str) -> str:
    return f"{zlib.crc32((resource_folder('static') / path).read_bytes()):x}"


def asset(path: str) -> str:
    """A static file's address. It changes with the file's content, so a browser never keeps a stale copy."""
    return f"{settings().root_path}/static/{path}?v={_fingerprint(path)}"


templates = Environment(
    loader=FileSystemLoader(resource_folder("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= FILTERS
templates.globals |= {"asset": asset, "installation": settings, "ui": templates.get_template("components.html").module}


def render(request: Request, template: str, /, status: int = 200, **context: Any) -> HTMLResponse:
    """Templates also get `user`, `request`, `status`, and `root`, which starts every link."""
    user = getattr(request.state, "user", None)
    shared = {"request": request, "user": user, "root": settings().root_path, "status": status}
    return HTMLResponse(templates.get_template(template).render(shared | context), status)


def redirect(request: Request, path: str) -> Response:
    """Send the browser to another of our pages."""
    return leave(request, settings().root_path + path)


def leave(request: Request, url: str) -> Response:
    """Send the browser to any address, whether htmx or a plain form asked."""
    if "HX-Request" in request.headers:
        return Response(status_code=204, headers={"HX-Redirect": url})
    return RedirectResponse(url, 303)


def refresh() -> Response:
    """Have htmx load the page again, where it is scrolled to."""
    return Response(status_code=204, headers={"HX-Refresh": "true"})
