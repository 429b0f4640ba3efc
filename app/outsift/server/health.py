"""The check that load balancers and container engines call."""

import asyncio

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from sqlalchemy import select

from outsift.accounts.access import PUBLIC
from outsift.base.errors import Unavailable
from outsift.base.faults import NO_DATABASE
from outsift.storage.db import reading

PATIENCE_SECONDS = 3

router = APIRouter(dependencies=PUBLIC)


def _ask_database() -> None:
    with reading() as db:
        db.execute(select(1))


@router.get("/healthz", response_class=PlainTextResponse)
async def health() -> str:
    """It asks in a thread of the event loop's, as a silent database may hold all those that serve requests."""
    try:
        await asyncio.wait_for(asyncio.to_thread(_ask_database), PATIENCE_SECONDS)
    except TimeoutError:
        raise Unavailable(NO_DATABASE) from None
    return "ok"
