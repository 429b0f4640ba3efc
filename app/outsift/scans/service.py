"""Starting, renaming and deleting scans."""

from collections.abc import Sequence
from itertools import chain, count

from sqlalchemy import select

from outsift.base.errors import Conflict, TooLarge
from outsift.core.scan.limits import refuse_if_too_large
from outsift.core.scan.result import ScanError
from outsift.core.table import Column
from outsift.datasets import service as datasets
from outsift.datasets.models import Dataset
from outsift.datasets.rows import rows_at
from outsift.scans import columns
from outsift.scans.forms import NewScan
from outsift.scans.models import WAITING, Scan, Status
from outsift.storage.db import Db, find
from outsift.storage.jobs import Job, enqueue


def all_scans(db: Db) -> Sequence[Scan]:
    return db.scalars(select(Scan).order_by(Scan.id.desc())).all()


def guess_columns(db: Db, dataset: Dataset) -> tuple[str, str]:
    sample = rows_at(db, dataset.id, columns.sample_rows(dataset.rows)).values()
    return columns.guess(list(map(Column, dataset.names, dataset.types, zip(*sample, strict=True), strict=True)))


def free_name(db: Db, dataset: Dataset) -> str:
    """The dataset's name, numbered if a scan has it already."""
    taken = set(db.scalars(select(Scan.name)))
    names = chain([dataset.name], (f"{dataset.name[:190]} ({number})" for number in count(2)))
    return next(name for name in names if name not in taken)


def create(db: Db, new: NewScan) -> Scan:
    dataset = datasets.use(db, new.dataset_id)
    columns.check(dataset.names, new.text_column, new.folder_column)
    try:
        refuse_if_too_large(dataset.rows)
    except ScanError as error:
        raise TooLarge(str(error)) from None
    scan = Scan(**new.model_dump(exclude={"name"}), name=new.name or free_name(db, dataset), documents=dataset.rows)
    db.add(scan)
    db.flush()
    enqueue(db, Job.SCAN, scan.id)
    return scan


def retry(db: Db, scan_id: int) -> Scan:
    scan = find(db, Scan, scan_id, lock=True)
    if scan.status is not Status.FAILED:
        raise Conflict("This scan has not failed.")
    scan.status, scan.error, scan.progress, scan.activity = Status.COMPUTING, None, 0, WAITING
    enqueue(db, Job.SCAN, scan.id)
    return scan


def rename(db: Db, scan_id: int, name: str) -> Scan:
    scan = find(db, Scan, scan_id, lock=True)
    scan.name = name
    return scan


def delete(db: Db, scan_id: int) -> None:
    """A running job stops at its next report. A verification session stays, since it holds people's answers."""
    db.delete(find(db, Scan, scan_id, lock=True))
