"""What every one of a session's admin pages shows: its heading and its tabs."""

from typing import Any

from fastapi import Request, Response

from outsift.accounts.pages import invitation
from outsift.datasets.models import Dataset
from outsift.sessions import origin, team
from outsift.sessions.models import Session
from outsift.sessions.questions import queue
from outsift.sessions.workbench import marks
from outsift.storage.db import Db, find, total
from outsift.web.templating import redirect, render


def render_session(request: Request, db: Db, session: Session, template: str, /, **context: Any) -> Response:
    """Render a template that extends sessions/layout.html."""
    shared: dict[str, Any] = {
        "session": session,
        "dataset": find(db, Dataset, session.dataset_id),
        "origin": origin.follow(db, session),
        "state": queue.status(db, session),
        "referred": total(db, queue.referred(db, session)),
        "to_mark": len(marks.awaiting(db, session)),
    }
    return render(request, template, **shared, **context)


def invite_or_go(request: Request, db: Db, session_id: int, path: str) -> Response:
    """After annotators were added: links for those who have no way in yet or, if there are none, the next page."""
    if links := [invitation(request, db, user) for user in team.uninvited(db, session_id)]:
        return render(request, "sessions/invitations.html", links=links, path=path)
    return redirect(request, path)
