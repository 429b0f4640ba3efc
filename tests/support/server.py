"""A real Outsift, started with its own command and used over HTTP."""

import os
import signal
import subprocess
import sys
import tempfile
import uuid
import weakref
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from unittest import mock

import httpx2

from outsift.base.settings import settings
from outsift.storage import db
from tests.support.waiting import free_port, wait_for


class Client(httpx2.Client):
    """One person's connection. Paths are whole: `/api/v1/users`, `/sign-in`. A token opens pages too."""

    def __init__(self, url, token=None, user_id=None, name=None, invite_url=None):
        # There is no TLS here, and loading the certificates is slow.
        transport = httpx2.HTTPTransport(verify=False, trust_env=False, limits=httpx2.Limits(keepalive_expiry=2))
        # Tests drop their clients. An open socket would then warn, in whichever test the garbage is collected.
        weakref.finalize(self, transport.close)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=120, transport=transport, trust_env=False)
        self.token, self.user_id, self.name, self.invite_url = token, user_id, name, invite_url

    def api(self, method, path, json=None, **options):
        """Call a path under /api/v1 that must succeed. Returns its JSON, or None if it has no body."""
        response = self.request(method, f"/api/v1{path}", json=json, **options)
        assert response.is_success, f"{method} {path} gave {response.status_code}: {response.text[:500]}"
        return response.json() if response.content else None

    def wait(self, path, *statuses):
        """Poll a path under /api/v1 until it has one of these statuses, and return it."""

        def reached():
            found = self.api("GET", path)
            assert found["status"] != "failed" or "failed" in statuses, f"{path} failed: {found['error']}"
            return found["status"] in statuses and found

        return wait_for(reached, f"{path} to be {' or '.join(statuses)}")

    def upload(self, content, filename="data.csv"):
        """Returns the dataset once it is ready."""
        dataset = self.api("POST", "/datasets", files={"file": (filename, content)})
        return self.wait(f"/datasets/{dataset['id']}", "ready")


class Installation:
    """A database and the settings that go with it. `overrides` are settings by their lower-case names."""

    command = Path(sys.executable).with_name("outsift")

    def __init__(self, folder: Path, database_url: str | None, **overrides):
        self.folder = folder
        values = {"data_dir": folder / "data", "database_url": database_url or "", **overrides}
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("OUTSIFT_")}
        self.env |= {f"OUTSIFT_{name.upper()}": str(value) for name, value in values.items()}

    def on_another_machine(self):
        """The same database and settings, with a disk of its own."""
        other = Installation(Path(tempfile.mkdtemp(dir=self.folder)), None)
        other.env = self.env | {"OUTSIFT_DATA_DIR": other.env["OUTSIFT_DATA_DIR"]}
        return other

    def run(self, *arguments, check=True):
        """Run an `outsift` command to its end."""
        result = subprocess.run(
            [self.command, *map(str, arguments)], env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert not (check and result.returncode), result.stderr
        return result

    @contextmanager
    def in_process(self):
        """Point this process's `settings`, `reading` and `writing` at the installation."""
        _forget_database()
        try:
            with mock.patch.dict(os.environ, self.env, clear=True):
                yield
        finally:
            _forget_database()


def _forget_database():
    if db.engine.cache_info().currsize:
        db.engine().dispose()
    db.engine.cache_clear()
    settings.cache_clear()


class Process:
    """A long-running `outsift` command, in a process group of its own."""

    def __init__(self, installation: Installation, *arguments):
        self.installation, self._arguments = installation, arguments
        self._log = installation.folder / f"{arguments[0]}-{uuid.uuid4().hex[:8]}.log"
        self.process = None

    @property
    def log(self) -> str:
        """All that it has printed, over all its starts."""
        return self._log.read_text()

    def start(self):
        with self._log.open("ab") as sink:
            self.process = subprocess.Popen(
                [self.installation.command, *self._arguments],
                env=self.installation.env,
                cwd=self.installation.folder,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                start_new_session=True,
            )
        return self

    def kill(self):
        """SIGKILL it and everything it started."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self):
        self.kill()
        self.start()


class Server(Process):
    """`outsift serve` on a free loopback port."""

    def __init__(self, installation: Installation, *options):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.in_process, self.run = installation.in_process, installation.run
        super().__init__(installation, "serve", "--port", str(self.port), *options)

    def start(self):
        super().start()
        with self.client() as client:

            def healthy():
                assert self.process.poll() is None, f"The server ended while starting:\n{self.log[-3000:]}"
                with suppress(httpx2.TransportError):
                    return client.get("/healthz").is_success

            wait_for(healthy, "the server to start")
        return self

    def client(self, token=None) -> Client:
        """Nobody in particular, unless given a token. It keeps cookies, and follows no redirect."""
        return Client(self.url, token)

    @cached_property
    def admin(self) -> Client:
        """Made on first use, so that a test can also meet a server with no admin."""
        from outsift.accounts import credentials, service
        from outsift.accounts.models import Purpose, Role

        with self.in_process(), db.writing() as transaction:
            user = service.add_user(transaction, f"admin-{uuid.uuid4().hex[:8]}", Role.ADMIN)
            return Client(self.url, credentials.issue(transaction, user, Purpose.TOKEN), user.id, user.name)

    def person(self, role="annotator") -> Client:
        name = f"{role}-{uuid.uuid4().hex[:8]}"
        user = self.admin.api("POST", "/users", {"name": name, "role": role})
        return Client(self.url, user["token"], user["id"], name, user["invite_url"])

    def annotators(self, count=3) -> list[Client]:
        return [self.person() for _ in range(count)]
