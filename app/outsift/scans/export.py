"""The columns that a scan adds to a file: what it found, and then what people said."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Literal

import numpy as np
from fastapi import Response
from numpy.typing import NDArray
from sqlalchemy import select

from outsift.base.errors import NotFound
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.step import Decider
from outsift.datasets import export as tables
from outsift.datasets.rows import ready, stream
from outsift.scans.models import Document, Scan
from outsift.scans.schemas import TYPE_NAMES
from outsift.scans.standing import Standing, standing
from outsift.storage.db import find, reading

Which = Literal["outliers", "all"]

FOUND = [f"outsift_{name}" for name in ("type", "suggested_folder", "o_score", "m_score", "phrases", "confidence")]
SAID = [
    f"outsift_{name}"
    for name in ("decision", "verified_type", "verified_folder", "final_type", "final_folder", "decided_by")
]
BEST_OTHER = "outsift_best_other_folder"

_ROWS_A_QUERY = 2000


def chosen_rows(now: Standing, which: Which) -> NDArray[np.intp]:
    """`outliers` are the scan's findings, whatever people said of them, and the documents that people added."""
    types = (DocumentType.M, DocumentType.O)
    return np.flatnonzero(np.isin(now.type, types) | np.isin(now.final_type, types) | (which == "all"))


def found_cells(now: Standing, row: int, phrases: Sequence[str]) -> list[str | None]:
    """The cells under `FOUND`. Scores keep enough digits to rank by, and few enough to be numbers in Excel."""
    type = TYPE_NAMES[now.type.item(row)]
    suggests = type == "M" or (type == "inlier" and now.overview.folder.item(row) == NONE)
    return [
        type if type in ("M", "O") else None,
        best_other(now, row) if suggests else None,
        f"{now.belief.o.item(row):.12f}",
        f"{now.belief.m.item(row):.12f}",
        "; ".join(phrases),
        f"{now.confidence.item(row):.3f}",
    ]


def best_other(now: Standing, row: int) -> str | None:
    return now.name_of(now.overview.suggested.item(row))


def file_name(scan: Scan, content: str) -> str:
    """With the scan's number, since two scans may have one name."""
    return f"{scan.name[:100]} - scan {scan.id} - {content}"


def download(scan_id: int, which: Which, format: tables.Format) -> Response:
    with reading() as db:
        scan = find(db, Scan, scan_id)
        now, dataset = standing(db, scan), ready(db, scan.dataset_id)
    rows = chosen_rows(now, which).tolist()
    lines = (
        [*cells, *found_cells(now, row, phrases), *_said_cells(now, row), best_other(now, row)]
        for (row, cells), phrases in zip(stream(dataset, rows), _phrases(scan_id, rows), strict=True)
    )
    name = file_name(scan, "findings" if which == "outliers" else "all documents")
    return tables.download(name, tables.joined_header(dataset.names, [*FOUND, *SAID, BEST_OTHER]), lines, format)


def decided_by(now: Standing, row: int) -> str:
    return Decider(now.decided_by.item(row)).name.lower()


def _phrases(scan_id: int, rows: list[int]) -> Iterator[list[str]]:
    query = select(Document.phrases).order_by(Document.row)
    for batch in batched(rows, _ROWS_A_QUERY):
        unbroken = batch[-1] - batch[0] < len(batch)
        among = Document.row.between(batch[0], batch[-1]) if unbroken else Document.row.in_(batch)
        with reading() as db:
            found = db.connection().scalars(query.filter_by(scan_id=scan_id).where(among)).all()
        if not found:
            raise NotFound("This scan was deleted just now.")
        yield from found


def _said_cells(now: Standing, row: int) -> list[str | None]:
    """The cells under `SAID`."""
    decided, verdict = now.decisions.get(row), now.verdicts.get(row)
    return [
        decided.decision if decided else None,
        *((TYPE_NAMES[verdict.type], verdict.folder) if verdict else (None, None)),
        TYPE_NAMES[now.final_type.item(row)],
        now.name_of(now.final_folder.item(row)),
        decided_by(now, row),
    ]
