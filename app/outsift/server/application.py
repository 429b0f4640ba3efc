"""The web application: every feature's pages and API routes, behind the shared middleware."""

from importlib.metadata import version

from fastapi import FastAPI

from outsift.accounts import api as accounts_api
from outsift.accounts import pages as accounts_pages
from outsift.accounts.provider import pages as provider_pages
from outsift.base.logs import configure_logs
from outsift.base.resources import resource_folder
from outsift.crowd import api as crowd_api
from outsift.crowd import pages as crowd_pages
from outsift.datasets import api as datasets_api
from outsift.datasets import pages as datasets_pages
from outsift.notifications import api as notifications_api
from outsift.notifications import pages as notifications_pages
from outsift.samples import pages as samples_pages
from outsift.scans import api as scans_api
from outsift.scans import pages as scans_pages
from outsift.server import health, metrics
from outsift.server import home as home_pages
from outsift.server.security import Guard
from outsift.sessions import api as sessions_api
from outsift.sessions import pages as sessions_pages
from outsift.sessions import review_pages
from outsift.sessions.questions import api as questions_api
from outsift.sessions.questions import pages as questions_pages
from outsift.sessions.results import api as results_api
from outsift.sessions.results import pages as results_pages
from outsift.sessions.series import api as series_api
from outsift.sessions.series import pages as series_pages
from outsift.web.errors import Problem, handle_errors
from outsift.web.static import CachedFiles, CompressPages

# Routes are tried in order, so those of every answer come first.
API = [
    questions_api,
    accounts_api,
    datasets_api,
    sessions_api,
    results_api,
    series_api,
    scans_api,
    crowd_api,
    notifications_api,
]
PAGES = [
    home_pages,
    accounts_pages,
    datasets_pages,
    sessions_pages,
    review_pages,
    questions_pages,
    results_pages,
    series_pages,
    scans_pages,
    samples_pages,
    provider_pages,
    crowd_pages,
    notifications_pages,
]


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
    for api in API:
        app.include_router(api.router, prefix="/api/v1", tags=[api.__name__.split(".")[-2]])
    app.include_router(metrics.router, prefix="/api/v1", tags=["metrics"])
    app.include_router(health.router, include_in_schema=False)
    for pages in PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", CachedFiles(directory=resource_folder("static")))
    return app
