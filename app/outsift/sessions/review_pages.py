"""The pages on which the admin decides: which kinds belong, and the questions that annotators did not settle."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BeforeValidator

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id, Page
from outsift.datasets import service as datasets
from outsift.sessions import kinds, origin
from outsift.sessions.layout import render_session
from outsift.sessions.models import Session, Subject
from outsift.sessions.questions import queue, review
from outsift.sessions.questions.models import Question
from outsift.sessions.results import service as results
from outsift.storage.db import find, reading, total, writing
from outsift.web.templating import redirect, refresh

router = APIRouter(dependencies=ADMIN)

KINDS_A_PAGE = 30
QUESTIONS_A_PAGE = 10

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
