"""Store the bound on missed outliers and why a session ended, and carry `adaptive` sessions over to the one model.

Answers, decisions, kinds and verdicts stay as they are. Only the method's state is written anew, and the columns that
a verification compares.
"""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

revision = "0002"
down_revision = "0001"

STATE_FORMAT = 2
OUTLIER, BY_ANNOTATORS, NONE = 2, 1, -1
TYPE_M, TYPE_O = 1, 2
SUGGESTED_SHARE = 0.8
"""Of the chance that a document is not in its right folder, the share that goes to the suggested one."""

Values = dict[str, Any]
Arrays = dict[str, NDArray[Any]]


def upgrade() -> None:
    op.add_column("sessions", sa.Column("stored_missed", sa.JSON(), nullable=True))
    op.add_column("sessions", sa.Column("ending", sa.Text(), nullable=True))
    op.add_column("transitions", sa.Column("missed_estimate", sa.Integer(), nullable=True))
    op.add_column("transitions", sa.Column("missed_at_most", sa.Integer(), nullable=True))

    stored = Stored(op.get_bind())
    for session in stored.rows("sessions"):
        [snapshot] = stored.rows("snapshots", session_id=session.id)
        values, changes = snapshot.state_values["values"], {}
        if session.stored_settings["method"] == "adaptive":
            values, arrays = _state(stored, session, snapshot)
            changes["state_arrays"] = _pack(arrays)
            if "folders" in values:
                _compare_by_text_alone(stored, session)
        update = stored.table("snapshots").update().filter_by(session_id=session.id)
        stored.connection.execute(update.values(state_values={"format": STATE_FORMAT, "values": values}, **changes))


class Stored:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection, self._tables = connection, sa.MetaData()

    def table(self, name: str) -> sa.Table:
        return sa.Table(name, self._tables, autoload_with=self.connection, resolve_fks=False)

    def rows(self, table: str, **where: object) -> list[Any]:
        return list(self.connection.execute(self.table(table).select().filter_by(**where)))

    def groups(self, session: Any) -> list[str]:
        """Each row's cell in the session's group column."""
        [dataset], blocks = self.rows("datasets", id=session.dataset_id), self.table("row_blocks")
        query = sa.select(blocks.c.content).filter_by(dataset_id=dataset.id, attempt=dataset.attempt)
        contents = self.connection.scalars(query.order_by(blocks.c.number).execution_options(yield_per=100))
        return [cells[session.group_column] for content in contents for cells in json.loads(content)]


def _state(stored: Stored, session: Any, snapshot: Any) -> tuple[Values, Arrays]:
    old = snapshot.state_values["values"] | _unpack(snapshot.state_arrays)
    groups = [] if session.group_column is None else stored.groups(session)
    values, arrays = _scan_prior(stored, session, old, groups) if "suspects" in old else ({}, {})
    if not session.version:  # it has not taken its first step
        return values, arrays

    kinds = {kind.id: kind for kind in stored.rows("kinds", session_id=session.id)}
    decided = {each.key for each in stored.rows("decisions", session_id=session.id, subject="kind")}
    overruled = stored.rows("decisions", session_id=session.id, subject="row")
    cards = _group_cards(old, kinds, decided, groups) if groups else _table_cards(old, kinds, decided)
    settings, verdicts = session.stored_settings, _unpack(snapshot.verdicts)
    values |= {
        "cards": cards,
        "seeds": len(cards),
        "belonging": {str(id): kind.belongs for id, kind in kinds.items() if not kind.pending},
        "overruled": {str(each.key): each.belongs for each in overruled if each.evidence <= session.evidence_read},
        "wish": [session.extensions, settings["budget"], None],
        # Any ending keeps the method from asking more. The session's own stays null, as it has had no audit.
        "ending": "audited" if session.finished else None,
    }
    arrays |= {
        "listed": verdicts["kind"],
        "flagged": verdicts["verdict"] == OUTLIER,
        "checked": verdicts["decided_by"] == BY_ANNOTATORS,
    }
    return values, arrays


def _table_cards(old: Values, kinds: Mapping[int, Any], decided: set[int]) -> list[list[object]]:
    """A card is [rows, presumed to belong, shown]. A kind that was merged before the admin saw it keeps only its id."""
    return [
        [rows, id < old["first_review"], True] if id in decided or id in kinds else [[], True, False]
        for id, rows in enumerate(old["examples"])
    ]


def _group_cards(old: Values, kinds: Mapping[int, Any], decided: set[int], groups: list[str]) -> list[list[object]]:
    """The main kind of a group that was too small to be listed has only its founder to stand for it."""
    cards: list[list[object]] = []
    for id, (founder, main) in enumerate(zip(old["founder"].tolist(), old["main"].tolist(), strict=True)):
        if kind := kinds.get(id):
            cards.append([kind.examples or [founder], kind.belongs, kind.pending or id in decided])
        else:
            stands = (main or id in decided) and groups[founder].strip()
            cards.append([[founder] if stands else [], main, id in decided])
    return cards


def _scan_prior(stored: Stored, session: Any, old: Values, groups: list[str]) -> tuple[Values, Arrays]:
    """From the session's own state, as its scan may have been deleted."""
    folders = sorted({name for name in (*groups, *old["suggested"]) if name and name.strip()})
    place = {name: index for index, name in enumerate(folders)}
    likely = np.array([(place.get(name, NONE), NONE) for name in groups], np.int32)
    likely[old["suspects"], 1] = [place.get(name, NONE) for name in old["suggested"]]
    scans = stored.rows("scans", session_id=session.id)
    reviewed = [review.row for scan in scans for review in stored.rows("scan_reviews", scan_id=scan.id)]
    suspect, settled = (np.isin(np.arange(len(groups)), rows) for rows in (old["suspects"], reviewed))
    for scan in scans:  # Findings that are no suspects are of a type that the admin did not choose.
        [overview] = stored.rows("scan_overviews", scan_id=scan.id)
        settled |= np.isin(_unpack(overview.arrays)["type"], (TYPE_M, TYPE_O))
    chances = np.column_stack([old["trust"], (1 - old["trust"]) * SUGGESTED_SHARE]).astype(np.float32)
    return {"folders": folders}, {
        "likely": likely,
        "chances": chances,
        "suspect": suspect,
        "settled": settled & ~suspect,
    }


def _compare_by_text_alone(stored: Stored, session: Any) -> None:
    """A verification shows one column, which is its scan's text."""
    columns = [
        column | {"type": "text" if index in session.shown_columns else "ignored"}
        for index, column in enumerate(session.stored_columns)
    ]
    stored.connection.execute(stored.table("sessions").update().filter_by(id=session.id).values(stored_columns=columns))


def _pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _unpack(packed: bytes) -> Arrays:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        return dict(archive)
