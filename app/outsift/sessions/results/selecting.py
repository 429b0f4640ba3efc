"""The rows that a search and its filters leave, in order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Conflict, NotFound, Refused
from outsift.core.step import NO_KIND, Decider, Verdict
from outsift.sessions.models import Session
from outsift.sessions.results.forms import Condition, Selection, View
from outsift.sessions.results.models import Map
from outsift.sessions.results.service import standing
from outsift.sessions.workbench import index, marks, vectors
from outsift.sessions.workbench.index import Mask, Rows
from outsift.storage.db import Db, get

SUSPECTS = 100
NEIGHBOURS = 50
VALUES_LISTED = 12


@dataclass(frozen=True)
class ValueCount:
    value: str
    rows: int


@dataclass(frozen=True)
class Facet:
    """One column's values among some rows."""

    commonest: list[ValueCount]
    distinct: int
    least: str | None
    greatest: str | None
    """Of numbers and dates."""


class Selected:
    def __init__(self, db: Db, session: Session, selection: Selection) -> None:
        self._db, self._session, self._selection = db, session, selection
        self._index, self.verdicts, self.marks = index.of(session), standing(db, session), marks.of(db, session)

    @cached_property
    def rows(self) -> Rows:
        """In the order that suits the view."""
        return self.in_view(self._selection.view)

    def in_view(self, view: View) -> Rows:
        passing, verdicts = self._passing, self.verdicts
        flagged, marked = verdicts.verdict == Verdict.OUTLIER.value, self.marks.verdict != Verdict.UNDECIDED.value
        if view is View.TO_MARK:
            rows = np.array(marks.awaiting(self._db, self._session), np.intp)
            return rows[passing[rows]]
        if view is View.SUSPECTS:
            return _least(np.flatnonzero(passing & ~flagged & ~marked), -verdicts.score, SUSPECTS)
        rows = np.flatnonzero(passing & {View.ALL: True, View.OUTLIERS: flagged, View.MARKED: marked}[view])
        if self._selection.like is not None:
            return _by(rows, self._distances[rows])
        return _by(rows, -self.marks.evidence[rows]) if view is View.MARKED else rows

    def sorted(self, sort: str | None) -> Rows:
        """Blanks come last, whichever the direction."""
        rows = self.rows
        if sort is None:
            return rows
        if sort == "kind":
            return self._by_kind(rows)
        if sort == "random":
            return np.random.default_rng().permutation(rows)
        keys: NDArray[np.number]
        match sort.removeprefix("-"):
            case "row":
                keys = rows
            case "score":
                keys = self.verdicts.score[rows]
            case number:
                column = self._index.column(self._db, int(number))
                keys = column.ranks[column.codes[rows]]
        return _by(rows, -keys if sort.startswith("-") else keys)

    def facet(self, number: int) -> Facet:
        column = self._index.column(self._db, number)
        counts = np.bincount(column.codes[self.rows], minlength=len(column.spellings))
        present = np.flatnonzero(counts)
        commonest = _least(present, -counts, VALUES_LISTED).tolist()
        known = present[np.isfinite(column.numbers[present])] if column.field.is_quantity else present[:0]
        least, greatest = (
            column.spellings[known[end(column.numbers[known])]] if len(known) else None
            for end in (np.argmin, np.argmax)
        )
        listed = [ValueCount(column.spellings[code], counts.item(code)) for code in commonest]
        return Facet(listed, len(present), least, greatest)

    @cached_property
    def groups(self) -> index.Values | None:
        column = self._session.group_column
        return None if column is None else self._index.column(self._db, column)

    def _by_kind(self, rows: Rows) -> Rows:
        """By group; then the kind with the most of these rows first, and no kind last; then the most suspect first."""
        kinds = self.verdicts.kind[rows]
        sizes = np.bincount(kinds - NO_KIND, minlength=1)
        sizes[0] = 0
        keys: list[NDArray[np.number]] = [-self.verdicts.score[rows], kinds, -sizes[kinds - NO_KIND]]
        return rows[np.lexsort([*keys, self.groups.ranks[self.groups.codes[rows]]] if self.groups else keys)]

    @cached_property
    def _distances(self) -> NDArray[np.float32]:
        row, rows = self._selection.like or 0, len(self.verdicts.verdict)
        if row >= rows:
            raise NotFound(f"The dataset has no row {row}.")
        return vectors.distances(self._db, self._session, rows, row)

    @cached_property
    def _passing(self) -> Mask:
        """By all but the view."""
        wanted, verdicts = self._selection, self.verdicts
        passing = np.ones(len(verdicts.verdict), bool)
        if wanted.search:
            passing &= self._index.search(self._db, wanted.search)
        if wanted.verdict:
            passing &= verdicts.verdict == Verdict[wanted.verdict.upper()].value
        if wanted.decided_by:
            passing &= verdicts.decided_by == Decider[wanted.decided_by.upper()].value
        if wanted.kind is not None:
            passing &= verdicts.kind == wanted.kind
        if wanted.group is not None:
            if self.groups is None:
                raise Refused("This session has no group column.")
            passing &= self.groups.codes == self.groups.code_of(wanted.group)
        if wanted.min_score is not None:
            passing &= verdicts.score >= wanted.min_score
        if wanted.max_score is not None:
            passing &= verdicts.score <= wanted.max_score
        for condition in wanted.conditions:
            passing &= self._meeting(condition)
        if wanted.lasso:
            corners = np.array([corner.split(".") for corner in wanted.lasso.split("_")], np.float64)
            passing &= inside(self._points(), corners)
        if wanted.like is not None:
            distances, passing[wanted.like] = self._distances, False
            nearest = _least(np.flatnonzero(passing), distances, NEIGHBOURS)
            passing[:] = False
            passing[nearest] = True
        return passing

    def _meeting(self, condition: Condition) -> Mask:
        column = self._index.column(self._db, condition.column)
        if condition.test in ("is", "not"):
            return column.equal(condition.value) == (condition.test == "is")
        if condition.test == "has":
            return column.containing(condition.value)
        return column.beyond(condition.value, 1 if condition.test == "min" else -1)

    def _points(self) -> NDArray[np.uint16]:
        if (drawn := get(self._db, Map, self._session.id)) is None or drawn.points is None:
            raise Conflict("The map has not been drawn yet.")
        return np.frombuffer(drawn.points, "<u2").reshape(-1, 2)


def inside(points: NDArray[np.uint16], corners: NDArray[np.float64]) -> Mask:
    """By the even-odd rule. With the points in order of height, each edge meets only those that are level with it."""
    order = np.argsort(points[:, 1], kind="stable")
    xs, ys = points[order].T.astype(np.float64)
    odd = np.zeros(len(points), bool)
    for (x, y), (next_x, next_y) in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        if y != next_y:
            level = slice(*np.searchsorted(ys, sorted([y, next_y])))
            odd[level] ^= xs[level] < x + (ys[level] - y) * ((next_x - x) / (next_y - y))
    found = np.empty_like(odd)
    found[order] = odd
    return found


def _by(rows: Rows, keys: NDArray[np.number]) -> Rows:
    return rows[np.argsort(keys, kind="stable")]


def _least(rows: Rows, keys: NDArray[np.number], count: int) -> Rows:
    """Those of the rows with the least keys, in order. `keys` has an entry for every row of the table."""
    if len(rows) > count:
        rows = rows[keys[rows] <= np.partition(keys[rows], count - 1)[count - 1]]
    return _by(rows, keys[rows])[:count]
