from datetime import datetime

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id
from outsift.crowd import service
from outsift.crowd.forms import Terms
from outsift.crowd.models import CrowdLink
from outsift.datasets import export
from outsift.sessions.models import Session
from outsift.storage.db import find, get, reading, writing

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)


class LinkOut(BaseModel, from_attributes=True):
    url: str | None = None
    """Null once revoked."""
    expires_at: datetime
    places: int
    share: int
    pass_mark: int
    completion_code: str
    completion_url: str | None


class CrowdOut(BaseModel):
    link: LinkOut | None
    workers: list[service.Record]


def _described(request: Request, link: CrowdLink) -> LinkOut:
    return LinkOut.model_validate(link).model_copy(update={"url": service.address(link, str(request.base_url))})


@router.get("/crowd")
def get_crowd(request: Request, session_id: Id) -> CrowdOut:
    with reading() as db:
        find(db, Session, session_id)
        link = get(db, CrowdLink, session_id)
        return CrowdOut(link=_described(request, link) if link else None, workers=service.records(db, session_id))


@router.put("/crowd/link")
def set_link(request: Request, session_id: Id, terms: Terms) -> LinkOut:
    """Make the link, or change its terms. Its address stays, unless it was revoked."""
    with writing() as db:
        return _described(request, service.set_link(db, session_id, terms))


@router.delete("/crowd/link", status_code=204)
def revoke_link(session_id: Id) -> None:
    """Nobody else can join. Those who have may finish."""
    with writing() as db:
        service.revoke(db, session_id)


@router.get("/workers.{format}", response_class=export.CsvResponse)
def export_workers(session_id: Id, format: export.Format) -> Response:
    """One line for each crowd worker, for paying them."""
    with reading() as db:
        name, records = find(db, Session, session_id).name, service.records(db, session_id)
    lines = (list(record.model_dump(mode="json").values()) for record in records)
    return export.download(f"{name} - workers", list(service.Record.model_fields), lines, format)
