"""The annotator's page. Each action replies with what comes next: a question, or the reason that there is none."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from outsift.accounts.access import SignedIn
from outsift.base.errors import Conflict, NotFound, Refused
from outsift.base.fields import Id
from outsift.datasets import service as datasets
from outsift.sessions.models import Session, Status
from outsift.sessions.questions import display, history, queue, service, views
from outsift.sessions.questions.desk import Desk, Undoable
from outsift.sessions.questions.views import AtDesk, View, show
from outsift.storage.db import Db, find, reading, writing

RECENT = 10

answering = APIRouter()
"""What anyone at a desk can do. The crowd's pages include it too."""
_revising = APIRouter()


def _reply(request: Request, desk: Desk, act: Callable[[], View | None]) -> Response:
    """With no view, the page is left as it is. A session can end for someone at any moment."""
    try:
        view = act()
    except NotFound:
        with reading() as db:
            if (ending := desk.ending(db)) is None:
                raise
        view = views.of_ending(ending)
    return show(request, desk, view) if view else Response(status_code=204)


def _move_on(desk: Desk, act: Callable[[Db], Undoable | None]) -> View:
    """Answer or skip, and take the next question in the same transaction."""
    try:
        with writing() as db:
            undoable = act(db)
            handed = desk.take(db)
    except Conflict as conflict:
        return views.of_next(desk, f"Not counted. {conflict}")
    return views.of(desk, handed, undoable)


@answering.get("")
def work_page(request: Request, desk: AtDesk) -> Response:
    with reading() as db:
        ending = desk.ending(db)
        ready = ending or service.membership(db, desk.user, desk.session_id).read_guidelines
        session = find(db, Session, desk.session_id)
    if ending:
        view = views.of_ending(ending)
    elif ready or session.status is Status.DONE:
        view = views.of_next(desk)
    else:
        view = {"view": "questions/welcome.html"}
    return show(request, desk, view | {"session": session}, "questions/work.html")


@answering.post("/start")
def start(request: Request, desk: AtDesk) -> Response:
    def act() -> View:
        with writing() as db:
            find(db, Session, desk.session_id, lock=True)
            service.membership(db, desk.user, desk.session_id).read_guidelines = True
            handed = desk.take(db)
        return views.of(desk, handed)

    return _reply(request, desk, act)


@answering.post("/next")
def next_question(request: Request, desk: AtDesk, idle: Annotated[queue.Idle | None, Form()] = None) -> Response:
    """A waiting page sends the reason that it shows, and is left alone while that holds."""

    def act() -> View | None:
        handed = views.take(desk)
        if idle and not handed:
            with reading() as db:
                if desk.why_idle(db, find(db, Session, desk.session_id)) is idle:
                    return None
        return views.of(desk, handed)

    return _reply(request, desk, act)


@answering.get("/waiting")
def count_waiting(desk: AtDesk) -> int:
    """For the title of a tab that nobody looks at, which must hold no place."""
    with reading() as db:
        return sum(assignment.free for assignment in queue.assignments(db, desk.user, desk.session_id))


@answering.get("/guidelines")
def guidelines(request: Request, desk: AtDesk) -> Response:
    with reading() as db:
        service.membership(db, desk.user, desk.session_id)
        session = find(db, Session, desk.session_id)
    return show(request, desk, {"view": "questions/guidelines.html", "session": session, "id": "again"})


@answering.post("/{question_id}/answer")
def answer(
    request: Request,
    desk: AtDesk,
    question_id: Id,
    same: Annotated[list[Id], Form(default_factory=list)],
    none: Annotated[bool, Form()] = False,
) -> Response:
    if none == bool(same):
        raise Refused("Tick either the options of the same kind, or “None of these”.")
    return _reply(request, desk, lambda: _move_on(desk, lambda db: desk.answer(db, question_id, same)))


@answering.post("/{question_id}/skip")
def skip(request: Request, desk: AtDesk, question_id: Id) -> Response:
    return _reply(request, desk, lambda: _move_on(desk, lambda db: desk.skip(db, question_id)))


@answering.get("/{question_id}/whole")
def whole_rows(request: Request, desk: AtDesk, question_id: Id, order: Annotated[list[Id], Query()]) -> Response:
    with reading() as db:
        seen = desk.seen(db, question_id)
        service.checked_ticks(seen, order)
        rows = list(datasets.rows_at(db, seen.session.dataset_id, [seen.target, *order]).values())
        columns = views.shown_columns(seen.session)
    return show(request, desk, {"view": "questions/whole.html", "columns": columns, "rows": rows})


@_revising.post("/{question_id}/undo")
def undo(request: Request, desk: AtDesk, question_id: Id, changes: Id = 0, reopen: bool = False) -> Response:
    """The page sends `reopen` once it has warned that the session is finished."""

    def act() -> View:
        with writing() as db:
            if not reopen and find(db, Session, desk.session_id, lock=True).status is Status.DONE:
                service.membership(db, desk.user, desk.session_id)
                handed = None
            elif changes:
                handed = service.undo_change(db, desk.user, question_id, changes)
            else:
                handed = service.undo(db, desk.user, question_id)
        if handed is None:
            return views.of(desk, None, note="Nothing was taken back, as the session has just finished.")
        if changes:
            return views.of(desk, handed, note="Your earlier ticks count again.") | {"changing": True}
        return views.of(desk, handed, note="Taken back. Answer it again, or skip it.")

    return _reply(request, desk, act)


def _recent(db: Db, desk: Desk) -> tuple[Session, list[history.Done]]:
    service.membership(db, desk.user, desk.session_id)
    session = find(db, Session, desk.session_id)
    return session, history.latest(db, desk.user, session, RECENT)


@_revising.get("/recent")
def recent_answers(request: Request, desk: AtDesk) -> Response:
    with reading() as db:
        session, recent = _recent(db, desk)
        columns = views.shown_columns(session)
        wanted = [row for done in recent for row in (done.handed.target, done.handed.options[0])]
        rows = datasets.rows_at(db, session.dataset_id, wanted)
    summaries = {row: display.summary(columns, cells) for row, cells in rows.items()}
    view = {"recent": recent, "summaries": summaries, "finished": session.status is Status.DONE}
    return show(request, desk, view, "questions/recent.html")


@_revising.get("/{question_id}")
def change_answer(request: Request, desk: AtDesk, question_id: Id) -> Response:
    """The earlier answer stands until another is submitted."""
    with reading() as db:
        changeable = {done.handed.id: done for done in _recent(db, desk)[1] if done.reversible and not done.skipped}
    if question_id not in changeable:
        raise Conflict("That answer can no longer be changed.")
    view = views.of(desk, changeable[question_id].handed, note="You are changing an earlier answer.")
    return show(request, desk, view | {"changing": True, "undoable": None})


async def _sit(request: Request, user: SignedIn, session_id: Id) -> None:
    request.state.desk = Desk(user, session_id, f"/sessions/{session_id}/work")


router = APIRouter(dependencies=[Depends(_sit)])
for _part in (answering, _revising):
    router.include_router(_part, prefix="/sessions/{session_id}/work")
