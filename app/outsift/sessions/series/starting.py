"""Starting a session, afresh or on the lessons, settings and team of an earlier one."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from outsift.base.errors import Refused
from outsift.batches import model_file
from outsift.core.lessons import carrying
from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import Lessons, MissingColumns, places_of
from outsift.core.step import Method
from outsift.core.table import ColumnType
from outsift.datasets import service as datasets
from outsift.datasets.columns import DatasetColumn, Spelling, describe
from outsift.datasets.models import COLUMNS, Dataset
from outsift.sessions import service, team
from outsift.sessions.forms import NewSession
from outsift.sessions.models import Session
from outsift.sessions.series import history
from outsift.sessions.series.learning import Learned, require_a_model
from outsift.sessions.series.models import EarlierBatch, Inheritance
from outsift.storage.db import Db, find, reading

_ROWS_DESCRIBED = 500
_FOR_HOD = {"method", "pruning", "h", "neighbours", "beta", "candidate_share", "detectors"}


@dataclass(frozen=True)
class Basis:
    """All that a session takes from an earlier one."""

    new: NewSession
    lessons: Lessons
    model: bytes
    batches: list[history.Batch]
    columns: dict[int, DatasetColumn]
    """By their places in the new dataset, the columns that the lessons need, as those know them."""


def basis_for(new: NewSession) -> Basis | None:
    """It reads thousands of rows, so call it before the transaction that creates the session."""
    if new.based_on is None:
        return None
    if new.method is Method.HOD:
        raise Refused("A session that is based on another uses the adaptive method.")
    with reading() as db:
        earlier, dataset = find(db, Session, new.based_on), datasets.ready(db, new.dataset_id)
        require_a_model(earlier)
        learned = Learned(db, earlier)
        lessons = learned.lessons()
        columns = _columns(db, dataset, lessons)
        group = None if lessons.group_column is None else dataset.names[list(columns)[-1]]
        if new.group_column not in (None, group):
            raise Refused("A session that is based on another keeps that one's group column, or its lack of one.")
        settled = _settings(db, earlier, dataset, new) | {"group_column": group}
        batches = history.batches(learned)
    return Basis(NewSession.model_validate(settled), lessons, model_file.write(lessons), batches, columns)


def create(db: Db, new: NewSession, basis: Basis | None) -> Session:
    if basis is None:
        return service.create(db, new)
    dataset = datasets.use(db, new.dataset_id)
    if _places(dataset, basis.lessons) != list(basis.columns):
        raise Refused(f"“{dataset.name}” was read anew just now. Try again.")
    own = dataset.columns
    for place, column in basis.columns.items():  # Other sessions read the rows by the spelling that they have.
        own[place] = replace(column, spelling=own[place].spelling) if dataset.in_use else column
    dataset.columns = own
    session = service.create(db, basis.new, state=carrying.start(basis.lessons))
    # The lessons say nothing of a further column, so rows are not compared by it.
    further = (place for place, column in enumerate(own) if place not in basis.columns and column.type.describes)
    for place in further:
        own[place] = replace(own[place], type=ColumnType.IGNORED)
    session.based_on, session.stored_columns = new.based_on, COLUMNS.dump_python(own, mode="json")
    db.add(Inheritance(session_id=session.id, model=basis.model))
    for batch in basis.batches:
        kept = batch.model_dump(include={"dataset_id", "name", "started_at", "rows", "outliers"})
        db.add(EarlierBatch(session_id=session.id, earlier_id=batch.session_id, sizes=batch.sizes, **kept))
    return session


def _team_of(db: Db, earlier: Session) -> list[int]:
    """A crowd's guests and a sample's simulated people came for that session alone."""
    users = (member.user for member in team.members(db, earlier.id) if member.takes_part)
    return [user.id for user in users if user.active and not user.guest and not user.simulated]


def _settings(db: Db, earlier: Session, dataset: Dataset, new: NewSession) -> dict[str, Any]:
    inherited = NewSession.model_fields.keys() - _FOR_HOD
    settings = {name: value for name, value in asdict(earlier.settings).items() if name in inherited}
    columns = earlier.stored_columns
    shown = places_of([columns[place]["name"] for place in earlier.shown_columns], dataset.names)
    settings |= {
        "meaning": earlier.meaning,
        "guidelines": earlier.guidelines,
        "shown_columns": [dataset.names[place] for place in shown if place is not None],
        "stop_at_agreement": earlier.stop_at_agreement,
        "annotators": _team_of(db, earlier),
    }
    given = new.model_dump(exclude_unset=True)
    if new.annotators or new.new_annotators or new.crowd or new.budget:
        settings["alone"] = False
    if (settings | given)["alone"]:
        settings |= {"annotators": [], "budget": None}
    return settings | given


def _places(dataset: Dataset, lessons: Lessons) -> list[int]:
    try:
        return lessons.places_in(dataset.names)
    except MissingColumns as error:
        raise Refused(str(error)) from None


def _columns(db: Db, dataset: Dataset, lessons: Lessons) -> dict[int, DatasetColumn]:
    places, own = _places(dataset, lessons), dataset.columns
    rows = datasets.rows_at(db, dataset.id, range(0, dataset.rows, dataset.rows // _ROWS_DESCRIBED + 1)).values()
    columns = {place: own[place] for place in places}
    for known, place in zip(lessons.columns, places, strict=False):
        column, cells = own[place], [row[place] for row in rows]
        if column.type is ColumnType.LABEL:
            raise Refused(f"“{column.name}” is marked as known labels, but the earlier session compared rows by it.")
        if column.type != known.type:
            column = describe(column.name, known.type, cells, column.spelling)
        columns[place] = describe(column.name, known.type, cells, _spelling(known)) if column.profile.doubt else column
    return columns


def _spelling(column: KnownColumn) -> Spelling:
    if column.type is ColumnType.DATE:
        return Spelling.DAY_FIRST if column.day_first else Spelling.MONTH_FIRST
    return Spelling.DECIMAL_COMMA if column.decimal_mark == "," else Spelling.DECIMAL_POINT
