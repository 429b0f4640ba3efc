from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id, Prose
from outsift.datasets.export import CsvResponse, Format
from outsift.sessions import team
from outsift.sessions.results import acting, exports, service
from outsift.sessions.results.acting import browsing
from outsift.sessions.results.forms import Listing, NewMarks, Renaming, Selection, View, WhoWorks
from outsift.sessions.results.selecting import Facet, Selected
from outsift.sessions.workbench import marks
from outsift.storage.db import writing

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)

Limit = Annotated[int, Field(ge=1, le=100)]


class RowsWanted(Listing):
    offset: Id = 0
    limit: Limit = 20


class JudgedList(BaseModel):
    counts: service.Counts
    total: int
    rows: list[service.Judged]


class Marked(BaseModel):
    id: int | None
    """For undoing it. Null if no mark changed."""
    changed: int


@router.get("/rows")
def list_rows(session_id: Id, wanted: Annotated[RowsWanted, Query()]) -> JudgedList:
    """Search, filter and sort all rows. Each comes with the reasons for its verdict."""
    with browsing(session_id) as (db, session):
        selected = Selected(db, session, wanted)
        rows = selected.sorted(wanted.sort)
        listed = service.judge(db, session, selected.verdicts, rows[wanted.offset :][: wanted.limit].tolist())
        return JudgedList(counts=service.counts(session, selected.verdicts), total=len(rows), rows=listed)


@router.get("/outliers")
def list_outliers(session_id: Id, search: Prose = "", offset: Id = 0, limit: Limit = 20) -> JudgedList:
    """Short for `/rows?view=outliers&sort=kind`."""
    return list_rows(session_id, RowsWanted(view=View.OUTLIERS, sort="kind", search=search, offset=offset, limit=limit))


@router.get("/rows/{row}")
def get_row(session_id: Id, row: Id) -> service.Judged:
    with browsing(session_id) as (db, session):
        return service.judge(db, session, service.standing(db, session), [row])[0]


@router.get("/columns/{column}")
def count_values(session_id: Id, column: Id, selection: Annotated[Selection, Query()]) -> Facet:
    """A column's commonest values and its range, among the rows that `/rows` would list."""
    with browsing(session_id) as (db, session):
        return Selected(db, session, selection).facet(column)


@router.post("/marks")
def mark_rows(admin: Admin, session_id: Id, new: NewMarks) -> Marked:
    """Give many rows their verdict in one action, which can be undone. Marks teach the model."""
    done = acting.mark(admin, session_id, new)
    return (
        Marked(id=done.id, changed=done.outliers + done.inliers + done.cleared) if done else Marked(id=None, changed=0)
    )


@router.delete("/marks/{marking}", status_code=204)
def undo_marks(admin: Admin, session_id: Id, marking: Id) -> None:
    """Each row gets back the mark that it had, unless it has been marked otherwise since."""
    with writing() as db:
        marks.undo(db, admin, session_id, marking)


@router.patch("/kinds/{kind}", status_code=204)
def rename_kind(session_id: Id, kind: Id, renaming: Renaming) -> None:
    with writing() as db:
        acting.rename_kind(db, session_id, kind, renaming.name)


@router.put("/alone", status_code=204)
def work_alone(session_id: Id, wish: WhoWorks) -> None:
    """Mark rows yourself in place of asking annotators, or go back to asking them."""
    with writing() as db:
        team.set_alone(db, session_id, wish.alone, wish.votes)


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
