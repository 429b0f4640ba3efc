"""Times every feature through the pages, the API and the commands, on made-up inputs. Linux only.

python -m benchmarks.speed [--rows 1000 ...] [--documents 3000 ...] [--strain 10000 ...] [--databases sqlite postgres]
    [--only-python]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.speed import checking, commands, library, scans, sessions, strain, workbench
from benchmarks.speed.meter import HEADER, Meter
from tests.support import waiting
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Installation, Server

LARGEST_FOR_COMMANDS = 10_000
SECONDS_TO_SETTLE = 5
"""After a start the worker loads its libraries, which is no part of the first thing measured."""


@contextmanager
def installations(database: str) -> Iterator[tuple[Callable[[], Installation], list[int]]]:
    """A maker of empty installations, and the database server's process."""
    postgres = Postgres(find_binaries(), fsync=True) if database == "postgres" else None
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield (
                lambda: Installation(Path(tempfile.mkdtemp(dir=folder)), postgres and postgres.new_database()),
                [postgres.pid] if postgres else [],
            )
    finally:
        if postgres:
            postgres.remove()


def run(
    database: str, size: int, work: Callable[[Server, Meter], None], command: Callable[[Meter, Installation], None]
) -> None:
    with installations(database) as (install, database_pids):
        server = Server(install())
        meter = Meter(database, size, lambda: database_pids + ([server.process.pid] if server.process else []))
        try:
            start(server, meter, "First start to first page")
            time.sleep(SECONDS_TO_SETTLE)
            work(server, meter)
            commands.backup_and_restore(meter, server.installation, install())
            server.kill()
            start(server, meter, "Restart to first page")
        finally:
            server.kill()
        if database == "sqlite" and size <= LARGEST_FOR_COMMANDS:
            command(meter, install())


def run_python(database: str, rows: list[int], documents: list[int]) -> None:
    with installations(database) as (install, database_pids):
        server = Server(install()).start()
        try:
            time.sleep(SECONDS_TO_SETTLE)
            for size in rows:
                library.client(server, Meter(database, size, lambda: [*database_pids, server.process.pid]))
        finally:
            server.kill()
        for size in documents if database == "sqlite" else ():
            library.scan(Meter("none", size, list), install())


def start(server: Server, meter: Meter, work: str) -> None:
    with meter.measure(work):
        server.start().client().get("/sign-in").raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[1000, 10_000, 100_000, 1_000_000])
    parser.add_argument("--documents", type=int, nargs="*", default=[3000, 10_000, 100_000])
    parser.add_argument("--strain", type=int, nargs="*", default=[10_000], help="rows in each of twenty sessions")
    parser.add_argument("--databases", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"])
    parser.add_argument("--only-python", action="store_true", help="time the Python interface alone")
    given = parser.parse_args()
    waiting.PATIENCE_SECONDS = 3600
    print(HEADER)
    for rows in given.rows:
        with installations("sqlite") as (install, _):
            checking.run(Meter("none", rows, list), install())
    for database in given.databases:
        run_python(database, given.rows, given.documents)
        if given.only_python:
            continue
        for rows in given.rows:
            run(database, rows, sessions.run, commands.simulate)
            run(database, rows, workbench.run, lambda *_: None)
        for documents in given.documents:
            run(database, documents, scans.run, commands.scan)
        for rows in given.strain:
            with installations(database) as (install, database_pids):
                strain.run(Server(install()), database, rows, database_pids)


if __name__ == "__main__":
    main()
