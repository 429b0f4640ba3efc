"""Kinds get names, marks can be undone, an admin is given rows to mark, and rows keep their vectors."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _session_id(*, primary_key: bool = True) -> sa.Column[int]:
    key = sa.ForeignKey("sessions.id", ondelete="CASCADE")
    return sa.Column("session_id", sa.Integer(), key, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "kind_names",
        _session_id(),
        sa.Column("kind_id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("given", sa.Text()),
        sa.Column("suggested", sa.Text()),
        sa.Column("traits", sa.JSON(), nullable=False),
        sa.Column("members", sa.Integer(), nullable=False),
    )
    op.create_table(
        "markings",
        sa.Column("id", sa.Integer(), primary_key=True),
        _session_id(primary_key=False),
        sa.Column("outliers", sa.Integer(), nullable=False),
        sa.Column("inliers", sa.Integer(), nullable=False),
        sa.Column("cleared", sa.Integer(), nullable=False),
        sa.Column("changes", sa.LargeBinary(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_markings_session_id", "markings", ["session_id"])
    op.create_table("rows_to_mark", _session_id(), sa.Column("rows", sa.JSON(), nullable=False))
    op.create_table(
        "vector_chunks",
        _session_id(),
        sa.Column("start", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
