"""Rendering pages and leaving them."""

from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.resources import resource_folder
from app.settings import settings

templates = Environment(
    loader=FileSystemLoader(resource_folder("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(request: Request, template: str, /, status: int = 200, **context: Any) -> HTMLResponse:
    """Templates also get `user`, `request`, and `root`, which starts every link."""
    shared = {"request": request, "user": getattr(request.state, "user", None), "root": settings().root_path}
    return HTMLResponse(templates.get_template(template).render(shared | context), status)


def redirect(request: Request, path: str) -> Response:
    """Send the browser to another page, whether htmx or a plain form asked."""
    url = settings().root_path + path
    if "HX-Request" in request.headers:
        return Response(status_code=204, headers={"HX-Redirect": url})
    return RedirectResponse(url, 303)
