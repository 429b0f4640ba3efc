from fastapi import APIRouter, Request, Response

from outsift.accounts.access import ADMIN
from outsift.base.errors import Conflict
from outsift.base.fields import Id
from outsift.datasets import service as datasets
from outsift.sessions import kind_names
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session
from outsift.sessions.results import acting, listing_pages, service
from outsift.sessions.results.models import Map
from outsift.sessions.workbench import marks
from outsift.storage.db import find, reading
from outsift.web.templating import refresh

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)
router.include_router(listing_pages.router)

COMPARISONS_SHOWN = 50


@router.get("/rows/{row}")
def row_page(request: Request, session_id: Id, row: Id) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        [judged] = service.judge(db, session, service.standing(db, session), [row])
        others = [*judged.nearest_context_inliers, *(vote.other for vote in judged.comparisons[:COMPARISONS_SHOWN])]
        return render_session(
            request,
            db,
            session,
            "results/row.html",
            row=judged,
            cells=datasets.rows_at(db, session.dataset_id, others),
            kind_names=kind_names.names(db, session_id),
            marking=marks.latest(db, session_id),
            comparisons_shown=COMPARISONS_SHOWN,
        )


@router.get("/exports")
def exports_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        return render_session(request, db, find(db, Session, session_id), "results/exports.html")


@router.get("/map")
def map_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        context = {"map": db.get(Map, session_id), "marking": marks.latest(db, session_id)}
        return render_session(request, db, find(db, Session, session_id), "results/map.html", **context)


@router.post("/map")
def draw_map(session_id: Id) -> Response:
    acting.draw_map(session_id)
    return refresh()


@router.get("/map/points")
def map_points(session_id: Id) -> Response:
    """Every row's x and y as 16-bit integers, then every row's verdict as a byte."""
    with reading() as db:
        verdicts, points = service.standing(db, find(db, Session, session_id)), find(db, Map, session_id).points
    if points is None:
        raise Conflict("The map is still being drawn.")
    return Response(points + verdicts.verdict.tobytes(), media_type="application/octet-stream")
