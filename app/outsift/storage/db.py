"""The engine, the two kinds of transaction, and the base of all models."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from enum import Enum
from functools import cache
from typing import Any, ClassVar

import orjson
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.engine.interfaces import DBAPIConnection

from outsift.base.errors import NotFound, Refused
from outsift.base.settings import settings

Db = orm.Session
"""One transaction. In this project a session is a labeling session."""

NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
"""Table arguments for a model whose id goes into links, jobs or caches, which may outlive its row."""

# Left to itself, a connection to a machine that has vanished waits for hours.
_GIVE_UP_ON_SILENCE = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}

# SQLite has one writer at a time, and its own waiting is a sleep of up to 100 ms. Threads queue here instead.
_sqlite_writer = threading.Lock()


class UtcDateTime(sa.TypeDecorator[datetime]):
    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(orm.DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: sa.Text,
        float: sa.Double,
        datetime: UtcDateTime,
        list[int]: sa.JSON,
        list[str]: sa.JSON,
        dict[str, Any]: sa.JSON,
        Enum: sa.Enum(Enum, native_enum=False, length=20, values_callable=lambda enum: [item.value for item in enum]),
    }


def now() -> datetime:
    return datetime.now(UTC)


def database_url() -> sa.URL:
    if address := settings().database_url:
        url = _parsed(address)
        query = {**_GIVE_UP_ON_SILENCE, **url.query, "client_encoding": "utf8"}
        return url.set(drivername="postgresql+psycopg", query=query)
    settings().data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    return sa.URL.create("sqlite", database=str(settings().data_dir.resolve() / "outsift.db"))


def _parsed(address: str) -> sa.URL:
    with suppress(ValueError, sa.exc.ArgumentError):
        if (url := sa.make_url(address)).database:
            return url
    raise Refused("OUTSIFT_DATABASE_URL must name a database, as in postgresql://USER:PASSWORD@HOST:5432/outsift.")


def open_engine(url: sa.URL) -> sa.Engine:
    on_sqlite = url.get_backend_name() == "sqlite"
    opened = sa.create_engine(
        url,
        json_serializer=lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
        json_deserializer=orjson.loads,
        hide_parameters=True,  # users' cells stay out of logs
        pool_size=50 if on_sqlite else 20,
        max_overflow=0,  # such connections are opened anew for each request, just when the server is busiest
        pool_pre_ping=not on_sqlite,
        pool_use_lifo=True,
    )
    if on_sqlite:
        sa.event.listen(opened, "connect", _prepare_sqlite)
        # Not a "begin" listener: an engine that has one looks for others at every statement.
        opened.dialect.do_begin = _begin_sqlite  # type: ignore[method-assign]
    else:
        sa.event.listen(opened, "connect", _prepare_postgres)
    return opened


def _prepare_postgres(connection: DBAPIConnection, _: object) -> None:
    # In a large session the planner overrates short queries, and compiling one takes many times as long as running it.
    connection.cursor().execute("SET jit = off")
    connection.commit()


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(dbapi_connection: sa.PoolProxiedConnection) -> None:
    # A writer takes the lock at once: one that began by reading would fail, not wait, if another had written since.
    if not dbapi_connection.in_transaction:
        dbapi_connection.execute("BEGIN IMMEDIATE")


@cache
def engine() -> sa.Engine:
    return open_engine(database_url())


@contextmanager
def reading() -> Iterator[Db]:
    """A transaction that only reads. It never waits for a writer."""
    with engine().connect() as connection, Db(connection) as db:
        if connection.dialect.name == "sqlite":
            connection.connection.execute("BEGIN")
        yield db


@contextmanager
def writing() -> Iterator[Db]:
    """A transaction that is durable once the block ends. Keep it short, and never nest it: answers wait for it."""
    queue = _sqlite_writer if engine().dialect.name == "sqlite" else nullcontext()
    with queue, Db(engine(), expire_on_commit=False) as db, db.begin():
        yield db


def _has_key(model: type[Base]) -> list[sa.ColumnElement[bool]]:
    return [column == sa.bindparam(f"key{i}") for i, column in enumerate(model.__mapper__.primary_key)]


@cache
def _by_key(model: type[Base], lock: bool) -> sa.Select[Any]:
    query = sa.select(model).where(*_has_key(model))
    return query.with_for_update(key_share=True).execution_options(populate_existing=True) if lock else query


def get[Model: Base](db: Db, model: type[Model], *key: object, lock: bool = False) -> Model | None:
    """The row with this primary key. With `lock`, others who lock it wait until this transaction ends.

    `Db.get` builds its statement anew at each call, which was a third of the cost of an answer.
    """
    known = None if lock else db.identity_map.get(db.identity_key(model, key))
    return known or db.scalar(_by_key(model, lock), {f"key{i}": part for i, part in enumerate(key)})


def find[Model: Base](db: Db, model: type[Model], key: int, *, lock: bool = False) -> Model:
    found = get(db, model, key, lock=lock)
    if found is None:
        raise NotFound(f"There is no {model.__name__.lower()} {key}. It may have been deleted.")
    return found


@cache
def _update_by_key(model: type[Base]) -> sa.Update:
    return sa.update(Base.metadata.tables[model.__tablename__]).where(*_has_key(model))


def _update(db: Db, row: Base, values: dict[str, object]) -> None:
    key = {f"key{i}": part for i, part in enumerate(orm.attributes.instance_state(row).identity or ())}
    db.connection().execute(_update_by_key(type(row)), key | values)


def store(db: Db, row: Base, **values: object) -> None:
    """Set attributes of a stored row and write them at once, for a third of what a flush costs."""
    _update(db, row, values)
    for name, value in values.items():
        orm.attributes.set_committed_value(row, name, value)


def save(db: Db, row: Base) -> None:
    """Write a stored row's changed columns as `store` does. It is read anew if it is used again."""
    state = orm.attributes.instance_state(row)
    if changed := set(state.mapper.columns.keys()) - state.unmodified:
        _update(db, row, {name: state.dict[name] for name in changed})
        db.expire(row)


def total(db: Db, query: sa.Select[Any]) -> int:
    """How many rows a query has."""
    return db.scalars(sa.select(sa.func.count()).select_from(query.subquery())).one()


def batches(keys: Sequence[int], size: int = 10_000) -> Iterator[Sequence[int]]:
    """Pieces of a list, each short enough to go into one IN clause."""
    return (keys[start : start + size] for start in range(0, len(keys), size))
