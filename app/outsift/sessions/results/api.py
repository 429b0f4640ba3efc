from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id, Prose
from outsift.datasets.export import CsvResponse, Format
from outsift.sessions import origin
from outsift.sessions.models import Session
from outsift.sessions.results import exports, service
from outsift.storage.db import find, reading

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)


class OutlierList(BaseModel):
    counts: service.Counts
    total: int
    rows: list[service.Judged]


@router.get("/outliers")
def list_outliers(
    session_id: Id, search: Prose = "", offset: Id = 0, limit: Annotated[int, Query(ge=1, le=100)] = 20
) -> OutlierList:
    """Grouped by kind, each with the reasons for its verdict."""
    with reading() as db:
        session = find(db, Session, session_id)
        verdicts = origin.verdicts(db, session)
        rows = service.outliers_by_kind(db, session, verdicts, search)
        listed = service.judge(db, session, verdicts, rows[offset : offset + limit].tolist())
        return OutlierList(counts=service.counts(session, verdicts), total=len(rows), rows=listed)


@router.get("/rows/{row}")
def get_row(session_id: Id, row: Id) -> service.Judged:
    with reading() as db:
        session = find(db, Session, session_id)
        return service.judge(db, session, origin.verdicts(db, session), [row])[0]


@router.get("/export.{format}", response_class=CsvResponse)
def export_rows(session_id: Id, format: Format, rows: exports.Which = exports.Which.OUTLIERS) -> Response:
    """The file's own columns, then ours. `cleaned` is the file without its outliers, and has none of ours."""
    return exports.rows(session_id, rows, format)


@router.get("/answers.{format}", response_class=CsvResponse)
def export_answers(session_id: Id, format: Format) -> Response:
    """One line for each option of each answer."""
    return exports.answers(session_id, format)


@router.get("/pair-labels.{format}", response_class=CsvResponse)
def export_pair_labels(session_id: Id, format: Format) -> Response:
    """One line for each box of each closed question."""
    return exports.pair_labels(session_id, format)
