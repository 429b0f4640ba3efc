"""The annotator's page. Each action replies with what comes next: a question, or the reason that there is none."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from sqlalchemy import func, select

from outsift.accounts.access import SignedIn
from outsift.accounts.models import User
from outsift.base.errors import Conflict, NotFound, Refused
from outsift.base.fields import Id
from outsift.base.settings import settings
from outsift.datasets import service as datasets
from outsift.sessions.models import Session, Status
from outsift.sessions.questions import display, queue, service
from outsift.sessions.questions.examples import EXAMPLES
from outsift.sessions.questions.models import Answer, Question
from outsift.storage.db import Db, find, reading, writing
from outsift.web.templating import render

router = APIRouter(prefix="/sessions/{session_id}/work")

View = dict[str, Any]
"""A template's name, under "view", and what it needs."""


def shown_columns(session: Session) -> list[display.Shown]:
    columns = session.columns
    return [display.Shown(position, columns[position]) for position in session.shown_columns]


def _question_view(db: Db, user: User, session: Session, handed: service.Handed) -> View:
    target, *options = datasets.rows_at(db, session.dataset_id, [handed.target, *handed.options]).values()
    mine = select(func.count()).select_from(Answer).filter_by(session_id=session.id, annotator_id=user.id)
    return {
        "view": "questions/question.html",
        "handed": handed,
        "comparison": display.compare(shown_columns(session), target, options),
        "changing": False,
        "answered": db.scalar(mine),
        "waiting": queue.waiting(db, user, session.id),
        "counted_up_to": queue.COUNTED_UP_TO,
    }


def _view(user: User, session_id: int, handed: service.Handed | None, previous: int = 0, note: str = "") -> View:
    """`previous` is the question that Undo goes back to; by default, the one last answered."""
    with reading() as db:
        session = find(db, Session, session_id)
        if not previous and session.status is not Status.DONE:  # a stray key must not reopen what ended long ago
            previous = next((answered.id for answered in service.recent_answers(db, user, session_id, 1)), 0)
        shared = {"session": session, "previous": previous, "note": note}
        if handed:
            return shared | _question_view(db, user, session, handed)
        idle = queue.why_idle(queue.status(db, session))
        return shared | {"view": "questions/idle.html", "idle": idle}


def _render(request: Request, view: View, template: str | None = None) -> Response:
    here = f"{settings().root_path}/sessions/{view['session'].id}/work"
    return render(request, template or view["view"], here=here, examples=EXAMPLES, **view)


def _next(user: User, session_id: int) -> service.Handed | None:
    with writing() as db:
        return service.next_question(db, user, session_id)


def _move_on(request: Request, user: User, session_id: int, question_id: int, act: Callable[[Db], object]) -> Response:
    """Answer or skip, and take the next question in the same transaction."""
    try:
        with writing() as db:
            act(db)
            handed = service.next_question(db, user, session_id)
    except Conflict as conflict:
        view = _view(user, session_id, _next(user, session_id), note=f"Not counted. {conflict}")
    else:
        view = _view(user, session_id, handed, previous=question_id)
    return _render(request, view)


@router.get("")
def work_page(request: Request, user: SignedIn, session_id: Id) -> Response:
    with reading() as db:
        ready = service.membership(db, user, session_id).read_guidelines
        session = find(db, Session, session_id)
    if ready or session.status is Status.DONE:
        view = _view(user, session_id, _next(user, session_id))
    else:
        view = {"view": "questions/welcome.html", "session": session}
    return _render(request, view, "questions/work.html")


@router.post("/start")
def start(request: Request, user: SignedIn, session_id: Id) -> Response:
    with writing() as db:
        handed = service.next_question(db, user, session_id)
        service.membership(db, user, session_id).read_guidelines = True
    return _render(request, _view(user, session_id, handed))


@router.post("/next")
def next_question(
    request: Request,
    user: SignedIn,
    session_id: Id,
    idle: Annotated[queue.Idle | None, Form()] = None,
    previous: Annotated[Id, Form()] = 0,
) -> Response:
    """A waiting page sends the reason that it shows, and is left alone while that holds."""
    view = _view(user, session_id, _next(user, session_id), previous)
    return Response(status_code=204) if idle and view.get("idle") is idle else _render(request, view)


@router.post("/{question_id}/answer")
def answer(
    request: Request,
    user: SignedIn,
    session_id: Id,
    question_id: Id,
    same: Annotated[list[Id], Form(default_factory=list)],
    none: Annotated[bool, Form()] = False,
) -> Response:
    if none == bool(same):
        raise Refused("Tick either the options of the same kind, or “None of these”.")
    return _move_on(request, user, session_id, question_id, lambda db: service.answer(db, user, question_id, same))


@router.post("/{question_id}/skip")
def skip(request: Request, user: SignedIn, session_id: Id, question_id: Id) -> Response:
    return _move_on(request, user, session_id, question_id, lambda db: service.skip(db, user, question_id))


@router.post("/{question_id}/undo")
def undo(request: Request, user: SignedIn, session_id: Id, question_id: Id) -> Response:
    with writing() as db:
        handed = service.undo(db, user, question_id)
    return _render(request, _view(user, handed.session.id, handed, note="Taken back. Answer it again, or skip it."))


@router.get("/recent")
def recent_answers(request: Request, user: SignedIn, session_id: Id) -> Response:
    with reading() as db:
        answered = service.recent_answers(db, user, session_id)
        session = find(db, Session, session_id)
        columns = shown_columns(session)
        rows = datasets.rows_at(
            db, session.dataset_id, [row for seen in answered for row in (seen.target, seen.options[0])]
        )
    summaries = {row: display.summary(columns, cells) for row, cells in rows.items()}
    return _render(
        request, {"view": "questions/recent.html", "session": session, "answers": answered, "summaries": summaries}
    )


@router.get("/{question_id}")
def change_answer(request: Request, user: SignedIn, session_id: Id, question_id: Id) -> Response:
    """The earlier answer stands until another is submitted."""
    with reading() as db:
        handed = next(
            (found for found in service.recent_answers(db, user, session_id) if found.id == question_id), None
        )
    if handed is None:
        raise Conflict("That answer can no longer be changed.")
    view = _view(user, session_id, handed, note="You are changing an earlier answer.")
    return _render(request, view | {"changing": True, "previous": 0})


@router.get("/{question_id}/whole")
def whole_rows(
    request: Request, user: SignedIn, session_id: Id, question_id: Id, order: Annotated[list[Id], Query()]
) -> Response:
    with reading() as db:
        service.membership(db, user, session_id)
        session, question = find(db, Session, session_id), find(db, Question, question_id)
        if question.session_id != session_id:
            raise NotFound(f"This session has no question {question_id}.")
        service.checked_ticks(question, order)
        rows = list(datasets.rows_at(db, session.dataset_id, [question.target, *order]).values())
        return render(request, "questions/whole.html", columns=shown_columns(session), rows=rows)
