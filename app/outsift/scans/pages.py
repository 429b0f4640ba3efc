from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import Field

from outsift.accounts import service as accounts
from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import BlankIsNone, Id, Page
from outsift.core.scan.result import DocumentType
from outsift.datasets.models import Dataset
from outsift.datasets.rows import ready
from outsift.scans import documents, forms, leaks, reviewing, service, verifying
from outsift.scans.forms import ListName, NewDecision, NewScan, NewVerification, OptionalId, ScanChange, Selection
from outsift.scans.marking import marked
from outsift.scans.models import Scan, Status
from outsift.scans.overview import Overview, load
from outsift.scans.schemas import Entry
from outsift.sessions.layout import invite_or_go
from outsift.sessions.models import Session
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.space import deleting
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/scans", dependencies=ADMIN)

PAGE_SIZE = 25
TABLE_SIZE = 200

InList = Annotated[ListName | None, BlankIsNone, Query(alias="list")]
"""The list that a document was reached from, which says what accepting an unflagged one means."""


class ListPage(Selection):
    page: Page = 1


class VerificationForm(NewVerification):
    types: list[forms.Letter] = Field(default=[])  # a form with no box ticked sends nothing, which must not mean "both"


def _opened(db: Db, scan_id: int) -> tuple[Scan, Overview]:
    scan = find(db, Scan, scan_id)
    return scan, load(db, scan)


def _show(request: Request, db: Db, name: str, scan: Scan, overview: Overview | None, **context: Any) -> Response:
    """A page inside the scan's frame."""
    dataset = find(db, Dataset, scan.dataset_id)
    context |= {"scan": scan, "dataset": dataset, "overview": overview, "marked": marked, "types": DocumentType}
    return render(request, f"scans/{name}.html", **context)


def _page_of(items: list[Any], page: int, size: int) -> dict[str, Any]:
    return {"items": items[(page - 1) * size : page * size], "page": page, "size": size, "total": len(items)}


def _list_of(entry: Entry) -> ListName | None:
    if entry.type == "inlier":
        return ListName.UNFILED if entry.folder is None else None
    return {"M": ListName.MISFILED, "O": ListName.OUT_OF_PLACE, "empty": ListName.EMPTY}[entry.type]


def _review_state(db: Db, scan: Scan, overview: Overview, name: ListName) -> dict[str, Any]:
    """How much of a list the admin has decided, and where the first undecided document is."""
    rows = documents.ranked(overview, Selection(list=name))
    left = np.flatnonzero(~np.isin(rows, reviewing.decided_rows(db, scan)))
    onward = {"row": rows[left[0]], "page": left[0] // PAGE_SIZE + 1} if len(left) else None
    return {"list": name, "total": len(rows), "decided": len(rows) - len(left), "onward": onward}


@router.get("/new")
def new_scan_page(request: Request, dataset_id: Annotated[Id, Query(alias="dataset")]) -> Response:
    with reading() as db:
        dataset = ready(db, dataset_id)
        text, folder = service.guess_columns(db, dataset)
    columns = [(name, name) for name in dataset.names]
    return render(request, "scans/new.html", dataset=dataset, columns=columns, text=text, folder=folder, forms=forms)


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
        overview = load(db, scan)
        if "list" not in request.query_params and scan.type_o and not scan.type_m:
            selection.list = ListName.OUT_OF_PLACE
        shown = {
            "found": documents.listed(db, scan, overview, selection, (selection.page - 1) * PAGE_SIZE, PAGE_SIZE),
            "review": _review_state(db, scan, overview, selection.list),
            "folders": reviewing.folder_choices(db, scan, overview),
        }
        return _show(request, db, "list", scan, overview, selection=selection, size=PAGE_SIZE, **shown)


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
        scan, overview = _opened(db, scan_id)
        shown = [leak for leak in overview.leaks if folder in (None, leak.folder, leak.suggested)]
        table = _page_of(documents.folders(overview), page, TABLE_SIZE)
        picture = leaks.picture(shown)
        return _show(request, db, "folders", scan, overview, focus=folder, leaks=shown, picture=picture, **table)


@router.get("/{scan_id}/topics")
def topics_page(request: Request, scan_id: Id, page: Page = 1) -> Response:
    with reading() as db:
        scan, overview = _opened(db, scan_id)
        table = _page_of(overview.topics, page, PAGE_SIZE)
        rows = [row for topic in table["items"] for row in topic.documents[:3]]
        examples = {entry.row: entry for entry in documents.entries(db, scan, overview, rows)}
        return _show(request, db, "topics", scan, overview, examples=examples, **table)


@router.get("/{scan_id}/unreadable")
def unreadable_page(request: Request, scan_id: Id, page: Page = 1) -> Response:
    with reading() as db:
        scan, overview = _opened(db, scan_id)
        table = _page_of(ready(db, scan.dataset_id).unreadable, page, TABLE_SIZE)
        return _show(request, db, "unreadable", scan, overview, **table)


@router.get("/{scan_id}/documents/{row}")
def document_page(request: Request, scan_id: Id, row: Id, name: InList = None) -> Response:
    with reading() as db:
        scan, overview = _opened(db, scan_id)
        document = documents.document(db, scan, overview, row)
        shown = {"document": document, "list": name or _list_of(document)}
        return _show(
            request, db, "document", scan, overview, **shown, folders=reviewing.folder_choices(db, scan, overview)
        )


@router.post("/{scan_id}/documents/{row}/decide")
def decide_document(
    request: Request, admin: Admin, scan_id: Id, row: Id, new: Annotated[NewDecision, Form()], name: InList = None
) -> Response:
    with writing() as db:
        reviewing.decide(db, admin, scan_id, row, new)
    return _decided(request, scan_id, row, name)


@router.post("/{scan_id}/documents/{row}/undo")
def undo_decision(request: Request, scan_id: Id, row: Id, name: InList = None) -> Response:
    with writing() as db:
        reviewing.undo(db, scan_id, row)
    return _decided(request, scan_id, row, name)


def _decided(request: Request, scan_id: int, row: int, name: ListName | None) -> Response:
    with reading() as db:
        scan, overview = _opened(db, scan_id)
        overview.check_row(row)
        [entry] = documents.entries(db, scan, overview, [row])
        review = name and _review_state(db, scan, overview, name)
    return render(request, "scans/decided.html", scan=scan, entry=entry, list=name, review=review)


@router.get("/{scan_id}/verification")
def verification_page(request: Request, scan_id: Id) -> Response:
    with reading() as db:
        scan, overview = _opened(db, scan_id)
        if scan.session_id is not None:
            session, tally = find(db, Session, scan.session_id), verifying.tally(db, scan, overview)
            return _show(request, db, "verified", scan, overview, session=session, tally=tally)
        waiting = {letter: len(verifying.suspects(db, scan, overview, DocumentType[letter])) for letter in "MO"}
        return _show(
            request,
            db,
            "verify",
            scan,
            overview,
            waiting=waiting,
            people=accounts.people(db),
            default=NewVerification(),
        )


@router.post("/{scan_id}/verification")
def verify_scan(request: Request, scan_id: Id, new: Annotated[VerificationForm, Form()]) -> Response:
    with writing() as db:
        session = verifying.start(db, scan_id, new)
        return invite_or_go(request, db, session.id, f"/sessions/{session.id}")
