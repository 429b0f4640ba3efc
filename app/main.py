"""The web application: every feature's pages and API routes, behind the shared middleware."""

from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from app.resources import resource_folder
from app.settings import settings

API = ["accounts"]
PAGES = ["accounts"]


def create_app() -> FastAPI:
    app = FastAPI(
        title="Outsift",
        version=version("outsift"),
        root_path=settings().root_path,
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # FastAPI's viewers load their scripts from another host
        redoc_url=None,
    )
    for feature in API:
        app.include_router(import_module(f"app.{feature}.api").router, prefix="/api/v1", tags=[feature])
    for feature in PAGES:
        app.include_router(import_module(f"app.{feature}.pages").router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=resource_folder("static")))
    return app
