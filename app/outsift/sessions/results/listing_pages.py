"""The page of all rows, and the marking of rows from there, from the map, or as they are put before the admin."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field

from outsift.accounts.access import ADMIN, Admin
from outsift.base.errors import Refused
from outsift.base.fields import BlankIsNone, Id, Page, Prose
from outsift.core.step import NO_KIND
from outsift.datasets import service as datasets
from outsift.sessions import ending, kind_names, kinds, team
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session, SessionKind
from outsift.sessions.results import acting, service
from outsift.sessions.results.acting import browsing
from outsift.sessions.results.forms import TESTS, Listing, NewMarks, View, WhoWorks
from outsift.sessions.results.selecting import Selected
from outsift.sessions.workbench import marks
from outsift.sessions.workbench.index import Rows
from outsift.storage.db import writing
from outsift.web.templating import redirect, refresh, render

router = APIRouter(dependencies=ADMIN)

ROWS_A_PAGE = 25
ROWS_TO_MARK_A_PAGE = 30
COLUMNS_SHOWN = 24
VIEWS = {View.OUTLIERS: "Outliers", View.SUSPECTS: "Suspects", View.MARKED: "Marked", View.ALL: "All rows"}


class OnPage(Listing):
    view: View = View.OUTLIERS
    page: Page = 1
    column: Annotated[Id | None, BlankIsNone] = None
    test: Literal[tuple(TESTS)] = "is"  # type: ignore[valid-type]
    value: Prose = ""
    """With `column` and `test`, a condition that is to be added."""


class Ticked(BaseModel, extra="forbid"):
    belongs: Annotated[bool | None, BlankIsNone] = None
    rows: list[Id] = Field([], max_length=1000)
    matching: Annotated[Id | None, BlankIsNone] = None
    """All that the address's search matches, which should be so many."""


class Sorted(BaseModel, extra="forbid"):
    shown: list[Id] = Field([], max_length=1000)
    rows: list[Id] = Field([], max_length=1000)
    """The outliers among them."""


@router.get("/results")
def results_page(request: Request, session_id: Id, wanted: Annotated[OnPage, Query()]) -> Response:
    if wanted.column is not None and wanted.value:
        where = [*wanted.where, f"{wanted.column}:{wanted.test}:{wanted.value}"]
        return redirect(request, f"/sessions/{session_id}/results?{wanted.query(where=where)}")
    with browsing(session_id) as (db, session):
        selected = Selected(db, session, wanted)
        sort = wanted.sort or ("kind" if wanted.view is View.OUTLIERS and wanted.like is None else None)
        rows = selected.sorted(sort)
        listed = rows[(wanted.page - 1) * ROWS_A_PAGE :][:ROWS_A_PAGE].tolist()
        judged = service.judge(db, session, selected.verdicts, listed)
        their_kinds = kinds.of_session(session_id).where(SessionKind.id.in_({row.kind for row in judged} - {None}))
        looked_at = [condition.column for condition in wanted.conditions]
        looked_at += [int(sort.lstrip("-"))] if sort and sort[-1].isdigit() else []
        return render_session(
            request,
            db,
            session,
            "results/rows.html",
            wanted=wanted,
            sort=sort,
            views=[(view, label, len(selected.in_view(view))) for view, label in VIEWS.items()],
            tests=TESTS,
            counts=service.counts(session, selected.verdicts),
            judged=judged,
            columns=_columns(session, judged, looked_at),
            headings=_headings(selected, rows, listed) if sort == "kind" else {},
            kinds={kind.id: kind for kind in db.scalars(their_kinds)},
            kind_names=kind_names.names(db, session_id),
            model_row=datasets.rows_at(db, session.dataset_id, [wanted.like]) if wanted.like is not None else {},
            marking=marks.latest(db, session_id),
            most_at_once=marks.MOST_AT_ONCE,
            corrected=ending.corrected(db, session),
            paging=(wanted.page, len(rows), ROWS_A_PAGE),
        )


def _columns(session: Session, judged: Sequence[service.Judged], looked_at: Sequence[int] = ()) -> list[int]:
    """What annotators see, ids, and the columns that are in question."""
    ids = [index for index, type in enumerate(session.column_types) if type == "id"]
    grouping = [] if session.group_column is None else [session.group_column]
    named = [column for row in judged for column in row.differing_columns[:1]]
    return sorted({*ids[:1], *grouping, *session.shown_columns[:COLUMNS_SHOWN], *named, *looked_at})


def _headings(selected: Selected, rows: Rows, listed: list[int]) -> dict[int, dict[str, Any]]:
    """By the row that each comes before: its group, if that is new, and its kind, each with its number of rows."""
    kinds, groups = selected.verdicts.kind, selected.groups
    found: dict[int, dict[str, Any]] = {}
    sizes: Counter[int] = Counter()
    last_group = last_kind = None
    for row in listed:
        group, kind = groups.codes.item(row) if groups else 0, kinds.item(row)
        if group != last_group:
            members = rows[groups.codes[rows] == group] if groups else rows
            sizes, last_kind = Counter(kinds[members].tolist()), None
            found[row] = {"group": groups.spellings[group], "in_group": len(members)} if groups else {}
        if kind != last_kind:
            found[row] = found.get(row, {}) | {"kind": None if kind == NO_KIND else kind, "of_kind": sizes[kind]}
        last_group, last_kind = group, kind
    return found


@router.get("/results/values")
def values_of_a_column(request: Request, session_id: Id, wanted: Annotated[OnPage, Query()]) -> Response:
    with browsing(session_id) as (db, session):
        facet = None if wanted.column is None else Selected(db, session, wanted).facet(wanted.column)
    return render(request, "results/facet.html", session=session, wanted=wanted, facet=facet)


@router.post("/marks")
def mark_rows(
    admin: Admin, session_id: Id, wanted: Annotated[Listing, Query()], ticked: Annotated[Ticked, Form()]
) -> Response:
    if ticked.matching is not None:
        acting.mark(admin, session_id, NewMarks(belongs=ticked.belongs, matching=wanted, expected=ticked.matching))
    elif ticked.rows:
        acting.mark(admin, session_id, NewMarks(belongs=ticked.belongs, rows=ticked.rows))
    else:
        raise Refused("Select the rows to mark first.")
    return refresh()


@router.post("/marks/{marking}/undo")
def undo_marks(admin: Admin, session_id: Id, marking: Id) -> Response:
    with writing() as db:
        marks.undo(db, admin, session_id, marking)
    return refresh()


@router.get("/marking")
def marking_page(request: Request, session_id: Id) -> Response:
    with browsing(session_id) as (db, session):
        listed = marks.awaiting(db, session)[:ROWS_TO_MARK_A_PAGE]
        judged = service.judge(db, session, service.standing(db, session), listed)
        context = {"judged": judged, "columns": _columns(session, judged), "marking": marks.latest(db, session_id)}
        return render_session(request, db, session, "results/marking.html", **context)


@router.post("/marking")
def mark_those_shown(request: Request, admin: Admin, session_id: Id, given: Annotated[Sorted, Form()]) -> Response:
    with writing() as db:
        marks.mark(db, admin, session_id, {row: row not in given.rows for row in given.shown})
    return redirect(request, f"/sessions/{session_id}/marking")


@router.post("/alone")
def work_alone(request: Request, session_id: Id, wish: Annotated[WhoWorks, Form()]) -> Response:
    with writing() as db:
        team.set_alone(db, session_id, wish.alone, wish.votes)
    return redirect(request, f"/sessions/{session_id}")
