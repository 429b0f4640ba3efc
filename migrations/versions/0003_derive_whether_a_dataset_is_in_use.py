"""A dataset is in use while a session or scan refers to it, so the flag goes."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_column("datasets", "in_use")
