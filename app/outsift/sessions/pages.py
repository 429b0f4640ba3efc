"""Starting a session, watching it and steering it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from outsift.accounts import service as accounts
from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id
from outsift.datasets import service as datasets
from outsift.sessions import ending, progress, service, team
from outsift.sessions.forms import Budget, KeepLooking, NewSession, NewSessionForm, SessionChange, Team, Wording
from outsift.sessions.layout import invite_or_go, render_session
from outsift.sessions.models import Session
from outsift.sessions.questions import quality, queue
from outsift.sessions.series import history, starting
from outsift.storage.db import find, reading, writing
from outsift.storage.space import deleting
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/sessions", dependencies=ADMIN)


@router.get("/new")
def new_session_page(request: Request, dataset: Id) -> Response:
    with reading() as db:
        ready, people = datasets.ready(db, dataset), accounts.people(db)
    return render(request, "sessions/new.html", default=NewSession(dataset_id=dataset), dataset=ready, people=people)


@router.post("")
def start_session(request: Request, new: Annotated[NewSessionForm, Form()]) -> Response:
    basis = starting.basis_for(new)
    with writing() as db:
        session = starting.create(db, new, basis)
        return invite_or_go(request, db, session.id, f"/sessions/{session.id}{'/crowd' if new.crowd else ''}")


@router.get("/{session_id}")
def overview_page(request: Request, admin: Admin, session_id: Id) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        annotates = any(member.user_id == admin.id and member.takes_part for member in team.members(db, session_id))
        context = {
            "overview": progress.overview(db, session),
            "annotates": annotates,
            "corrected": ending.corrected(db, session),
        }
        return render_session(request, db, session, "sessions/overview.html", **context)


@router.get("/{session_id}/settings")
def settings_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        session, holders = find(db, Session, session_id), history.later_sessions(db, session_id)
        return render_session(request, db, session, "sessions/settings.html", holders=holders)


@router.post("/{session_id}/settings")
def reword_session(request: Request, session_id: Id, wording: Annotated[Wording, Form()]) -> Response:
    with writing() as db:
        service.change(db, session_id, SessionChange(**wording.model_dump()))
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/budget")
def change_budget(request: Request, session_id: Id, given: Annotated[Budget, Form()]) -> Response:
    with writing() as db:
        service.change(db, session_id, SessionChange(budget=given.budget))
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/finish")
def finish_session(request: Request, session_id: Id) -> Response:
    with writing() as db:
        ending.finish(db, session_id)
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/pause")
def pause_session(request: Request, session_id: Id, paused: bool) -> Response:
    with writing() as db:
        service.change(db, session_id, SessionChange(paused=paused))
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/retry")
def retry_session(request: Request, session_id: Id) -> Response:
    with writing() as db:
        service.retry(db, session_id)
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/keep-looking")
def keep_looking(request: Request, session_id: Id, wish: Annotated[KeepLooking, Form()]) -> Response:
    with writing() as db:
        ending.keep_looking(db, session_id, wish)
    return redirect(request, f"/sessions/{session_id}")


@router.post("/{session_id}/delete")
def delete_session(request: Request, session_id: Id) -> Response:
    with deleting() as db:
        service.delete(db, session_id)
    return redirect(request, "/")


@router.get("/{session_id}/annotators")
def annotators_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        session, members = find(db, Session, session_id), team.members(db, session_id)
        present = {member.user_id for member in members if not member.removed}
        return render_session(
            request,
            db,
            session,
            "sessions/annotators.html",
            members=members,
            records=quality.records(db, session_id),
            alpha=quality.alpha(db, session_id),
            awaited=queue.awaited(db, session_id),
            people=[person for person in accounts.people(db) if person.id not in present],
        )


@router.post("/{session_id}/annotators")
def add_annotators(request: Request, session_id: Id, added: Annotated[Team, Form()]) -> Response:
    with writing() as db:
        team.add(db, session_id, added)
        return invite_or_go(request, db, session_id, f"/sessions/{session_id}/annotators")


@router.post("/{session_id}/annotators/{user_id}/remove")
def remove_annotator(request: Request, session_id: Id, user_id: Id) -> Response:
    with writing() as db:
        team.remove(db, session_id, user_id)
    return redirect(request, f"/sessions/{session_id}/annotators")


@router.post("/{session_id}/annotators/{user_id}/set-aside")
def set_annotator_aside(request: Request, session_id: Id, user_id: Id, aside: bool) -> Response:
    with writing() as db:
        team.set_aside(db, session_id, user_id, aside)
    return redirect(request, f"/sessions/{session_id}/annotators")
