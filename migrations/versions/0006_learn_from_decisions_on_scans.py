"""Keep a scan's scores in arrays, where learning from decisions can read them all at once."""

import io
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from numpy.typing import NDArray

revision = "0006"
down_revision = "0005"

SCORES = ("m_score", "o_score", "confidence")
PAIRS = {"nearest": ("nearest", "nearest_similarity"), "folder_scores": ("top_folders", "top_folder_scores")}

overviews = sa.table(
    "scan_overviews", sa.column("scan_id"), sa.column("lists", sa.JSON), sa.column("arrays", sa.LargeBinary)
)
documents = sa.table(
    "scan_documents", *map(sa.column, ("scan_id", "row", *SCORES)), *(sa.column(name, sa.JSON) for name in PAIRS)
)


def upgrade() -> None:
    op.add_column("scans", sa.Column("decided_at", sa.DateTime(), nullable=True))
    op.add_column("scans", sa.Column("held", sa.LargeBinary(), nullable=True))
    op.add_column("scans", sa.Column("frozen_at_answers", sa.Integer(), nullable=True))
    op.execute(
        "UPDATE scans SET frozen_at_answers = COALESCE((SELECT answers FROM sessions WHERE id = scans.session_id), 0) "
        "WHERE status = 'done'"
    )
    db = op.get_bind()
    for scan_id in db.scalars(sa.select(overviews.c.scan_id)).all():
        _move_scores(db, scan_id)
    for name in (*SCORES, *PAIRS):
        op.drop_column("scan_documents", name)


def _move_scores(db: sa.Connection, scan_id: int) -> None:
    stored = db.execute(sa.select(overviews).filter_by(scan_id=scan_id)).one()
    rows = db.execute(sa.select(documents).filter_by(scan_id=scan_id).order_by(documents.c.row)).mappings().all()
    with np.load(io.BytesIO(stored.arrays), allow_pickle=False) as archive:
        arrays = {name: archive[name] for name in ("folder", "type", "suggested", "trust")}
    arrays |= {name: np.array([row[name] for row in rows], np.float64) for name in SCORES}
    for column, names in PAIRS.items():
        arrays |= zip(names, _padded([row[column] for row in rows]), strict=True)
    arrays["examples"] = np.full((len(rows), 2), -1, np.int32)
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    lists: dict[str, Any] = {name: value for name, value in stored.lists.items() if name != "leaks"}
    lists["folder_findings"] = []
    db.execute(sa.update(overviews).filter_by(scan_id=scan_id).values(lists=lists, arrays=packed.getvalue()))


def _padded(rows: list[list[Any]]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    width = max(1, *map(len, rows))
    pairs = np.array([row + [[-1, 0]] * (width - len(row)) for row in rows])
    return pairs[..., 0].astype(np.int32), pairs[..., 1].astype(np.float32)
