"""Bringing the database's tables up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from dbos import DBOS
from filelock import FileLock

from outsift.base.errors import Conflict
from outsift.base.resources import resource_folder
from outsift.storage import requirements, space
from outsift.storage.db import Base, engine

_MIGRATION_LOCK = int.from_bytes(b"outsift")


def all_models() -> sa.MetaData:
    package = Path(__file__).parents[1]
    for path in sorted(package.rglob("models.py")):
        import_module(".".join(("outsift", *path.relative_to(package).with_suffix("").parts)))
    return Base.metadata


def alembic_config(connection: sa.Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(resource_folder("migrations")).replace("%", "%%"))
    return config


def revision(connection: sa.Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def upgrade(connection: sa.Connection, target: str = "head") -> None:
    config = alembic_config(connection)
    known = {None, "head", *(script.revision for script in ScriptDirectory.from_config(config).walk_revisions())}
    if not {revision(connection), target} <= known:
        raise Conflict("This data was written by a later release of Outsift. Upgrade Outsift to open it.")
    command.upgrade(config, target)


@contextmanager
def changing_schema() -> Iterator[sa.Connection]:
    """A transaction for one process at a time, on a database that has DBOS's tables."""
    url = engine().url
    if url.get_backend_name() == "sqlite":
        requirements.check_sqlite()
        with FileLock(f"{url.database}.lock"), engine().connect() as connection:
            space.make_shrinkable()
            DBOS.migrate(url.render_as_string())
            connection.detach()
            # SQLite alters a table by copying and dropping it, and the drop must not cascade.
            connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            with connection.begin():
                yield connection
    else:
        with engine().connect() as connection:  # reports a wrong address at once, where DBOS would keep trying
            requirements.check_postgres(connection)
        DBOS.migrate(url.render_as_string(hide_password=False))
        with engine().begin() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            yield connection


def migrate() -> None:
    """Apply the missing migrations. Any number of processes may call this at once."""
    with changing_schema() as connection:
        upgrade(connection)
