"""Alembic's entry point, for the app's own start and for `alembic revision --autogenerate`."""

from typing import Any, Literal

import sqlalchemy as sa
from alembic import context

from outsift.storage.db import UtcDateTime
from outsift.storage.schema import all_models, changing_schema


def is_ours(name: str | None, kind: str, _: object) -> bool:
    """On SQLite, DBOS keeps its tables beside ours. So the dropping of a table is written by hand."""
    return kind != "table" or name in all_models().tables


def render_item(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Keep the app's own types out of revisions, which must run unchanged in later releases."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcDateTime) else False


def run(connection: sa.Connection) -> None:
    context.configure(
        connection, target_metadata=all_models(), include_name=is_ours, render_item=render_item, render_as_batch=True
    )
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with changing_schema() as opened:
        run(opened)
