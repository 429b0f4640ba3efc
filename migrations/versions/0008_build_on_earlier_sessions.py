"""A session can be based on an earlier one, and keeps its own copy of what that has learned."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("based_on", sa.Integer(), nullable=True))
    op.create_table(
        "inheritances",
        sa.Column("session_id", sa.Integer(), sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("model", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "earlier_batches",
        sa.Column("session_id", sa.Integer(), sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("earlier_id", sa.Integer(), primary_key=True, autoincrement=False, index=True),
        sa.Column("dataset_id", sa.Integer(), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("rows", sa.Integer(), nullable=False),
        sa.Column("outliers", sa.Integer(), nullable=False),
        sa.Column("sizes", sa.JSON(), nullable=False),
    )
