"""The web application: every feature's pages and API routes, behind the shared middleware."""

from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI

from app.logs import configure_logs
from app.resources import resource_folder
from app.web import health, metrics
from app.web.errors import Problem, handle_errors
from app.web.security import Guard
from app.web.static import CachedFiles, CompressPages

API = ["accounts", "datasets", "sessions", "questions", "results", "scans"]
PAGES = ["accounts", "datasets", "sessions", "results", "questions", "samples", "home", "scans"]


def create_app() -> FastAPI:
    configure_logs()
    app = FastAPI(
        title="Outsift",
        version=version("outsift"),
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # FastAPI's viewers load their scripts from another host
        redoc_url=None,
        responses={"4XX": {"model": Problem}},
        telemetry={"tracing": False, "metrics": False, "logs": False},
        form_limits={"max_fields": 100_000, "max_files": 1_000_000},  # the body's size is the limit
    )
    handle_errors(app)
    app.add_middleware(CompressPages)
    app.add_middleware(Guard)
    app.add_middleware(metrics.Observe)
    app.include_router(health.router, include_in_schema=False)
    app.include_router(metrics.router, prefix="/api/v1", tags=["metrics"])
    for feature in API:
        app.include_router(import_module(f"app.{feature}.api").router, prefix="/api/v1", tags=[feature])
    for feature in PAGES:
        app.include_router(import_module(f"app.{feature}.pages").router, include_in_schema=False)
    app.include_router(import_module("app.sessions.review_pages").router, include_in_schema=False)
    app.mount("/static", CachedFiles(directory=resource_folder("static")))
    return app
