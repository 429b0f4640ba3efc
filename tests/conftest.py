"""Fixtures for everything that needs a database or a running server. Each such test runs on both databases."""

import os

import pytest

from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Installation, Process, Server

# Tests run side by side, and numerical libraries' threads crawl when they spin for a core that another has.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

DATABASES = ["sqlite", "postgres"]


@pytest.fixture(scope="session")
def postgres():
    if (binaries := find_binaries()) is None:
        pytest.skip("PostgreSQL is not installed: initdb was not found")
    started = Postgres(binaries)
    yield started
    started.remove()


@pytest.fixture(scope="session", params=DATABASES)
def backend(request):
    """The kind of database."""
    return request.param


@pytest.fixture(scope="session")
def install(request, tmp_path_factory):
    """`install(backend, **settings)` gives an Installation with an empty database."""

    def new(backend, **settings):
        url = request.getfixturevalue("postgres").new_database() if backend == "postgres" else None
        return Installation(tmp_path_factory.mktemp(backend), **{"database_url": url, **settings})

    return new


@pytest.fixture(scope="session")
def shared_server(install):
    """`shared_server(backend)` gives the one server on that database, which lasts for the whole run."""
    servers = {}

    def get(backend):
        if backend not in servers:
            servers[backend] = Server(install(backend))
            servers[backend].start()
        return servers[backend]

    yield get
    for started in servers.values():
        started.kill()


@pytest.fixture(scope="session")
def server(shared_server, backend):
    """Shared with other tests: never kill it, and expect their people and datasets in its lists."""
    return shared_server(backend)


@pytest.fixture(scope="session")
def sqlite_server(shared_server):
    """The shared server, for a test in which the database plays no part."""
    return shared_server("sqlite")


@pytest.fixture
def admin(server):
    return server.admin


@pytest.fixture
def launch():
    """`launch(installation, "serve" or "worker", *options)` starts that command, until the test ends."""
    processes = []

    def start(installation, command="serve", *options):
        processes.append(Server(installation, *options) if command == "serve" else Process(installation, command))
        return processes[-1].start()

    yield start
    for process in processes:
        process.kill()


@pytest.fixture
def private_server(launch, install, backend):
    """`private_server(*options, **settings)` starts a server that the test may kill and restart."""
    return lambda *options, **settings: launch(install(backend, **settings), "serve", *options)


@pytest.fixture
def database(install, backend):
    """An empty, migrated database for calling services in this process. No worker runs its jobs."""
    from outsift.storage.schema import migrate

    installation = install(backend)
    with installation.in_process():
        migrate()
        yield installation


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


def _fail_skip_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def stage(install, backend):
    """`stage(questions=2, team=3, **settings)` gives a session with open questions, on a server with no worker."""
    from outsift.datasets import importing
    from tests.support.people import catalogue
    from tests.support.staged import Staged

    server = Server(install(backend), "--no-worker").start()
    dataset_id = server.admin.api("POST", "/datasets", files={"file": ("catalogue.csv", catalogue()[0])})["id"]
    with server.in_process():
        importing.run(dataset_id)
    yield lambda **options: Staged.start(server, dataset_id, **options)
    server.kill()
