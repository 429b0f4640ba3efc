"""Reading a finished scan's documents, in a list or one by one."""

from collections.abc import Sequence

from sqlalchemy import select

from outsift.core.scan.result import NONE
from outsift.core.search.verification import Finding
from outsift.datasets.rows import ready, rows_at
from outsift.scans import lists
from outsift.scans.forms import Selection
from outsift.scans.models import Document, Scan
from outsift.scans.said import Decided
from outsift.scans.schemas import (
    TYPE_NAMES,
    DecisionOut,
    DocumentOut,
    Entry,
    EntryList,
    Example,
    FolderScore,
    Neighbour,
    Verified,
)
from outsift.scans.standing import Standing
from outsift.storage.db import Db

_OPENING = 320


def listed(db: Db, scan: Scan, now: Standing, selection: Selection, offset: int, limit: int) -> EntryList:
    rows, end, complete = lists.ranked(now, selection), offset + limit, True
    if selection.search:
        rows = lists.matching(db, scan, now, rows, selection.search, end + 1 if selection.more else len(rows))
        complete = not selection.more or len(rows) <= end
    shown = entries(db, scan, now, rows[offset:end].tolist())
    return EntryList(documents=shown, total=len(rows) if complete else None)


def entries(db: Db, scan: Scan, now: Standing, rows: Sequence[int], *, whole: int | None = None) -> list[Entry]:
    """These documents, each with the opening of its text; the row `whole` gets all of it."""
    dataset, found = ready(db, scan.dataset_id), now.overview
    cells = rows_at(db, dataset.id, [*rows, *found.examples[list(rows)].ravel()])
    text = dataset.names.index(scan.text_column)
    query = select(Document.row, Document.phrases).filter_by(scan_id=scan.id).where(Document.row.in_(rows))
    phrases = dict(db.execute(query).all())

    def entry(row: int) -> Entry:
        decided, verdict = now.decisions.get(row), now.verdicts.get(row)
        return Entry(
            row=row,
            path=cells[row][dataset.names.index("path")] if dataset.format == "documents" else None,
            text=cells[row][text] if row == whole else opening(cells[row][text]),
            folder=now.name_of(found.folder[row]),
            type=TYPE_NAMES[now.type[row]],
            suggested_folder=now.name_of(found.suggested[row]),
            confidence=now.confidence[row],
            m_score=now.belief.m[row],
            o_score=now.belief.o[row],
            phrases=phrases[row],
            examples=[
                Example(row=other, folder=found.folder_names[found.folder[other]], text=opening(cells[other][text]))
                for other in found.examples[row].tolist()
                if other != NONE
            ],
            decision=DecisionOut.model_validate(_named(decided)) if decided else None,
            verified=Verified.model_validate(_named(verdict)) if verdict else None,
        )

    return list(map(entry, rows))


def _named(word: Decided | Finding) -> dict[str, object]:
    return word._asdict() | {"type": TYPE_NAMES[word.type]}


def document(db: Db, scan: Scan, now: Standing, row: int) -> DocumentOut:
    found = now.overview
    found.check_row(row)
    near, top = found.nearest[row] != NONE, found.top_folders[row] != NONE
    entry, *nearest = entries(db, scan, now, [row, *found.nearest[row, near].tolist()], whole=row)
    return DocumentOut(
        **dict(entry),
        nearest=[
            Neighbour(similarity=round(similarity, 4), document=other)
            for similarity, other in zip(found.nearest_similarity[row, near].tolist(), nearest, strict=True)
        ],
        folder_scores=[
            FolderScore(folder=found.folder_names[folder], score=round(score, 4))
            for folder, score in zip(
                found.top_folders[row, top], found.top_folder_scores[row, top].tolist(), strict=True
            )
        ],
    )


def opening(text: str) -> str:
    """The start of a text, on one line."""
    line = " ".join(text.lstrip()[: 4 * _OPENING].split())
    return line if len(line) <= _OPENING else line[:_OPENING].rstrip() + "…"
