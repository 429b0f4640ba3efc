"""The scan job. A run that follows a killed one computes the scan again, and only the latest run may write."""

import time
from contextlib import suppress
from itertools import batched

from sqlalchemy import delete, insert

from outsift.base.errors import Refused
from outsift.base.settings import settings
from outsift.core.scan.own_vectors import USED, from_columns
from outsift.core.scan.result import DocumentType, Progress, ScanError, ScanResult, ScanSettings
from outsift.core.scan.scan import scan as scan_documents
from outsift.datasets.models import Dataset
from outsift.datasets.rows import load_columns, load_vector_columns, ready, stream
from outsift.scans import overview
from outsift.scans.models import Document, Scan, Searchable, Status
from outsift.storage.db import Db, writing

_REPORT_SECONDS = 0.5
_SCANNING_SHARE = 0.95
_ROWS_A_TRANSACTION = 1000
_TEXTS_A_TRANSACTION = 200


class _Superseded(Exception):
    """The scan was deleted, or another run has taken it over."""


def run(scan_id: int) -> None:
    with writing() as db:
        if (scan := _computing(db, scan_id)) is None:
            return
        scan.attempt += 1
        scan.embedding, scan.progress, scan.activity = settings().embedding, 0, "Reading the documents"
        dataset = ready(db, scan.dataset_id)
        for model in (Document, Searchable):
            db.execute(delete(model).filter_by(scan_id=scan_id))
    texts, folders = load_columns(dataset, list(map(dataset.names.index, (scan.text_column, scan.folder_column))))
    chosen = ScanSettings(scan.method, scan.k, scan.j, scan.p_star, settings().embedding)
    try:
        with suppress(_Superseded):
            vectors = from_columns(load_vector_columns(dataset))
            _store(scan, dataset, scan_documents(texts, folders, chosen, _reporter(scan), vectors))
    except ScanError as error:
        raise Refused(str(error)) from None


def fail(scan_id: int, message: str) -> None:
    with writing() as db:
        if scan := _computing(db, scan_id):
            scan.status, scan.error = Status.FAILED, message


def _computing(db: Db, scan_id: int) -> Scan | None:
    scan = db.get(Scan, scan_id, with_for_update=True)
    return scan if scan and scan.status is Status.COMPUTING else None


def _current(db: Db, begun: Scan) -> Scan:
    scan = _computing(db, begun.id)
    if scan is None or scan.attempt != begun.attempt:
        raise _Superseded
    return scan


def _reporter(begun: Scan) -> Progress:
    last_time, last_activity = time.monotonic(), ""

    def report(share: float, activity: str) -> None:
        nonlocal last_time, last_activity
        if activity != last_activity or time.monotonic() - last_time > _REPORT_SECONDS:
            with writing() as db:
                scan = _current(db, begun)
                scan.progress, scan.activity = share * _SCANNING_SHARE, activity
            last_time, last_activity = time.monotonic(), activity

    return report


def _store(begun: Scan, dataset: Dataset, result: ScanResult) -> None:
    for batch in batched(enumerate(result.phrases), _ROWS_A_TRANSACTION):
        documents = [{"scan_id": begun.id, "row": row, "phrases": phrases} for row, phrases in batch]
        with writing() as db:
            scan = _current(db, begun)
            db.connection().execute(insert(Document), documents)
            scan.progress = _SCANNING_SHARE + (1 - _SCANNING_SHARE) * batch[-1][0] / scan.documents
            scan.activity = "Saving the findings"
    found = overview.Overview.of(result)
    for rows in batched(stream(dataset, found.flagged()), _TEXTS_A_TRANSACTION):
        texts = [{"row": row, "text": "\n".join(cells).replace("\0", "\n").casefold()} for row, cells in rows]
        with writing() as db:
            db.connection().execute(insert(Searchable).values(scan_id=_current(db, begun).id), texts)
    with writing() as db:
        scan = _current(db, begun)
        overview.store(db, scan, found)
        scan.embedding = "own vectors" if USED in result.notes else scan.embedding
        scan.type_m, scan.type_o = (int((found.type == type).sum()) for type in (DocumentType.M, DocumentType.O))
        scan.status, scan.progress, scan.activity = Status.DONE, 1, "Done"
