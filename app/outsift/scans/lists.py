"""Which rows a list has, and in what order."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from outsift.core.scan.result import DocumentType
from outsift.core.search.verification import Finding
from outsift.datasets.rows import search
from outsift.scans.forms import ListName, Selection
from outsift.scans.models import Scan, Searchable
from outsift.scans.schemas import TYPE_NAMES
from outsift.scans.standing import Standing
from outsift.storage.db import Db

PAGE_SIZE = 25
TYPES = {ListName.MISFILED: DocumentType.M, ListName.OUT_OF_PLACE: DocumentType.O}

Rows = NDArray[np.intp]


def ranked(now: Standing, selection: Selection) -> Rows:
    """The rows of a list, in order, before any search."""
    type = TYPES.get(selection.list)
    if type is None:
        rows = now.unfiled() if selection.list is ListName.UNFILED else now.empty()
    else:
        rows = now.m_ranking if type is DocumentType.M else now.o_ranking
    if selection.after is not None:
        rows = rows[np.flatnonzero(rows == selection.after).max(initial=-1) + 1 :]
    if type is not None:
        rows = rows if selection.more else rows[now.listed(type)[rows]]
        if selection.flagged is not None:
            rows = rows[now.type[rows] == (type if selection.flagged else DocumentType.NONE)]
        rows = rows[now.stands(type)[rows]] if selection.standing else rows
    if selection.folder is not None:
        rows = rows[now.overview.folder[rows] == selection.folder]
    if selection.suggested is not None:
        rows = rows[now.destination[rows] == selection.suggested]
    if selection.topic is not None:
        rows = rows[np.isin(rows, now.overview.topic(selection.topic).documents)]
    if selection.decision is not None:
        rows = _with(rows, selection.decision, ((row, word.decision) for row, word in now.decisions.items()))
    if selection.verdict is not None:
        rows = _with(rows, selection.verdict, ((row, verdict_name(word)) for row, word in now.verdicts.items()))
    return rows


def verdict_name(finding: Finding) -> str:
    return "overruled" if finding.by_admin else TYPE_NAMES[finding.type]


def matching(db: Db, scan: Scan, now: Standing, rows: Rows, text: str, limit: int) -> Rows:
    """The first of the rows that have every word of the text, wherever it stands and however the lines wrap."""
    *first, last = words = sorted(set(text.casefold().split()), key=len, reverse=True)
    matches = (Searchable.text.contains(word, autoescape=True) for word in words)
    found = db.connection().scalars(select(Searchable.row).filter_by(scan_id=scan.id).where(*matches)).all()
    others = rows[~np.isin(rows, now.overview.flagged())].tolist()
    for word in first:
        others = search(db, scan.dataset_id, word, others, len(others))
    return rows[np.isin(rows, [*found, *search(db, scan.dataset_id, last, others, limit)])][:limit]


def _with(rows: Rows, wanted: str, words: Iterable[tuple[int, str]]) -> Rows:
    chosen = [row for row, word in words if wanted in (word, "none")]
    return rows[np.isin(rows, chosen, invert=wanted == "none")]
