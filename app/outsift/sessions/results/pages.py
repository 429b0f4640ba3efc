from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Request, Response

from outsift.accounts.access import ADMIN, Admin
from outsift.base.errors import Conflict
from outsift.base.fields import BlankIsNone, Id, Page, Prose
from outsift.core.step import Decider
from outsift.datasets import service as datasets
from outsift.sessions import ending, kinds, origin
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session, SessionKind, Subject
from outsift.sessions.results import service
from outsift.sessions.results.models import Map
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.jobs import Job, enqueue
from outsift.web.templating import refresh

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)

ROWS_A_PAGE = 20
COMPARISONS_LISTED = 5
COMPARISONS_ON_A_ROWS_PAGE = 50


def _behind(db: Db, session: Session, judged: Sequence[service.Judged], comparisons: int) -> dict[str, Any]:
    """What results/why.html needs to explain these rows."""
    others = [
        other
        for row in judged
        for other in (*row.nearest_context_inliers, *(c.other for c in row.comparisons[:comparisons]))
    ]
    their_kinds = kinds.of_session(session.id).where(SessionKind.id.in_({row.kind for row in judged} - {None}))
    return {
        "cells": datasets.rows_at(db, session.dataset_id, others),
        "kinds": {kind.id: kind for kind in db.scalars(their_kinds)},
        "overruled": kinds.decisions(db, session.id, Subject.ROW),
        "comparisons_shown": comparisons,
    }


@router.get("/results")
def results_page(
    request: Request,
    session_id: Id,
    search: Prose = "",
    by: Annotated[Decider | None, BlankIsNone] = None,
    page: Page = 1,
) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        verdicts = origin.verdicts(db, session)
        rows = service.outliers_by_kind(db, session, verdicts, search, by)
        judged = service.judge(db, session, verdicts, rows[(page - 1) * ROWS_A_PAGE : page * ROWS_A_PAGE].tolist())
        their_kinds, sizes = np.unique(verdicts.kind[rows], return_counts=True)
        return render_session(
            request,
            db,
            session,
            "results/outliers.html",
            counts=service.counts(session, verdicts),
            judged=judged,
            sizes=dict(zip(their_kinds.tolist(), sizes.tolist(), strict=True)),
            corrected=ending.corrected(db, session),
            search=search,
            by=by,
            cut_short=bool(search) and len(rows) == service.MOST_SEARCH_HITS,
            paging=(page, len(rows), ROWS_A_PAGE),
            **_behind(db, session, judged, COMPARISONS_LISTED),
        )


@router.get("/rows/{row}")
def row_page(request: Request, session_id: Id, row: Id) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        judged = service.judge(db, session, origin.verdicts(db, session), [row])
        behind = _behind(db, session, judged, COMPARISONS_ON_A_ROWS_PAGE)
        return render_session(request, db, session, "results/row.html", row=judged[0], **behind)


@router.post("/rows/{row}")
def overrule_row(admin: Admin, session_id: Id, row: Id, belongs: bool | None = None) -> Response:
    with writing() as db:
        kinds.overrule(db, admin, session_id, row, belongs)
    return refresh()


@router.get("/exports")
def exports_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        return render_session(request, db, find(db, Session, session_id), "results/exports.html")


@router.get("/map")
def map_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        return render_session(
            request, db, find(db, Session, session_id), "results/map.html", map=db.get(Map, session_id)
        )


@router.post("/map")
def draw_map(session_id: Id) -> Response:
    with writing() as db:
        find(db, Session, session_id, lock=True)
        if (earlier := db.get(Map, session_id)) is None or earlier.ready or earlier.error:
            db.merge(Map(session_id=session_id, ready=False, error=None))
            enqueue(db, Job.MAP, session_id)
    return refresh()


@router.get("/map/points")
def map_points(session_id: Id) -> Response:
    """Every row's x and y as 16-bit integers, then every row's verdict as a byte."""
    with reading() as db:
        verdicts, points = origin.verdicts(db, find(db, Session, session_id)), find(db, Map, session_id).points
    if points is None:
        raise Conflict("The map is still being drawn.")
    return Response(points + verdicts.verdict.tobytes(), media_type="application/octet-stream")
