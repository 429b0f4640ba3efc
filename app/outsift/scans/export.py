"""The columns that a scan adds to a file: what it found, and then what people said."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
from fastapi import Response
from numpy.typing import NDArray
from sqlalchemy import select

from outsift.base.errors import NotFound
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.search.verification import Finding
from outsift.datasets import export as tables
from outsift.datasets.rows import batched, ready, stream
from outsift.scans import verifying
from outsift.scans.models import Document, Review, Scan
from outsift.scans.overview import Overview, load
from outsift.scans.schemas import TYPE_NAMES, TypeName
from outsift.storage.db import find, reading

Which = Literal["outliers", "all"]

FOUND = [f"outsift_{name}" for name in ("type", "suggested_folder", "o_score", "m_score", "phrases", "confidence")]
SAID = [
    f"outsift_{name}"
    for name in ("decision", "verified_type", "verified_folder", "final_type", "final_folder", "decided_by")
]

_ROWS_A_QUERY = 2000


def chosen_rows(overview: Overview, which: Which) -> NDArray[np.intp]:
    return overview.flagged() if which == "outliers" else np.arange(len(overview.type))


def found_cells(
    overview: Overview, row: int, o_score: float, m_score: float, phrases: Sequence[str], confidence: float
) -> list[str | None]:
    """The cells under `FOUND`. Scores keep enough digits to rank by, and few enough to be numbers in Excel."""
    type = TYPE_NAMES[overview.type.item(row)]
    return [
        type if type in ("M", "O") else None,
        _suggestion(overview, row, type),
        f"{o_score:.12f}",
        f"{m_score:.12f}",
        "; ".join(phrases),
        f"{confidence:.3f}",
    ]


def download(scan_id: int, which: Which, format: tables.Format) -> Response:
    """`outliers` are the scan's findings, whatever people said of them, and the documents that the admin added."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        overview, dataset = load(db, scan), ready(db, scan.dataset_id)
        reviews = {review.row: review for review in db.scalars(select(Review).filter_by(scan_id=scan.id))}
        verified = verifying.verified(db, scan, overview, overview.flagged())
    added = np.array([row for row, review in reviews.items() if review.type != DocumentType.NONE], np.intp)
    rows = np.union1d(chosen_rows(overview, which), added).tolist()

    def lines() -> Iterator[list[str | None]]:
        for (row, cells), scores in zip(stream(dataset, rows), _scores(scan_id, rows), strict=True):
            found = found_cells(overview, row, *scores)
            yield [*cells, *found, *_said_cells(overview, row, reviews.get(row), verified.get(row))]

    filename = f"{scan.name} - {'findings' if which == 'outliers' else 'all documents'}"
    return tables.download(filename, tables.joined_header(dataset.names, FOUND + SAID), lines(), format)


def _scores(scan_id: int, rows: list[int]) -> Iterator[Sequence[Any]]:
    query = select(Document.o_score, Document.m_score, Document.phrases, Document.confidence).order_by(Document.row)
    for batch in batched(rows, _ROWS_A_QUERY):
        unbroken = batch[-1] - batch[0] < len(batch)
        among = Document.row.between(batch[0], batch[-1]) if unbroken else Document.row.in_(batch)
        with reading() as db:
            found = db.connection().execute(query.filter_by(scan_id=scan_id).where(among)).all()
        if not found:
            raise NotFound("This scan was deleted just now.")
        yield from found


def _said_cells(overview: Overview, row: int, review: Review | None, verified: Finding | None) -> list[str | None]:
    """The cells under `SAID`. The admin's word stands above the annotators', and theirs above the scan's."""
    if word := review or verified:
        final = [
            TYPE_NAMES[word.type],
            word.folder,
            "annotators" if word is verified and not verified.by_admin else "admin",
        ]
    else:
        type = TYPE_NAMES[overview.type.item(row)]
        folder = _suggestion(overview, row, type) or overview.name_of(overview.folder.item(row))
        final = [type, None if type == "O" else folder, "model"]
    checked = (TYPE_NAMES[verified.type], verified.folder) if verified else (None, None)
    return [review.decision if review else None, *checked, *final]


def _suggestion(overview: Overview, row: int, type: TypeName) -> str | None:
    suggests = type == "M" or (type == "inlier" and overview.folder.item(row) == NONE)
    return overview.name_of(overview.suggested.item(row)) if suggests else None
