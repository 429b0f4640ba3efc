"""Backing up and restoring. A backup is one SQLite file, whichever database it came from or goes to.

Tables are copied as they stand at the data's own revision, so any later release can take or restore a backup.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import REGCLASS

from outsift.base.errors import Conflict, NotFound, Refused
from outsift.storage import jobs, requirements, schema
from outsift.storage.db import Db, engine, reading
from outsift.storage.models import Worker

_JOBS = sa.Table(
    "unfinished_jobs",
    sa.MetaData(),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("job", sa.Text),
    sa.Column("id", sa.Integer),
)
_SQLITE_IDS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
_NOT_DATA = {_JOBS.name, Worker.__tablename__, "alembic_version"}
_BATCH_BYTES = 2**22


def back_up(path: Path) -> None:
    """Write the database as it is at one instant, without holding up anyone who is using it."""
    if path.exists():
        raise Conflict(f"{path} exists already. Choose another name.")
    if not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".outsift-") as folder, _snapshot() as db:
        if (revision := schema.revision(db.connection())) is None:
            raise NotFound("There is nothing to back up. Check OUTSIFT_DATA_DIR or OUTSIFT_DATABASE_URL.")
        partial = Path(folder, "backup")
        partial.touch(0o600)
        with _opened(partial) as file:
            schema.upgrade(file, revision)
            _copy(_data_tables(file), db.connection(), file)
            _JOBS.create(file)
            for job, id in jobs.unfinished(db):
                file.execute(_JOBS.insert().values(job=job.name, id=id))
        partial.rename(path)


def restore(path: Path, *, replace: bool) -> None:
    """Put the backup in place of everything in the database, in one transaction, and queue its unfinished jobs."""
    with _opened(path) as file:
        revision = _revision_of(file, path)
        with schema.changing_schema() as connection, Db(connection) as db:
            schema.upgrade(connection)
            _make_way(db, replace)
            schema.upgrade(connection, revision)
            _copy(_data_tables(file), file, connection)
            schema.upgrade(connection)
            for name, id in file.execute(sa.select(_JOBS.c.job, _JOBS.c.id).order_by(_JOBS.c.position)):
                jobs.enqueue(db, jobs.Job[name], id)


@contextmanager
def _snapshot() -> Iterator[Db]:
    with reading() as db:
        if engine().dialect.name == "postgresql":
            db.execute(sa.text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        yield db


@contextmanager
def _opened(path: Path) -> Iterator[sa.Connection]:
    requirements.check_sqlite()
    with sa.create_engine(sa.URL.create("sqlite", database=str(path)), poolclass=sa.NullPool).begin() as connection:
        yield connection


def _revision_of(file: sa.Connection, path: Path) -> str:
    try:
        is_backup = sa.inspect(file).has_table(_JOBS.name) and file.scalar(sa.text("PRAGMA quick_check")) == "ok"
    except sa.exc.DatabaseError:
        is_backup = False
    if not is_backup or (revision := schema.revision(file)) is None:
        raise Refused(f"{path} is not a whole backup written by “outsift backup”.")
    return revision


def _make_way(db: Db, replace: bool) -> None:
    """Drop our tables. A worker that finds its heartbeat gone starts afresh, and so forgets what it had cached."""
    if not replace and db.scalar(sa.text("SELECT id FROM users LIMIT 1")) is not None:
        raise Conflict("This database is in use. Add --replace to put the backup in place of everything in it.")
    if jobs.cancel_all(db) and jobs.live_workers(db):
        raise Conflict("A worker is in the middle of a job. Try again when it is done, or stop the workers first.")
    schema.all_models().drop_all(db.connection())
    db.execute(sa.text("DELETE FROM alembic_version"))


def _data_tables(file: sa.Connection) -> list[str]:
    """Each comes after those that it refers to."""
    tables = sa.MetaData()
    tables.reflect(file)
    return [table.name for table in tables.sorted_tables if table.name not in _NOT_DATA]


def _copy(names: list[str], source: sa.Connection, target: sa.Connection) -> None:
    for name in names:
        old, new = (sa.Table(name, sa.MetaData(), autoload_with=side, resolve_fks=False) for side in (source, target))
        for column in new.c:
            if isinstance(column.type, sa.JSON):
                column.type = sa.types.NullType()  # JSON travels as text: it is quicker, and no value can change
        columns = [sa.cast(c, sa.Text).label(c.name) if isinstance(c.type, sa.JSON) else c for c in old.c]
        query = sa.select(*columns).execution_options(yield_per=_batch_size(source, old))
        for batch in source.execute(query).partitions():
            target.execute(new.insert(), [row._asdict() for row in batch])
        if new.autoincrement_column is not None:
            _carry_last_id(new.autoincrement_column, source, target)


def _carry_last_id(key: sa.Column[int], source: sa.Connection, target: sa.Connection) -> None:
    """The id of something deleted must not come back, or an old link would open different data."""
    name, sequence = key.table.name, sa.func.pg_get_serial_sequence(key.table.name, key.name)
    if source.dialect.name == "postgresql":
        issued = source.scalar(sa.select(sa.func.pg_sequence_last_value(sa.cast(sequence, REGCLASS))))
    else:
        issued = source.scalar(sa.select(_SQLITE_IDS.c.seq).filter_by(name=name))
    if not (last := max(issued or 0, target.scalar(sa.select(sa.func.max(key))) or 0)):
        return
    if target.dialect.name == "postgresql":
        target.execute(sa.select(sa.func.setval(sequence, last)))
    else:
        target.execute(_SQLITE_IDS.delete().filter_by(name=name))
        target.execute(_SQLITE_IDS.insert().values(name=name, seq=last))


def _batch_size(source: sa.Connection, table: sa.Table) -> int:
    """As many rows as take little memory, even if all are as large as the largest."""
    wide = [c for c in table.c if isinstance(c.type, sa.LargeBinary | sa.Text | sa.JSON)]
    sizes = [sa.func.length(sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c) for c in wide]
    largest = source.execute(sa.select(*map(sa.func.max, sizes))).one() if sizes else ()
    return max(1, _BATCH_BYTES // (1000 + sum(size or 0 for size in largest)))
