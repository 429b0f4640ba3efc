"""Starting, steering and deleting sessions."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from outsift.base.errors import Conflict, Refused
from outsift.core.step import Method, State, Verdicts
from outsift.core.table import ColumnType
from outsift.datasets import service as datasets
from outsift.datasets.models import Dataset
from outsift.sessions import labels, snapshots, team
from outsift.sessions.forms import NewSession, SessionChange
from outsift.sessions.models import Session, Snapshot
from outsift.sessions.stepping import note_evidence, request_step
from outsift.storage.db import Db, find

FEWEST_ROWS = 3


def all_sessions(db: Db) -> Sequence[Session]:
    return db.scalars(select(Session).order_by(Session.id.desc())).all()


def create(
    db: Db, new: NewSession, *, state: State | None = None, text_column: str | None = None, sample: bool = False
) -> Session:
    """Start a session, from the beginning or from a prepared state. With `text_column`, rows are that text alone."""
    dataset = datasets.use(db, new.dataset_id)
    group = None if new.group_column is None else _column_at(dataset, new.group_column)
    chosen = {_column_at(dataset, name) for name in new.shown_columns}
    describing = [index for index, type in enumerate(dataset.types) if type.readable]
    columns = dataset.stored_columns
    if text_column is not None:
        text = _column_at(dataset, text_column)
        columns = [
            column
            if column["type"] == ColumnType.VECTOR
            else column | {"type": ColumnType.TEXT if index == text else ColumnType.IGNORED}
            for index, column in enumerate(columns)
        ]
    if dataset.rows < FEWEST_ROWS:
        raise Refused(f"A session needs at least {FEWEST_ROWS} rows to compare; this dataset has {dataset.rows}.")
    if new.method is Method.HOD and (new.budget or new.recall or new.check_every_outlier):
        raise Refused("A budget, a recall and “check every outlier” are for the adaptive method only.")
    session = Session(
        dataset_id=dataset.id,
        name=new.name or dataset.name,
        meaning=new.meaning,
        guidelines=new.guidelines,
        stored_columns=columns,
        shown_columns=sorted(chosen) or describing,
        group_column=group,
        stop_at_agreement=new.stop_at_agreement,
        sample=sample,
        settings=new.method_settings(),
    )
    if not session.columns_compared:
        raise Refused(
            "No column is left to compare rows by. On the dataset's page, give one a type other than id or ignored."
        )
    labels.check(session)
    db.add(session)
    db.flush()
    team.add(db, session.id, new)
    team.check_size(db, session)
    db.add(Snapshot(session_id=session.id, **snapshots.columns_of(state or State(), Verdicts.undecided(dataset.rows))))
    request_step(db, session)
    return session


def _column_at(dataset: Dataset, name: str) -> int:
    if name not in dataset.names:
        raise Refused(f"There is no column “{name}”.")
    return dataset.names.index(name)


def change(db: Db, session_id: int, changes: SessionChange) -> None:
    session = find(db, Session, session_id, lock=True)
    for name, value in changes.model_dump(exclude_none=True, exclude={"budget"}).items():
        setattr(session, name, value)
    if "budget" in changes.model_fields_set and changes.budget != session.settings.budget:
        _change_budget(db, session, changes.budget)


def _change_budget(db: Db, session: Session, budget: int | None) -> None:
    if session.settings.method is not Method.ADAPTIVE:
        raise Refused("A budget is for the adaptive method only.")
    if session.finished or session.stopped:
        raise Conflict("This session has finished. To give it more questions, keep looking.")
    if budget is not None and budget < session.questions:
        raise Refused(
            f"The budget must be at least {session.questions:,}, as so many questions have been asked. "
            "To stop sooner, finish the session as it stands."
        )
    session.settings = replace(session.settings, budget=budget)
    note_evidence(db, session, step_now=True)


def retry(db: Db, session_id: int) -> None:
    session = find(db, Session, session_id, lock=True)
    if not session.error:
        raise Conflict("This session has not failed.")
    session.error = None
    request_step(db, session)


def delete(db: Db, session_id: int) -> None:
    db.delete(find(db, Session, session_id, lock=True))
