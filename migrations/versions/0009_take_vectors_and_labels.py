"""An upload may end in an .npy file, a session keeps its embedding, and a decision may come from a column of labels."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("vectors_size", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("sessions", sa.Column("embedding", sa.Text(), nullable=False, server_default="static"))
    with op.batch_alter_table("decisions") as decisions:
        decisions.alter_column("admin_id", existing_type=sa.Integer(), nullable=True)
