"""Telling a fault that will pass, such as a full disk, from a fault in the program."""

import errno
import sqlite3

from sqlalchemy import exc

DISK_FULL = "The server's disk is full, so this was not saved. Try again once space has been freed."
NO_DATABASE = "The database is not available at the moment. Try again shortly."

_SQLITE = {
    sqlite3.SQLITE_FULL: DISK_FULL,
    sqlite3.SQLITE_IOERR: "The server could not write to its disk, which may be full. Try again once that is mended.",
    sqlite3.SQLITE_BUSY: NO_DATABASE,
    sqlite3.SQLITE_CANTOPEN: NO_DATABASE,
    sqlite3.SQLITE_PROTOCOL: NO_DATABASE,
}
_POSTGRES_DISK_FULL = "53100"
# A broken connection, a deadlock, a lack of resources, a shutdown, and a standby that cannot write yet.
_POSTGRES_PASSING = ("08", "40", "53", "57", "25006")


def passing_fault(error: BaseException) -> str | None:
    """What to tell the user if the same work may succeed later, and None if it would fail again."""
    cause = error.orig if isinstance(error, exc.DBAPIError) else error
    if isinstance(cause, OSError):
        return DISK_FULL if cause.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if isinstance(cause, sqlite3.Error):
        return _SQLITE.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
    if state := getattr(cause, "sqlstate", None):
        if state == _POSTGRES_DISK_FULL:
            return DISK_FULL
        return NO_DATABASE if state.startswith(_POSTGRES_PASSING) else None
    # psycopg gives no state when the server is out of reach. Naming its class would load it for SQLite's users too.
    unreachable = any(base.__name__ == "OperationalError" for base in type(cause).__mro__)
    return NO_DATABASE if unreachable or isinstance(cause, exc.TimeoutError) else None
