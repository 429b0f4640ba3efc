from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field, Json

from outsift.accounts import service as accounts
from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import BlankIsNone, Id, Page
from outsift.core.scan.result import DocumentType
from outsift.datasets.models import Dataset
from outsift.datasets.rows import ready
from outsift.scans import documents, folders, forms, leaks, lists, reviewing, service, verifying
from outsift.scans.forms import (
    ListName,
    NewDecision,
    NewScan,
    NewVerification,
    OptionalId,
    ScanChange,
    Selection,
    TopicMove,
    View,
)
from outsift.scans.lists import PAGE_SIZE
from outsift.scans.marking import marked
from outsift.scans.models import Scan, Status
from outsift.scans.schemas import Entry
from outsift.scans.standing import Standing, standing
from outsift.sessions import origin
from outsift.sessions.layout import invite_or_go
from outsift.sessions.models import Session
from outsift.sessions.questions import queue
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.space import deleting
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/scans", dependencies=ADMIN)

TABLE_SIZE = 200

InList = Annotated[ListName | None, BlankIsNone, Query(alias="list")]
"""The list that a document was reached from, which says what accepting an unflagged one means."""


class ListPage(Selection):
    page: Page = 1


class OnPage(BaseModel):
    view: Json[View] | None = None


class DecisionForm(NewDecision, OnPage):
    to: OptionalId = None


class VerificationForm(NewVerification):
    types: list[forms.Letter] = Field(default=[])  # a form with no box ticked sends nothing, which must not mean "both"


def _opened(db: Db, scan_id: int) -> tuple[Scan, Standing]:
    scan = find(db, Scan, scan_id)
    return scan, standing(db, scan)


def _show(request: Request, db: Db, name: str, scan: Scan, now: Standing | None, **context: Any) -> Response:
    """A page inside the scan's frame."""
    dataset = find(db, Dataset, scan.dataset_id)
    context |= {"scan": scan, "dataset": dataset, "now": now, "marked": marked, "types": DocumentType}
    return render(request, f"scans/{name}.html", **context)


def _page_of(items: list[Any], page: int, size: int) -> dict[str, Any]:
    return {"items": items[(page - 1) * size : page * size], "page": page, "size": size, "total": len(items)}


def _list_of(entry: Entry) -> ListName | None:
    if entry.type == "inlier":
        return ListName.UNFILED if entry.folder is None else None
    return {"M": ListName.MISFILED, "O": ListName.OUT_OF_PLACE, "empty": ListName.EMPTY}[entry.type]


