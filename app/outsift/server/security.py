"""What every request must pass, and the headers that every reply carries."""

from urllib.parse import urlsplit

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outsift.accounts import access
from outsift.base.errors import Forbidden, TooLarge
from outsift.base.settings import settings
from outsift.web.errors import error_reply

MEGABYTE = 2**20
MAX_BODY_MEGABYTES = 2
"""For everything but an admin's upload."""

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


class Guard:
    """Plain ASGI, as it is on the path of every answer. It also replies to errors, so those get the headers too."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        _mount(scope)
        request, started = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = message["headers"] = [*message["headers"], *_HEADERS]
                if not any(name == b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", b"no-store"))
            await send(message)

        try:
            if scope["method"] not in ("GET", "HEAD", "OPTIONS") and _is_cross_site(request):
                raise Forbidden("This request came from another site, so it was refused.")
            await self.app(scope, await _limited(request, receive), send_with_headers)
        except Exception as error:
            if started:
                raise  # the server then breaks the connection, so that half a download cannot pass for a whole one
            await error_reply(request, error)(scope, receive, send_with_headers)
        return None


def _mount(scope: Scope) -> None:
    """Serve under the sub-path, whether or not the proxy has stripped it."""
    if root := settings().root_path:
        scope["root_path"] = root
        if not f"{scope['path']}/".startswith(f"{root}/"):
            scope["path"] = root + scope["path"]


def _is_cross_site(request: Request) -> bool:
    """Browsers say so in Sec-Fetch-Site or, over plain HTTP, in Origin. Other programs carry no one else's cookie."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    if origin := request.headers.get("origin"):
        ours = (request.headers.get("host"), urlsplit(settings().base_url or "").netloc)
        return (origin.partition("://")[2] or origin) not in ours
    return False


async def _limited(request: Request, receive: Receive) -> Receive:
    """FastAPI reads a whole body before it asks who sent it, so only a known admin may send a large one."""
    megabytes = MAX_BODY_MEGABYTES
    declared = int(request.headers.get("content-length", 0))
    may_be_large = declared > megabytes * MEGABYTE or "transfer-encoding" in request.headers
    if may_be_large and request.headers.get("content-type", "").startswith("multipart/form-data"):
        await access.admin(await run_in_threadpool(access.signed_in, await access.claimed(request)))
        megabytes += settings().max_upload_megabytes  # the rest is room for the form around the files
    received = 0

    def check(size: int) -> None:
        if size > megabytes * MEGABYTE:
            if megabytes == MAX_BODY_MEGABYTES:
                raise TooLarge(f"This request is over the limit of {megabytes} MB.")
            raise TooLarge(f"This upload is over the limit of {settings().max_upload_megabytes:,} MB.")

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(declared)
    return receive_within_limit
