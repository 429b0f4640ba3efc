"""Reading a finished scan: its ranked lists, one document, and its folders."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from outsift.base.errors import NotFound
from outsift.core.scan.result import NONE, DocumentType
from outsift.datasets.rows import ready, rows_at, search
from outsift.scans import reviewing, verifying
from outsift.scans.forms import ListName, Selection
from outsift.scans.models import Document, Scan, Searchable
from outsift.scans.overview import Overview
from outsift.scans.schemas import (
    TYPE_NAMES,
    DecisionOut,
    DocumentOut,
    Entry,
    EntryList,
    FolderOut,
    FolderScore,
    Neighbour,
    Placement,
)
from outsift.storage.db import Db

_OPENING = 320


def ranked(overview: Overview, selection: Selection) -> NDArray[np.integer]:
    """The rows of a list, in order, before any search."""
    rows: NDArray[np.integer]
    match selection.list:
        case ListName.MISFILED | ListName.OUT_OF_PLACE:
            rows = overview.m_ranking if selection.list is ListName.MISFILED else overview.o_ranking
            rows = rows if selection.more else rows[overview.type[rows] != DocumentType.NONE]
        case ListName.UNFILED:
            rows = overview.unfiled()
        case ListName.EMPTY:
            rows = overview.rows_of(DocumentType.EMPTY)
    if selection.folder is not None:
        rows = rows[overview.folder[rows] == selection.folder]
    if selection.suggested is not None:
        rows = rows[overview.suggested[rows] == selection.suggested]
    if selection.topic is not None:
        if selection.topic >= len(overview.topics):
            raise NotFound(f"This scan has no topic {selection.topic}.")
        rows = rows[np.isin(rows, overview.topics[selection.topic].documents)]
    return rows


def listed(db: Db, scan: Scan, overview: Overview, selection: Selection, offset: int, limit: int) -> EntryList:
    rows, end, complete = ranked(overview, selection), offset + limit, True
    if selection.search and np.isin(rows, overview.flagged()).all():
        matches = Searchable.text.contains(selection.search.casefold(), autoescape=True)
        found = db.connection().scalars(select(Searchable.row).filter_by(scan_id=scan.id).where(matches)).all()
        rows = rows[np.isin(rows, found)]
    elif selection.search:
        rows = np.array(search(db, scan.dataset_id, selection.search, rows, end + 1), int)
        complete = len(rows) <= end
    shown = entries(db, scan, overview, rows[offset:end].tolist())
    return EntryList(documents=shown, total=len(rows) if complete else None)


def entries(db: Db, scan: Scan, overview: Overview, rows: Sequence[int], *, whole: int | None = None) -> list[Entry]:
    """These documents, each with the opening of its text; the row `whole` gets all of it."""
    dataset = ready(db, scan.dataset_id)
    cells, text = rows_at(db, dataset.id, rows), dataset.names.index(scan.text_column)
    stored = db.scalars(select(Document).filter_by(scan_id=scan.id).where(Document.row.in_(rows)))
    documents = {document.row: document for document in stored}
    decisions = {
        row: DecisionOut(decision=review.decision, type=TYPE_NAMES[review.type], folder=review.folder)
        for row, review in reviewing.reviews(db, scan, rows).items()
    }
    verified = {
        row: Placement(type=TYPE_NAMES[finding.type], folder=finding.folder)
        for row, finding in verifying.verified(db, scan, overview, rows).items()
    }
    return [
        Entry(
            row=row,
            path=cells[row][dataset.names.index("path")] if dataset.format == "documents" else None,
            text=cells[row][text] if row == whole else opening(cells[row][text]),
            folder=overview.name_of(overview.folder[row]),
            type=TYPE_NAMES[overview.type[row]],
            suggested_folder=overview.name_of(overview.suggested[row]),
            confidence=documents[row].confidence,
            m_score=documents[row].m_score,
            o_score=documents[row].o_score,
            phrases=documents[row].phrases,
            decision=decisions.get(row),
            verified=verified.get(row),
        )
        for row in rows
    ]


def document(db: Db, scan: Scan, overview: Overview, row: int) -> DocumentOut:
    overview.check_row(row)
    stored = db.get_one(Document, (scan.id, row))
    entry, *nearest = entries(db, scan, overview, [row, *(other for other, _ in stored.nearest)], whole=row)
    return DocumentOut(
        **dict(entry),
        nearest=[
            Neighbour(similarity=similarity, document=other)
            for (_, similarity), other in zip(stored.nearest, nearest, strict=True)
        ],
        folder_scores=[
            FolderScore(folder=overview.folder_names[folder], score=score) for folder, score in stored.folder_scores
        ],
    )


def folders(overview: Overview) -> list[FolderOut]:
    def counts(of: NDArray[np.int32]) -> list[int]:
        return np.bincount(of[of != NONE], minlength=len(overview.folder_names)).tolist()

    misfiled = overview.rows_of(DocumentType.M)
    columns = {
        "name": overview.folder_names,
        "documents": counts(overview.folder),
        "type_m": counts(overview.folder[misfiled]),
        "type_o": counts(overview.folder[overview.rows_of(DocumentType.O)]),
        "suggested": counts(overview.suggested[misfiled]),
        "phrases": overview.folder_phrases,
    }
    return [
        FolderOut.model_validate(dict(zip(columns, cells, strict=True), id=id))
        for id, cells in enumerate(zip(*columns.values(), strict=True))
    ]


def opening(text: str) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.lstrip()[: 4 * _OPENING].split())
    return line if len(line) <= _OPENING else line[:_OPENING].rstrip() + "…"
