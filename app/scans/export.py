"""The columns that a scan adds to a file: what it found, and then what people said."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from fastapi import Response
from numpy.typing import NDArray
from sqlalchemy import select

from app.core.kjnn.result import NONE, DocumentType
from app.datasets.export import Format, download_rows
from app.datasets.rows import ready
from app.db import find, reading
from app.errors import NotFound
from app.scans import verifying
from app.scans.models import Document, Review, Scan
from app.scans.overview import Overview, load
from app.scans.schemas import TYPE_NAMES

Which = Literal["outliers", "all"]

FOUND = [f"outsift_{name}" for name in ("type", "suggested_folder", "o_score", "m_score", "phrases", "confidence")]
SAID = [
    f"outsift_{name}"
    for name in ("decision", "verified_type", "verified_folder", "final_type", "final_folder", "decided_by")
]

_ROWS_A_QUERY = 2000


def chosen_rows(overview: Overview, which: Which) -> NDArray[np.intp]:
    return overview.rows_of(DocumentType.M, DocumentType.O) if which == "outliers" else np.arange(len(overview.type))


def found_cells(
    overview: Overview, row: int, o_score: float, m_score: float, phrases: Sequence[str], confidence: float
) -> list[str | None]:
    """The cells under `FOUND`. Scores keep enough digits to rank by, and few enough to be numbers in Excel."""
    type = TYPE_NAMES[overview.type.item(row)]
    suggests = type == "M" or (type == "inlier" and overview.folder.item(row) == NONE)
    return [
        type if type in ("M", "O") else None,
        overview.name_of(overview.suggested.item(row)) if suggests else None,
        f"{o_score:.12f}",
        f"{m_score:.12f}",
        "; ".join(phrases),
        f"{confidence:.3f}",
    ]


def download(scan_id: int, which: Which, format: Format) -> Response:
    """`outliers` are the scan's findings, whatever people said of them, and the documents that the admin added."""
    with reading() as db:
        scan = find(db, Scan, scan_id)
        overview, dataset = load(db, scan), ready(db, scan.dataset_id)
        reviews = {review.row: review for review in db.scalars(select(Review).filter_by(scan_id=scan.id))}
        verified = verifying.verified(db, scan, overview, chosen_rows(overview, "outliers"))
    added = np.array([row for row, review in reviews.items() if review.type != DocumentType.NONE], np.intp)
    rows = np.union1d(chosen_rows(overview, which), added)

    @lru_cache(1)
    def scores(batch: int) -> dict[int, Sequence[Any]]:
        query = select(Document.row, Document.o_score, Document.m_score, Document.phrases, Document.confidence)
        among = Document.row.between(batch * _ROWS_A_QUERY, (batch + 1) * _ROWS_A_QUERY - 1)
        with reading() as db:
            found = db.connection().execute(query.filter_by(scan_id=scan_id).where(among)).all()
        if not found:
            raise NotFound("This scan was deleted just now.")
        return {stored.row: stored for stored in found}

    def cells(row: int) -> list[str | None]:
        found = found_cells(overview, *scores(row // _ROWS_A_QUERY)[row])
        review, finding = reviews.get(row), verified.get(row)
        if word := review or finding:
            final = [TYPE_NAMES[word.type], word.folder, "admin" if review else "annotators"]
        else:
            type = TYPE_NAMES[overview.type.item(row)]
            folder = None if type == "O" else found[1] or overview.name_of(overview.folder.item(row))
            final = [type, folder, "model"]
        checked = [TYPE_NAMES[finding.type], finding.folder] if finding else [None, None]
        return [*found, review.decision if review else None, *checked, *final]

    return download_rows(dataset, f"{scan.name} {which}", rows, FOUND + SAID, cells, format)
