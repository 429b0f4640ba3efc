"""A private Postgres server, run from the system's own binaries."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.waiting import free_port, wait_for


def find_binaries() -> Path | None:
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return Path(on_path).resolve().parent if on_path else debian[-1].parent if debian else None


class Postgres:
    def __init__(self, binaries: Path, fsync: bool = False):
        self.binaries, self._fsync = binaries, fsync
        self._folder = tempfile.mkdtemp(prefix="outsift-postgres-")
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        self.port = free_port()
        arguments = ["--username=outsift", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([binaries / "initdb", *arguments, "data"], check=True, **self._options)
        self.start()

    def start(self):
        settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            f"fsync={self._fsync}",
            "max_connections=300",
        ]
        self._process = subprocess.Popen(
            [self.binaries / "postgres", "-D", "data", "-p", str(self.port), *(f"--{item}" for item in settings)],
            stderr=subprocess.DEVNULL,
            **self._options,
        )
        wait_for(self._accepts_connections, "Postgres to start")

    @property
    def pid(self) -> int:
        return self._process.pid

    def stop(self):
        """Drops every connection."""
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self) -> str:
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://outsift@127.0.0.1:{self.port}/{database}"

    def _accepts_connections(self):
        assert self._process.poll() is None, "Postgres ended while starting"
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