def _review_state(now: Standing, name: ListName) -> dict[str, Any]:
    """How much of a list the admin has decided, where the first undecided document is, and how many may be left."""
    rows = lists.ranked(now, Selection(list=name))
    left = np.flatnonzero(~np.isin(rows, list(now.decisions)))
    onward = {"row": rows[left[0]], "page": left[0] // PAGE_SIZE + 1} if len(left) else None
    expected = dict(zip(lists.TYPES, now.remaining(), strict=True)).get(name)
    return {"list": name, "total": len(rows), "decided": len(rows) - len(left), "onward": onward, "expected": expected}


@router.get("/new")
def new_scan_page(request: Request, dataset_id: Annotated[Id, Query(alias="dataset")]) -> Response:
    with reading() as db:
        dataset = ready(db, dataset_id)
        text, folder = service.guess_columns(db, dataset)
        guessed: dict[str, Any] = {"name": service.free_name(db, dataset), "text": text, "folder": folder}
    columns = [(name, name) for name in dataset.names]
    return render(request, "scans/new.html", dataset=dataset, columns=columns, forms=forms, **guessed)


@router.post("")
def create_scan(request: Request, new: Annotated[NewScan, Form()]) -> Response:
    with writing() as db:
        return redirect(request, f"/scans/{service.create(db, new).id}")


@router.get("/{scan_id}")
def scan_page(request: Request, scan_id: Id, selection: Annotated[ListPage, Query()]) -> Response:
    with reading() as db:
        scan = find(db, Scan, scan_id)
        if scan.status is not Status.DONE:
            return _show(request, db, "running", scan, None)
        now = standing(db, scan)
        if "list" not in request.query_params and not now.listed(DocumentType.M).any() and now.counts()[1]:
            selection.list = ListName.OUT_OF_PLACE
        found = documents.listed(db, scan, now, selection, (selection.page - 1) * PAGE_SIZE, PAGE_SIZE)
        view = View(**selection.model_dump(), rows=[entry.row for entry in found.documents])
        shown = {"found": found, "review": _review_state(now, selection.list), "view": view}
        return _show(request, db, "list", scan, now, selection=selection, size=PAGE_SIZE, **shown)


@router.get("/{scan_id}/progress")
def progress_bar(request: Request, scan_id: Id) -> Response:
    with reading() as db:
        scan = find(db, Scan, scan_id)
    if scan.status is Status.COMPUTING:
        return render(request, "scans/progress.html", scan=scan)
    return redirect(request, f"/scans/{scan_id}")


@router.post("/{scan_id}/retry")
def retry_scan(request: Request, scan_id: Id) -> Response:
    with writing() as db:
        service.retry(db, scan_id)
    return redirect(request, f"/scans/{scan_id}")


@router.post("/{scan_id}/rename")
def rename_scan(request: Request, scan_id: Id, change: Annotated[ScanChange, Form()]) -> Response:
    with writing() as db:
        service.rename(db, scan_id, change.name)
    return redirect(request, f"/scans/{scan_id}")


@router.post("/{scan_id}/delete")
def delete_scan(request: Request, scan_id: Id) -> Response:
    with deleting() as db:
        service.delete(db, scan_id)
    return redirect(request, "/")


@router.get("/{scan_id}/folders")
def folders_page(request: Request, scan_id: Id, folder: OptionalId = None, page: Page = 1) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        shown = [leak for leak in folders.leaks(now) if folder in (None, leak.folder, leak.suggested)]
        table = _page_of(folders.folders(now), page, TABLE_SIZE)
        picture = leaks.picture(shown)
        return _show(request, db, "folders", scan, now, focus=folder, leaks=shown, picture=picture, **table)


@router.get("/{scan_id}/topics")
def topics_page(request: Request, scan_id: Id, page: Page = 1) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        topics = [(number, topic) for number, topic in enumerate(folders.topics(now)) if topic.documents]
        table = _page_of(topics, page, PAGE_SIZE)
        rows = [row for _, topic in table["items"] for row in topic.documents[:3]]
        examples = {entry.row: entry for entry in documents.entries(db, scan, now, rows)}
        unplaced = {number: len(reviewing.unplaced(now, number)) for number, _ in table["items"]}
        return _show(request, db, "topics", scan, now, examples=examples, unplaced=unplaced, **table)


@router.post("/{scan_id}/topics/{topic}/decide")
def move_topic(
    request: Request, admin: Admin, scan_id: Id, topic: Id, move: Annotated[TopicMove, Form()], page: Page = 1
) -> Response:
    with writing() as db:
        reviewing.move_topic(db, admin, scan_id, topic, move.folder)
    return redirect(request, f"/scans/{scan_id}/topics?page={page}")


@router.post("/{scan_id}/topics/{topic}/undo")
def undo_topic(request: Request, scan_id: Id, topic: Id, page: Page = 1) -> Response:
    with writing() as db:
        reviewing.undo_topic(db, scan_id, topic)
    return redirect(request, f"/scans/{scan_id}/topics?page={page}")


@router.get("/{scan_id}/unreadable")
def unreadable_page(request: Request, scan_id: Id, page: Page = 1) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        table = _page_of(ready(db, scan.dataset_id).unreadable, page, TABLE_SIZE)
        return _show(request, db, "unreadable", scan, now, **table)


@router.get("/{scan_id}/documents/{row}")
def document_page(request: Request, scan_id: Id, row: Id, name: InList = None) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        document = documents.document(db, scan, now, row)
        return _show(request, db, "document", scan, now, document=document, list=name or _list_of(document))


@router.post("/{scan_id}/documents/{row}/decide")
def decide_document(
    request: Request, admin: Admin, scan_id: Id, row: Id, new: Annotated[DecisionForm, Form()], name: InList = None
) -> Response:
    with writing() as db:
        reviewing.decide(db, admin, scan_id, row, new, new.view, new.to)
    return _decided(request, scan_id, row, name)


@router.post("/{scan_id}/documents/{row}/undo")
def undo_decision(
    request: Request, scan_id: Id, row: Id, form: Annotated[OnPage, Form()], name: InList = None
) -> Response:
    with writing() as db:
        reviewing.undo(db, scan_id, row, form.view)
    return _decided(request, scan_id, row, name)


def _decided(request: Request, scan_id: int, row: int, name: ListName | None) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        [entry] = documents.entries(db, scan, now, [row])
    review = name and _review_state(now, name)
    return render(request, "scans/decided.html", scan=scan, now=now, entry=entry, list=name, review=review)


@router.get("/{scan_id}/verification")
def verification_page(request: Request, scan_id: Id) -> Response:
    with reading() as db:
        scan, now = _opened(db, scan_id)
        if scan.session_id is not None:
            session = find(db, Session, scan.session_id)
            shown: dict[str, Any] = {"origin": origin.follow(db, session), "state": queue.status(db, session)}
            return _show(request, db, "verified", scan, now, session=session, tally=verifying.tally(now), **shown)
        waiting = {letter: len(verifying.suspects(now, DocumentType[letter])) for letter in "MO"}
        people = accounts.people(db)
        return _show(request, db, "verify", scan, now, waiting=waiting, people=people, default=NewVerification())


@router.post("/{scan_id}/verification")
def verify_scan(request: Request, scan_id: Id, new: Annotated[VerificationForm, Form()]) -> Response:
    with writing() as db:
        session = verifying.start(db, scan_id, new)
        return invite_or_go(request, db, session.id, f"/sessions/{session.id}")
