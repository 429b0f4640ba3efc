"""A column of known labels seeds a session, as if the admin had overruled each labelled row."""

from collections.abc import Collection, Sequence
from itertools import batched

from sqlalchemy import insert, select

from outsift.base.errors import Refused
from outsift.core.table import ColumnType
from outsift.datasets.columns import DatasetColumn
from outsift.datasets.rows import load_columns, ready
from outsift.sessions.models import Decision, Session, Subject
from outsift.storage.db import now, reading, writing

_ROWS_A_TRANSACTION = 5000


def check(session: Session) -> None:
    """Before a session begins: its labels must be clear, and reach neither annotators nor the comparison of rows."""
    for index, column in _label_columns(session).items():
        if index in session.shown_columns or index == session.group_column:
            raise Refused(f"“{column.name}” holds known labels, so it can be neither shown to annotators nor a group.")
        if column.profile.doubt:
            raise Refused(f"{column.profile.doubt} Choose its spelling on the dataset's page.")


def seed(session_id: int) -> None:
    """Before the first step. A run that follows a killed one stores the rest, and leaves the admin's own word alone."""
    with reading() as db:
        session = db.scalar(select(Session).filter_by(id=session_id, version=0))
        if session is None or not (columns := _label_columns(session)):
            return
        dataset = ready(db, session.dataset_id)
    belongs = _labels(list(columns.values()), load_columns(dataset, list(columns)))
    shared = {"session_id": session_id, "subject": Subject.ROW}
    for rows in batched(sorted(belongs), _ROWS_A_TRANSACTION):
        with writing() as db:
            if not db.scalar(select(Session.id).filter_by(id=session_id, version=0).with_for_update(key_share=True)):
                return
            among = Decision.key.between(rows[0], rows[-1])
            decided = set(db.scalars(select(Decision.key).filter_by(**shared).where(among)))
            if new := [{"key": row, "belongs": belongs[row]} for row in rows if row not in decided]:
                db.connection().execute(insert(Decision).values(**shared, evidence=0, at=now()), new)


def _label_columns(session: Session) -> dict[int, DatasetColumn]:
    return {index: column for index, column in enumerate(session.columns) if column.type is ColumnType.LABEL}


def _labels(columns: Collection[DatasetColumn], cells: Sequence[Sequence[str]]) -> dict[int, bool]:
    belongs: dict[int, bool] = {}
    for column, its_cells in zip(columns, cells, strict=True):
        for row, label in column.labels(its_cells).items():
            if belongs.setdefault(row, label) != label:
                raise Refused(f"“{column.name}” contradicts another column of labels in row {row + 1:,}.")
    return belongs
