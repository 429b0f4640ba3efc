"""Questions remember who has judged their rows before. Sessions need no list of hidden columns."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.drop_column("sessions", "hidden_columns")
    op.add_column("questions", sa.Column("has_prior_judges", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "prior_judges",
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("annotator_id", sa.Integer(), sa.ForeignKey("users.id"), primary_key=True),
    )
