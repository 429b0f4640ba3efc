"""Keeping room on SQLite's disk and giving it back. A Postgres server's disk cannot be seen from here."""

import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import structlog

from outsift.base.errors import Unavailable
from outsift.storage.db import Db, engine, reading, writing

log = structlog.get_logger(__name__)

_MEGABYTE = 1 << 20
_PAGES_A_TRANSACTION = 500
_INCREMENTAL = 2
HEADROOM_MEGABYTES = 32
"""What uploads and imports leave free."""
RESERVE_MEGABYTES = 16
"""Held in a file, which is given up when a delete finds the disk full: SQLite needs room even to delete."""


class NoRoom(Unavailable):
    pass


def require_room(size: int) -> None:
    """Call before storing this many bytes of a dataset, outside any transaction."""
    if (reserve := _reserve()) is None:
        return
    with reading() as db:
        unused = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        reusable = db.connection().exec_driver_sql(unused).scalar_one()
    keep_reserve()
    free = shutil.disk_usage(reserve.parent).free + reusable
    if (lacking := size + HEADROOM_MEGABYTES * _MEGABYTE - free) > 0:
        raise NoRoom(
            f"The server's disk is too full for this file. Free at least {lacking // _MEGABYTE + 1:,} MB, "
            "for instance by deleting a dataset, and try again."
        )


def keep_reserve() -> None:
    reserve = _reserve()
    if reserve and not reserve.exists() and not _is_nearly_full(reserve, HEADROOM_MEGABYTES + RESERVE_MEGABYTES):
        with suppress(OSError):  # random bytes, so that no file system compresses them away
            reserve.write_bytes(os.urandom(RESERVE_MEGABYTES * _MEGABYTE))


@contextmanager
def deleting() -> Iterator[Db]:
    """`writing`, for a transaction that frees space and so must go through on a full disk."""
    if (reserve := _reserve()) and _is_nearly_full(reserve, RESERVE_MEGABYTES):
        reserve.unlink(missing_ok=True)
    with writing() as db:
        yield db


def make_shrinkable() -> None:
    """Rewrite, once, a file that was made with no means to shrink. That also erases what was deleted from it before."""
    with _connection(wait_seconds=30) as connection:
        if connection.execute("PRAGMA auto_vacuum").fetchone()[0] == _INCREMENTAL:
            return
        pages, unused, page_size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
        needed = 2 * (pages - unused) * page_size  # a temporary copy, and another in the write-ahead log
        if pages > 1:
            log.info("rewriting the database once, so that it can shrink", megabytes=needed // 2 // _MEGABYTE)
        try:
            if shutil.disk_usage(Path(str(engine().url.database)).parent).free < needed:
                raise sqlite3.OperationalError(f"it needs {needed // _MEGABYTE + 1:,} MB free")
            connection.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
        except sqlite3.OperationalError as error:
            log.warning("could not rewrite the database; the next start will try again", cause=str(error))
    _empty_log()


def give_back() -> None:
    """Shrink the file by its unused pages, and empty the write-ahead log, which still holds what was deleted."""
    if engine().dialect.name != "sqlite":
        return
    while _shrink_a_little():
        time.sleep(0.02)  # lets a waiting answer in
    while not _empty_log():  # someone is reading the database as it was, as a backup does
        time.sleep(1)
    keep_reserve()


def _shrink_a_little() -> bool:
    with deleting() as db:
        cursor = db.connection().connection.cursor()
        unused = "PRAGMA freelist_count"
        before = db.connection().exec_driver_sql(unused).scalar_one()
        for _ in range(min(before, _PAGES_A_TRANSACTION)):  # some Pythons stop this pragma after its first page
            cursor.execute("PRAGMA incremental_vacuum(1)")
        cursor.close()
        return bool(db.connection().exec_driver_sql(unused).scalar_one() < before)


def _empty_log() -> bool:
    with _connection(wait_seconds=0.1) as connection:  # writers wait while this does
        return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _connection(wait_seconds: float) -> closing[sqlite3.Connection]:
    """For what SQLite does only outside a transaction."""
    return closing(sqlite3.connect(str(engine().url.database), timeout=wait_seconds, isolation_level=None))


def _reserve() -> Path | None:
    return Path(f"{engine().url.database}.reserve") if engine().dialect.name == "sqlite" else None


def _is_nearly_full(reserve: Path, megabytes: int) -> bool:
    return shutil.disk_usage(reserve.parent).free < megabytes * _MEGABYTE
