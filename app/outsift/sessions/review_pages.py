"""The pages on which the admin decides: which kinds belong, and the questions that annotators did not settle."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import escape
from pydantic import BeforeValidator

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import BlankIsNone, Id, Name, Page
from outsift.datasets import service as datasets
from outsift.datasets.models import Dataset
from outsift.sessions import kind_names, kinds, origin
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session, SessionKind, Subject
from outsift.sessions.questions import queue, review
from outsift.sessions.questions.models import Question
from outsift.sessions.results import acting
from outsift.sessions.results import service as results
from outsift.sessions.results.forms import Selection
from outsift.sessions.results.selecting import Selected
from outsift.storage.db import find, get, reading, total, writing
from outsift.web.templating import redirect, refresh, render

router = APIRouter(dependencies=ADMIN)

KINDS_A_PAGE = 30
QUESTIONS_A_PAGE = 10
MEMBERS_AT_A_TIME = 5
MOST_MEMBERS = 50

Ids = Annotated[list[Id], Form(default_factory=list, max_length=1000)]
KindAndRow = Annotated[tuple[Id, Id], BeforeValidator(lambda text: str(text).split(":"))]
Exceptions = Annotated[list[KindAndRow], Form(default_factory=list, max_length=1000)]


@router.get("/sessions/{session_id}/kinds")
def kinds_page(request: Request, session_id: Id, page: Page = 1) -> Response:
    """While any kinds await the admin, the page shows just those."""
    with reading() as db:
        session = find(db, Session, session_id)
        query = kinds.of_session(session_id, pending=True if session.pending_kinds else None)
        shown = query if session.pending_kinds else query.offset((page - 1) * KINDS_A_PAGE).limit(KINDS_A_PAGE)
        listed = db.scalars(shown).all()
        return render_session(
            request,
            db,
            session,
            "sessions/kinds.html",
            kinds=listed,
            cells=datasets.rows_at(db, session.dataset_id, (row for kind in listed for row in kind.examples)),
            named=kind_names.described(db, session),
            decided=kinds.decisions(db, session_id, Subject.KIND),
            overruled=kinds.decisions(db, session_id, Subject.ROW),
            flagged=results.outliers_of_each_kind(origin.verdicts(db, session)),
            paging=(page, total(db, query), KINDS_A_PAGE),
        )


@router.post("/sessions/{session_id}/kinds")
def confirm_kinds(
    request: Request, admin: Admin, session_id: Id, shown: Ids, belongs: Ids, exceptions: Exceptions
) -> Response:
    with writing() as db:
        kinds.decide(db, admin, session_id, {kind: kind in belongs for kind in shown}, exceptions)
    return redirect(request, f"/sessions/{session_id}")


@router.post("/sessions/{session_id}/kinds/{kind}")
def flip_kind(admin: Admin, session_id: Id, kind: Id, belongs: bool) -> Response:
    with writing() as db:
        kinds.decide(db, admin, session_id, {kind: belongs})
    return refresh()


@router.post("/sessions/{session_id}/kinds/{kind}/name")
def rename_kind(session_id: Id, kind: Id, name: Annotated[Name | None, BlankIsNone, Form()] = None) -> Response:
    """Only the name is drawn anew, so that the ticks of a review stay."""
    with writing() as db:
        acting.rename_kind(db, session_id, kind, name)
    with reading() as db:
        return HTMLResponse(escape(kind_names.names(db, session_id).get(kind, f"Kind {kind}")))


@router.get("/sessions/{session_id}/kinds/{kind}/members")
def members_of_a_kind(request: Request, session_id: Id, kind: Id, more: Id = 0, random: bool = False) -> Response:
    """Rows other than its examples: so many in the file's order, or a few at random."""
    with reading() as db:
        session, listed = find(db, Session, session_id), get(db, SessionKind, session_id, kind)
        rows = Selected(db, session, Selection(kind=kind)).sorted("random" if random else None)
        rows = rows[~np.isin(rows, listed.examples if listed else [])]
        shown = rows[: min(more + MEMBERS_AT_A_TIME, MOST_MEMBERS)].tolist()
        return render(
            request,
            "sessions/members.html",
            session=session,
            dataset=find(db, Dataset, session.dataset_id),
            kind=kind,
            members=datasets.rows_at(db, session.dataset_id, shown),
            random=random,
            has_more=len(shown) < min(len(rows), MOST_MEMBERS),
        )


@router.get("/sessions/{session_id}/unsettled")
def unsettled_page(request: Request, session_id: Id, page: Page = 1, split: bool = False) -> Response:
    """Questions that hold the session up come first; split votes do not."""
    with reading() as db:
        session = find(db, Session, session_id)
        referred = queue.referred(db, session)
        split = split or not total(db, referred)
        query = review.split(session_id) if split else referred
        listed = db.scalars(
            query.order_by(Question.id).offset((page - 1) * QUESTIONS_A_PAGE).limit(QUESTIONS_A_PAGE)
        ).all()
        return render_session(
            request,
            db,
            session,
            "sessions/unsettled.html",
            split=split,
            questions=listed,
            answers=review.answers_to(db, listed),
            cells=datasets.rows_at(db, session.dataset_id, (row for question in listed for row in question.rows)),
            paging=(page, total(db, query), QUESTIONS_A_PAGE),
        )


@router.post("/questions/{question_id}/settle")
def settle_question(question_id: Id, same: Ids) -> Response:
    with writing() as db:
        review.settle(db, question_id, same)
    return refresh()
