"""A full disk or a lost database gives a clear error, and passes without a restart."""

import errno
import resource
import sqlite3

import psycopg
import pytest
from sqlalchemy import exc

from outsift.base.faults import DISK_FULL, NO_DATABASE, passing_fault
from tests.support.postgres import Postgres
from tests.support.server import Installation
from tests.support.waiting import wait_for


def add_person(server, name):
    return server.admin.post("/api/v1/users", json={"name": name, "role": "annotator"})


@pytest.fixture
def own_postgres(postgres):
    started = Postgres(postgres.binaries)
    yield started
    started.remove()


def test_requests_and_jobs_carry_on_after_postgres_restarts(own_postgres, script_jobs, launch, tmp_path):
    jobs = script_jobs(Installation(tmp_path, own_postgres.new_database()))
    server = launch(jobs.installation)
    assert add_person(server, "Before").is_success
    job = jobs.queue("wait")
    job.until("started")

    own_postgres.stop()
    refused = add_person(server, "During")
    assert (refused.status_code, refused.json()) == (503, {"detail": NO_DATABASE})
    assert NO_DATABASE in server.admin.get("/people").text
    assert server.client().get("/healthz").status_code == 503
    wait_for(lambda: "no heartbeat" in server.log and "job interrupted" in server.log)

    own_postgres.start()
    assert add_person(server, "During").is_success
    job.tell("succeed")
    job.until("done")
    jobs.queue("succeed").until("done")
    assert not job.notes("failed")
    assert server.log.count("worker started") == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limiting another process's files needs Linux")
def test_a_write_that_the_disk_refuses_is_reported_and_can_be_repeated(install, launch):
    server = launch(install("sqlite"), "serve", "--no-worker")
    assert add_person(server, "Before").is_success
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    refused = add_person(server, "During")
    assert refused.status_code == 503
    assert "disk" in refused.json()["detail"]
    assert "Before" in server.admin.get("/api/v1/users").text

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    assert add_person(server, "During").is_success


def sqlite_error(*statements):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.Error) as raised:
        connection.executescript(";".join(statements))
    connection.close()
    return exc.OperationalError("", None, raised.value)


def test_only_faults_that_can_pass_are_called_so():
    full = sqlite_error("PRAGMA max_page_count=2", "CREATE TABLE t (a)", "INSERT INTO t VALUES (zeroblob(99999))")
    for error in (full, psycopg.errors.DiskFull(), OSError(errno.ENOSPC, "")):
        assert passing_fault(error) == DISK_FULL
    for error in (psycopg.OperationalError(), psycopg.errors.DeadlockDetected(), exc.TimeoutError()):
        assert passing_fault(error) == NO_DATABASE
    lasting = (sqlite_error("SELECT * FROM nothing"), psycopg.errors.ProgramLimitExceeded(), FileNotFoundError())
    for error in (*lasting, ValueError()):
        assert passing_fault(error) is None
