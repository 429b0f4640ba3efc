"""What a session has learned, on top of what it inherited."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from outsift.base.errors import Conflict
from outsift.batches import model_file
from outsift.core.lessons import carrying
from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import MOST_JUDGED, PEOPLE, Lessons, Rows, TaughtKind, sample
from outsift.core.names import name_key
from outsift.core.step import NO_KIND, Ending, Kind, Outcome, Verdict
from outsift.core.table import ColumnType
from outsift.datasets import service as datasets
from outsift.datasets.columns import DatasetColumn
from outsift.sessions import kind_names, kinds, origin, snapshots
from outsift.sessions.models import Session, Subject
from outsift.sessions.series.models import Inheritance
from outsift.storage.db import Db


def require_a_model(session: Session) -> None:
    if not session.finished or session.computing or session.error:
        raise Conflict(f"“{session.name}” has not finished, or is taking in a correction. Try again once it is done.")
    if session.ending in (Ending.NO_MATCHES, Ending.NOTHING_TO_COMPARE):
        raise Conflict(f"“{session.name}” stopped without checking its rows, so it has learned nothing to pass on.")


def inherited(db: Db, session: Session) -> Lessons | None:
    model = db.scalar(select(Inheritance.model).filter_by(session_id=session.id))
    return None if model is None else model_file.read(model)


def name_kinds(db: Db, session: Session, outcome: Outcome) -> None:
    """After a session's first step, the kinds that it inherited get their names."""
    if session.version == 1 and (earlier := inherited(db, session)):
        for id, card in enumerate(carrying.cards_of(outcome.state)):
            kind_names.rename(db, session, id, earlier.kinds[card.kind].name)


@dataclass
class Learned:
    db: Db
    session: Session

    def __post_init__(self) -> None:
        db, session = self.db, self.session
        self.earlier, self.verdicts = inherited(db, session), origin.verdicts(db, session)
        self.kinds = list(self.earlier.kinds) if self.earlier else []
        """The series' kinds, as they now stand."""
        listed = [Kind(k.id, tuple(k.examples), k.size, k.belongs) for k in kinds.listed(db, session.id)]
        names, decided = kind_names.names(db, session.id), kinds.decisions(db, session.id, Subject.KIND)
        state = snapshots.state(db, session)
        self._lineage = carrying.lineage(self.kinds, state, listed, self.verdicts.kind, decided)
        for kind in sorted(listed, key=lambda kind: self._lineage.places[kind.id]):
            place = self._lineage.places[kind.id]
            spoken = kind.id in decided or any(before.decided for before in self.kinds[place : place + 1])
            self.kinds[place : place + 1] = [TaughtKind(names[kind.id], kind.belongs, spoken)]

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Each row's kind in the series, or NO_KIND."""
        place = np.full(max(int(self.verdicts.kind.max()), *self._lineage.places, 0) + 2, NO_KIND)
        place[list(self._lineage.places)] = list(self._lineage.places.values())
        return place[self.verdicts.kind]

    def sizes(self) -> list[int]:
        return np.bincount(self.places + 1, minlength=len(self.kinds) + 1)[1:].tolist()

    def regrouped(self, sizes: list[int]) -> list[int]:
        """An earlier batch's sizes, by the kinds as they now stand."""
        places = [self._lineage.merged.get(place, place) for place in range(len(sizes))]
        return np.bincount(np.array(places, np.intp), sizes, len(self.kinds)).astype(int).tolist()

    def lessons(self) -> Lessons:
        session, verdicts = self.session, self.verdicts
        outlier, judged = verdicts.verdict == Verdict.OUTLIER, np.isin(verdicts.decided_by, PEOPLE)
        # A row that goes against its kind, as an overruled one does, teaches nothing of that kind.
        kind = np.where(
            np.array([*(kind.belongs for kind in self.kinds), False])[self.places] != outlier, self.places, NO_KIND
        )
        weight = sample((verdicts.verdict != Verdict.UNDECIDED).astype(float), outlier, kind, judged)
        remembered = np.flatnonzero(judged)[np.argsort(~outlier[judged], kind="stable")[:MOST_JUDGED]]
        chosen = np.union1d(np.flatnonzero(weight), remembered)
        cells = list(zip(*datasets.rows_at(self.db, session.dataset_id, chosen.tolist()).values(), strict=True))
        own, group = session.columns, session.group_column
        if self.earlier:
            places = self.earlier.places_in([column.name for column in own])[: len(self.earlier.columns)]
            known = self.earlier.columns
        else:
            places = [at for at, column in enumerate(own) if _is_taught(column) and at != group]
            known = [_spelt(KnownColumn(own[at].name, own[at].type), own[at]) for at in places]
        columns = [
            (_spelt(column, own[at]) if own[at].spelling else column.spelt_as(cells[at]) or column).with_unit_of(
                cells[at]
            )
            for column, at in zip(known, places, strict=True)
        ]
        rows = Rows(
            [column.read(cells[at]) for column, at in zip(columns, places, strict=True)],
            [""] * len(chosen) if group is None else list(map(name_key, cells[group])),
            *(part[chosen].tolist() for part in (outlier, kind, verdicts.decided_by, weight)),
        )
        lessons = Lessons(columns, None if group is None else own[group].name, self.kinds, rows)
        return lessons.after(self._brought_up_to_date(self.earlier) if self.earlier else rows.take([]))

    def _brought_up_to_date(self, earlier: Lessons) -> Rows:
        """Earlier rows follow their kinds through merges and flips."""
        kind = [self._lineage.merged.get(place, place) for place in earlier.rows.kind]
        was = zip(kind, earlier.rows.outlier, strict=True)
        outlier = [before if place == NO_KIND else not self.kinds[place].belongs for place, before in was]
        return replace(earlier.rows, kind=kind, outlier=outlier)


def _is_taught(column: DatasetColumn) -> bool:
    return column.type.describes or column.type is ColumnType.SCORE


def _spelt(known: KnownColumn, column: DatasetColumn) -> KnownColumn:
    profile = column.profile
    return replace(known, decimal_mark=profile.decimal_mark or ".", day_first=profile.day_first is not False)
