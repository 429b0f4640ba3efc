"""Static files, and compression for what browsers load."""

from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from outsift.base.settings import settings


class CachedFiles(StaticFiles):
    """An address that carries the file's fingerprint is kept for good; any other is checked at each use."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        fingerprinted = scope["query_string"].startswith(b"v=")
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if fingerprinted else "no-cache"
        return response


class CompressPages:
    """The API is left out: its replies are small, or are exports, which compressing would slow."""

    def __init__(self, app: ASGIApp) -> None:
        self.plain, self.compressed = app, GZipMiddleware(app, minimum_size=1000, compresslevel=4)
        self.api = f"{settings().root_path}/api/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.plain if scope.get("path", "").startswith(self.api) else self.compressed)(scope, receive, send)
