"""The authorization code flow, with PKCE. It is asynchronous, so that a provider that hangs holds no thread."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import structlog

from outsift.base.errors import NotFound, Refused
from outsift.base.settings import settings

log = structlog.get_logger(__name__)

PATIENCE_SECONDS = 10

Claims = dict[str, Any]


class ProviderFault(Refused):
    status = 502


@cache
def _client() -> Any:
    from authlib.integrations.starlette_client import OAuth  # an installation with no provider never loads it

    given = settings()
    assert given.oidc_issuer and given.oidc_client_secret
    return OAuth().register(
        "provider",
        client_id=given.oidc_client_id,
        client_secret=given.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{given.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": given.oidc_scopes, "code_challenge_method": "S256", "timeout": None},
    )


@asynccontextmanager
async def _provider() -> AsyncIterator[Any]:
    if not settings().oidc_issuer:
        raise NotFound("No sign-in provider is set up here.")
    client = await asyncio.to_thread(_client)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield client
    except TimeoutError:
        log.error("the sign-in provider did not answer")
        raise ProviderFault("The sign-in provider did not answer in time. Try again in a moment.") from None
    except Exception as error:  # a reply can be wrong in any way, and Authlib's errors share no base with httpx's
        log.error("the sign-in provider failed", cause=repr(error))
        raise ProviderFault(
            "The sign-in provider failed, or its reply could not be verified. The server's log has the cause."
        ) from None


async def begin(callback: str) -> dict[str, str]:
    """The `url` to send the browser to, and the `state`, `nonce` and `code_verifier` to keep until it is back."""
    async with _provider() as provider:
        return await provider.create_authorization_url(callback)


async def finish(callback: str, code: str, nonce: str, code_verifier: str) -> Claims:
    """The claims of a verified ID token."""
    async with _provider() as provider:
        token = await provider.fetch_access_token(callback, code=code, code_verifier=code_verifier)
        claims = token["userinfo"] = dict(await provider.parse_id_token(token, nonce=nonce))
        if _suffice(claims) or "userinfo_endpoint" not in provider.server_metadata:
            return claims
        more = await provider.userinfo(token=token)
        # One address being verified says nothing of another.
        return claims | ({"email_verified": False} if "email" in more else {}) | more


def _suffice(claims: Claims) -> bool:
    """Some providers put little in the ID token, and the rest at their UserInfo endpoint."""
    given = settings()
    lacks_groups = (given.oidc_groups or given.oidc_admin_groups) and not groups(claims)
    return "email" in claims and "email_verified" in claims and not lacks_groups


def groups(claims: Claims) -> set[str]:
    """The claim's name may be a path with dots, as for Keycloak's `realm_access.roles`."""
    name = settings().oidc_groups_claim
    found: Any = claims
    for part in [name] if name in claims else name.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    return {group for group in (found if isinstance(found, list) else [found]) if isinstance(group, str)}
