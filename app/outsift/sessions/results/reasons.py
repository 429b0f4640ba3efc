"""Why a row stands out, as an admin can check by eye: its nearest context inliers and the columns that differ.

Cells are compared as the question page shows them: numbers by their place in the column, text by shared words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.words import name_key, words
from outsift.core.step import Verdict, Verdicts
from outsift.core.table import ColumnType
from outsift.datasets import service as datasets
from outsift.datasets.columns import DatasetColumn
from outsift.sessions import kinds
from outsift.sessions.models import Session, SessionKind
from outsift.storage.db import Db

NEAREST = 3
DIFFERING = 3
MOST_CONTEXT_INLIERS = 120
CHARACTERS_COMPARED = 600
WEIGHT_OF_WORDS = 4.0
"""Two texts of one kind share few words, so a difference there tells more than the same difference in a number."""


@dataclass(frozen=True)
class Reason:
    nearest: list[int]
    """Context inliers, the nearest first."""
    differing: list[int]
    """The columns in which the row is farthest from the nearest one."""


def reasons(db: Db, session: Session, verdicts: Verdicts, cells: dict[int, list[str]]) -> dict[int, Reason]:
    rows = list(cells)
    groups = {row: _group_of(session, cells[row]) for row in rows}
    context = _context_inliers(db, session, verdicts, set(groups.values()))
    if not rows or not context:
        return {row: Reason([], []) for row in rows}
    cells = cells | datasets.rows_at(db, session.dataset_id, context)
    columns, compared = session.columns, session.columns_compared
    distances = np.stack(
        [_distances(columns[i], [cells[row][i] for row in rows], [cells[row][i] for row in context]) for i in compared]
    )
    weights = [WEIGHT_OF_WORDS if columns[i].type in (ColumnType.TEXT, ColumnType.TOKENS) else 1 for i in compared]
    overall, inliers, found = np.tensordot(weights, distances, 1), list(context), {}
    for place, row in enumerate(rows):
        eligible = [
            i
            for i in np.argsort(overall[place], kind="stable")
            if inliers[i] != row and context[inliers[i]] == groups[row]
        ]
        gaps = distances[:, place, eligible[0]] if eligible else np.zeros(0)
        differing = [compared[i] for i in np.argsort(-gaps, kind="stable")[:DIFFERING] if gaps[i] > 0]
        found[row] = Reason([inliers[i] for i in eligible[:NEAREST]], differing)
    return found


def _group_of(session: Session, cells: Sequence[str]) -> str | None:
    return None if session.group_column is None else name_key(cells[session.group_column])


def _context_inliers(db: Db, session: Session, verdicts: Verdicts, groups: set[str | None]) -> Mapping[int, str | None]:
    """Examples of the kinds that belong, with their groups: each kind's first, then more while there is room."""
    belonging = (
        kinds.of_session(session.id).filter_by(belongs=True).with_only_columns(SessionKind.examples, SessionKind.groups)
    )
    ranked = [
        (rank, row, group)
        for examples, named in db.execute(belonging)
        if (group := name_key(named[0]) if named else None) in groups
        for rank, row in enumerate(examples)
        if verdicts.verdict[row] != Verdict.OUTLIER
    ]
    return {row: group for _, row, group in sorted(ranked, key=lambda entry: entry[0])[:MOST_CONTEXT_INLIERS]}


def _distances(column: DatasetColumn, left: Sequence[str], right: Sequence[str]) -> NDArray[np.float64]:
    """From 0 to 1, for each of the left cells against each of the right."""
    if column.type in (ColumnType.NUMBER, ColumnType.DATE):
        a, b = column.places(left)[:, None], column.places(right)
        return np.where(np.isnan(a) | np.isnan(b), np.isnan(a) != np.isnan(b), np.abs(a - b))
    sets, others = ([set(words(cell[:CHARACTERS_COMPARED])) for cell in cells] for cells in (left, right))
    return np.array(
        [
            [1 - 2 * len(one & other) / (len(one) + len(other)) if one or other else 0.0 for other in others]
            for one in sets
        ]
    )
