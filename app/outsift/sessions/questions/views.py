"""What the annotator's page shows: a question, or the reason that there is none."""

from typing import Annotated, Any

from fastapi import Depends, Request, Response

from outsift.base.settings import settings
from outsift.sessions.models import Session, Status
from outsift.sessions.questions import display, service
from outsift.sessions.questions.cells import cells_of
from outsift.sessions.questions.desk import Desk, Ending, Undoable
from outsift.sessions.questions.examples import EXAMPLES
from outsift.storage.db import find, reading, writing
from outsift.web.templating import render

View = dict[str, Any]
"""A template's name, under "view", and what it needs."""


async def _desk(request: Request) -> Desk:
    return request.state.desk


AtDesk = Annotated[Desk, Depends(_desk)]
"""The router that includes a route has put it there."""


def shown_columns(session: Session) -> list[display.Shown]:
    columns = session.columns
    return [display.Shown(position, columns[position]) for position in session.shown_columns]


def of(desk: Desk, handed: service.Handed | None, undoable: Undoable | None = None, note: str = "") -> View:
    with reading() as db:
        session = find(db, Session, desk.session_id)
        idle = None if handed else desk.why_idle(db, session)
        if isinstance(idle, Ending):
            return of_ending(idle)
        shared = {
            "session": session,
            "undoable": undoable or (desk.undoable(db, session) if desk.revisable else None),
            "finished": session.status is Status.DONE,
            "note": note,
        }
        if not handed:
            return shared | {"view": "questions/idle.html", "idle": idle}
        target, *options = cells_of(db, handed)
        return shared | {
            "view": "questions/question.html",
            "handed": handed,
            "comparison": display.compare(shown_columns(session), target, options),
            "changing": False,
            "tally": desk.tally(db),
        }


def of_next(desk: Desk, note: str = "") -> View:
    return of(desk, take(desk), note=note)


def of_ending(ending: Ending) -> View:
    return {"view": "questions/ended.html", "ending": ending}


def take(desk: Desk) -> service.Handed | None:
    with writing() as db:
        return desk.take(db)


def show(request: Request, desk: Desk, view: View, template: str | None = None) -> Response:
    here = settings().root_path + desk.path
    return render(request, template or view["view"], here=here, desk=desk, examples=EXAMPLES, **view)
