"""The check that load balancers and container engines call."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from sqlalchemy import select

from outsift.accounts.access import PUBLIC
from outsift.storage.db import reading

router = APIRouter(dependencies=PUBLIC)


@router.get("/healthz", response_class=PlainTextResponse)
def health() -> str:
    with reading() as db:
        db.execute(select(1))
    return "ok"
