"""The admin's decisions on documents."""

from collections.abc import Iterable

from sqlalchemy import select

from outsift.accounts.models import User
from outsift.base.errors import Refused
from outsift.core.features.words import name_key
from outsift.core.scan.result import DocumentType
from outsift.scans.forms import NewDecision
from outsift.scans.models import Decision, Review, Scan
from outsift.scans.overview import Overview, load
from outsift.storage.db import Db, find, now


def decide(db: Db, admin: User, scan_id: int, row: int, new: NewDecision) -> None:
    """Replaces any earlier decision on the document."""
    scan = find(db, Scan, scan_id, lock=True)
    overview = load(db, scan)
    overview.check_row(row)
    own = overview.name_of(overview.folder[row])
    match new.decision:
        case Decision.ACCEPTED:
            type, folder = _accepted(overview, row, DocumentType[new.type] if new.type else None)
        case Decision.REJECTED:
            type, folder = DocumentType.NONE, own
        case Decision.REDIRECTED:
            folder = _folder_meant(folder_choices(db, scan, overview), new.folder.strip())
            if folder == own:
                raise Refused(f"It is in “{own}” already. To keep it there, reject the finding.")
            type = DocumentType.M if folder in overview.folder_names else DocumentType.O
    db.merge(
        Review(scan_id=scan_id, row=row, decision=new.decision, type=type, folder=folder, admin_id=admin.id, at=now())
    )


def undo(db: Db, scan_id: int, row: int) -> None:
    find(db, Scan, scan_id, lock=True)
    if review := db.get(Review, (scan_id, row)):
        db.delete(review)


def reviews(db: Db, scan: Scan, rows: Iterable[int]) -> dict[int, Review]:
    found = db.scalars(select(Review).filter_by(scan_id=scan.id).where(Review.row.in_(rows)))
    return {review.row: review for review in found}


def decided_rows(db: Db, scan: Scan) -> list[int]:
    return list(db.connection().scalars(select(Review.row).filter_by(scan_id=scan.id)).all())


def folder_choices(db: Db, scan: Scan, overview: Overview) -> list[str]:
    """The collection's folders, then the new ones that documents were redirected to."""
    to_new = select(Review.folder).filter_by(scan_id=scan.id, decision=Decision.REDIRECTED, type=DocumentType.O.value)
    return overview.folder_names + sorted(set(filter(None, db.scalars(to_new))))


def _accepted(overview: Overview, row: int, type: DocumentType | None) -> tuple[DocumentType, str | None]:
    type = type or DocumentType(overview.type[row])
    if type is DocumentType.O:
        return type, None
    if type is not DocumentType.M:
        raise Refused("The scan did not flag this document, so say which type to accept: M or O.")
    if (suggested := overview.name_of(overview.suggested[row])) is None:
        raise Refused("The scan suggests no other folder for this document. Redirect it to one.")
    return type, suggested


def _folder_meant(folders: list[str], name: str) -> str:
    """A slip of case must not found a new folder."""
    if not name:
        raise Refused("Name the folder that the document belongs in.")
    return next((known for known in folders if name_key(known) == name_key(name)), name)
