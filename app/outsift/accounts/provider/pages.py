import secrets
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from outsift.accounts.access import COOKIE, PUBLIC, SignedIn, cookie_owner, set_cookie
from outsift.accounts.pages import enter
from outsift.accounts.provider import protocol, service
from outsift.base.errors import Forbidden, Refused
from outsift.base.settings import settings
from outsift.web.templating import leave, render

router = APIRouter()

_CALLBACK = "/sign-in/provider/callback"
_FLOW_COOKIE = f"{COOKIE}_provider"
_FLOW_SECONDS = 1800


def _callback(request: Request) -> str:
    return settings().address(str(request.base_url)) + _CALLBACK


async def _go_to_provider(request: Request, **kept: str) -> Response:
    flow = await protocol.begin(_callback(request))
    response = leave(request, flow.pop("url"))
    set_cookie(request, response, _FLOW_COOKIE, urlencode(flow | kept), _CALLBACK, _FLOW_SECONDS)
    return response


@router.post("/sign-in/provider", dependencies=PUBLIC)
async def sign_in(request: Request, then: Annotated[str, Form(max_length=1000)] = "/") -> Response:
    return await _go_to_provider(request, then=then)


@router.post("/account/provider")
async def connect(request: Request, user: SignedIn) -> Response:
    return await _go_to_provider(request, then="/account", connect=str(user.id))


@router.get(_CALLBACK, dependencies=PUBLIC)
async def come_back(request: Request, state: str = "", code: str = "", error: str = "") -> Response:
    flow = dict(parse_qsl(request.cookies.get(_FLOW_COOKIE, "")))
    then = flow.get("then", "/")
    try:
        response = enter(request, await _sign_in(request, flow, state, code, error), then)
    except Refused as refusal:
        response = render(request, "accounts/not_signed_in.html", refusal.status, message=str(refusal), then=then)
    response.delete_cookie(_FLOW_COOKIE, path=settings().root_path + _CALLBACK)
    return response


async def _sign_in(request: Request, flow: dict[str, str], state: str, code: str, error: str) -> str:
    is_whole = flow.keys() >= {"state", "nonce", "code_verifier"}
    if not is_whole or not secrets.compare_digest(flow["state"].encode(), state.encode()):
        raise Refused("This sign-in took too long, or began in another browser or tab.")
    if error or not code:
        raise Forbidden(f"The sign-in provider did not let you in ({error[:60] or 'no reason given'}).")
    user = await run_in_threadpool(cookie_owner, request) if "connect" in flow else None
    if flow.get("connect") != (user and str(user.id)):
        raise Refused("You were signed out before your account could be connected.")
    claims = await protocol.finish(_callback(request), code, flow["nonce"], flow["code_verifier"])
    return await run_in_threadpool(service.sign_in, claims, user)
