from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id
from outsift.core.scan.result import ScanMethod
from outsift.datasets.export import CsvResponse, Format
from outsift.datasets.schemas import Created
from outsift.scans import corrections, documents, export, folders, reviewing, service, verifying
from outsift.scans.forms import NewDecision, NewScan, NewVerification, ScanChange, Selection, TopicMove
from outsift.scans.models import Scan
from outsift.scans.schemas import DocumentOut, EntryList, OverviewOut, Remaining, ScanList, ScanOut
from outsift.scans.standing import counts, standing
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.space import deleting

router = APIRouter(prefix="/scans", dependencies=ADMIN)


class Slice(Selection):
    offset: Id = 0
    limit: int = Field(100, ge=0, le=1000)


def _out(db: Db, scan: Scan) -> ScanOut:
    shown = ScanOut.model_validate(scan)
    shown.type_m, shown.type_o = counts(db, scan)
    return shown


@router.post("")
def create_scan(new: NewScan) -> Created:
    """Start a scan. Poll it until it is done."""
    with writing() as db:
        return Created(id=service.create(db, new).id)


@router.get("")
def list_scans() -> ScanList:
    """The newest first."""
    with reading() as db:
        return ScanList(scans=[_out(db, scan) for scan in service.all_scans(db)])


@router.get("/{scan_id}")
def show_scan(scan_id: Id) -> ScanOut:
    with reading() as db:
        return _out(db, find(db, Scan, scan_id))


@router.patch("/{scan_id}")
def rename_scan(scan_id: Id, change: ScanChange) -> ScanOut:
    with writing() as db:
        return _out(db, service.rename(db, scan_id, change.name))


@router.delete("/{scan_id}", status_code=204)
def delete_scan(scan_id: Id) -> None:
    """Its decisions go with it. Its verification session stays."""
    with deleting() as db:
        service.delete(db, scan_id)


@router.post("/{scan_id}/retry")
def retry_scan(scan_id: Id) -> ScanOut:
    """Run a failed scan again."""
    with writing() as db:
        return _out(db, service.retry(db, scan_id))


@router.get("/{scan_id}/overview")
def show_overview(scan_id: Id) -> OverviewOut:
    """The folders with their phrases, the leaks between them, and the topics of the Type O documents."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        now = standing(db, scan)
    type_m, type_o = now.remaining()
    return OverviewOut(
        folders=folders.folders(now),
        folder_findings=now.overview.folder_findings,
        remaining=Remaining(type_m=type_m, type_o=type_o) if scan.method is ScanMethod.CALIBRATED else None,
        leaks=folders.leaks(now),
        topics=folders.topics(now),
        notes=now.overview.notes,
    )


@router.get("/{scan_id}/documents")
def list_documents(scan_id: Id, wanted: Annotated[Slice, Query()]) -> EntryList:
    """One of the scan's lists, the most suspect first."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        return documents.listed(db, scan, standing(db, scan), wanted, wanted.offset, wanted.limit)


@router.get("/{scan_id}/documents/{row}")
def show_document(scan_id: Id, row: Id) -> DocumentOut:
    with reading() as db:
        scan = find(db, Scan, scan_id)
        return documents.document(db, scan, standing(db, scan), row)


@router.put("/{scan_id}/documents/{row}/decision", status_code=204)
def decide_document(admin: Admin, scan_id: Id, row: Id, new: NewDecision) -> None:
    """Accept, reject or redirect a finding, in place of any earlier decision."""
    with writing() as db:
        reviewing.decide(db, admin, scan_id, row, new)


@router.delete("/{scan_id}/documents/{row}/decision", status_code=204)
def undo_decision(scan_id: Id, row: Id) -> None:
    with writing() as db:
        reviewing.undo(db, scan_id, row)


@router.put("/{scan_id}/topics/{topic}/decision", status_code=204)
def move_topic(admin: Admin, scan_id: Id, topic: Id, move: TopicMove) -> None:
    """Redirect all of a topic's documents that have no place yet."""
    with writing() as db:
        reviewing.move_topic(db, admin, scan_id, topic, move.folder)


@router.delete("/{scan_id}/topics/{topic}/decision", status_code=204)
def undo_topic(scan_id: Id, topic: Id) -> None:
    """Take back every decision on a topic's documents."""
    with writing() as db:
        reviewing.undo_topic(db, scan_id, topic)


@router.post("/{scan_id}/verification")
def verify_scan(scan_id: Id, new: NewVerification) -> Created:
    """Start a session in which annotators verify the findings that the admin has not decided. Gives its id."""
    with writing() as db:
        return Created(id=verifying.start(db, scan_id, new).id)


@router.get("/{scan_id}/export.{format}", response_class=CsvResponse)
def export_scan(scan_id: Id, format: Format, rows: export.Which = "outliers") -> Response:
    """The file's own columns and row order, then the scan's findings and people's decisions."""
    return export.download(scan_id, rows, format)


@router.get("/{scan_id}/corrected.{format}", response_class=CsvResponse)
def corrected_file(scan_id: Id, format: Format) -> Response:
    """The file's own columns, with the moves that people made or confirmed."""
    return corrections.corrected_file(scan_id, format)


@router.get("/{scan_id}/moves.{format}", response_class=CsvResponse)
def list_moves(scan_id: Id, format: Format) -> Response:
    """The moves that people made or confirmed. For a ZIP, with each file's old and new path."""
    return corrections.moves(scan_id, format)
