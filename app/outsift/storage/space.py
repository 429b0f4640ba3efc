"""Keeping room on SQLite's disk for answers and for deleting. A Postgres server's disk cannot be seen from here."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from outsift.base.errors import Refused
from outsift.storage.db import Db, engine, reading, writing

_MEGABYTE = 1 << 20
HEADROOM_MEGABYTES = 32
"""What uploads and imports leave free."""
RESERVE_MEGABYTES = 16
"""Held in a file, which is given up when a delete finds the disk full: SQLite needs room even to delete."""


class NoRoom(Refused):
    status = 503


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


def _reserve() -> Path | None:
    return Path(f"{engine().url.database}.reserve") if engine().dialect.name == "sqlite" else None


def _is_nearly_full(reserve: Path, megabytes: int) -> bool:
    return shutil.disk_usage(reserve.parent).free < megabytes * _MEGABYTE
