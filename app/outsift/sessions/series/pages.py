"""A session's series, and the checking of a new file."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile

from outsift.accounts import service as accounts
from outsift.accounts.access import ADMIN
from outsift.base.errors import Refused
from outsift.base.fields import Id
from outsift.datasets import service as datasets
from outsift.datasets.models import Dataset, Status
from outsift.sessions.forms import NewSession, NextBatchForm
from outsift.sessions.layout import invite_or_go, render_session
from outsift.sessions.models import Session
from outsift.sessions.series import history, starting
from outsift.sessions.series.learning import require_a_model
from outsift.storage.db import find, reading, writing
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/sessions/{session_id}", dependencies=ADMIN)

RECENT_DATASETS = 5


@router.get("/series")
def series_page(request: Request, session_id: Id) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        return render_session(request, db, session, "series/series.html", series=history.series(db, session))


@router.get("/next-batch")
def choose_file(request: Request, session_id: Id) -> Response:
    with reading() as db:
        session = find(db, Session, session_id)
        require_a_model(session)
        recent = [dataset for dataset in datasets.newest(db, 0, RECENT_DATASETS) if dataset.id > session.dataset_id]
        return render(request, "series/choose.html", session=session, recent=recent)


@router.post("/next-batch")
def upload_file(request: Request, session_id: Id, file: UploadFile) -> Response:
    return redirect(request, f"/sessions/{session_id}/next-batch/{datasets.create(file.filename or '', file.file)}")


@router.get("/next-batch/{dataset_id}")
def confirm_batch(request: Request, session_id: Id, dataset_id: Id) -> Response:
    with reading() as db:
        session, dataset = find(db, Session, session_id), find(db, Dataset, dataset_id)
        people = accounts.people(db)
    basis = problem = None
    if dataset.status != Status.IMPORTING:
        try:
            basis = starting.basis_for(NewSession(dataset_id=dataset_id, based_on=session_id))
        except Refused as refusal:
            problem = str(refusal)
    context: dict[str, Any] = {"session": session, "dataset": dataset, "people": people}
    return render(request, "series/confirm.html", basis=basis, problem=problem, **context)


@router.post("/next-batch/{dataset_id}")
def start_batch(request: Request, session_id: Id, dataset_id: Id, form: Annotated[NextBatchForm, Form()]) -> Response:
    new = NewSession(dataset_id=dataset_id, based_on=session_id, **form.model_dump())
    basis = starting.basis_for(new)
    with writing() as db:
        session = starting.create(db, new, basis)
        return invite_or_go(request, db, session.id, f"/sessions/{session.id}{'/crowd' if new.crowd else ''}")
