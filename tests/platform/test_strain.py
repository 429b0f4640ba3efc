"""Short work never waits for long work, and what is deleted or frozen does not go on for ever."""

from contextlib import contextmanager

import psutil
import pytest

from outsift.datasets.models import Dataset, Status
from outsift.sessions.models import Session
from outsift.storage.db import writing
from outsift.storage.jobs import Job, enqueue
from outsift.worker.running import MAX_CRASHES
from tests.support.postgres import Postgres
from tests.support.server import Installation, Server
from tests.support.waiting import wait_for

NUMBERS = {"name": "n", "type": "number"}


@pytest.fixture(scope="module")
def jobs(scripted, backend):
    scripts = scripted(backend, worker_jobs=1)
    scripts.server = Server(scripts.installation)
    try:
        scripts.server.start()
        yield scripts
    finally:
        scripts.server.kill()


def dataset(db, rows, size=100, id=None):
    db.add(made := Dataset(id=id, name="Data", status=Status.READY, rows=rows, size=size, stored_columns=[NUMBERS]))
    db.flush()
    return made


def session(jobs, script, rows):
    """The first step of a new session, which the script plays."""
    job = jobs.new(script)
    with jobs.installation.in_process(), writing() as db:
        fields = {"name": "", "meaning": "", "guidelines": "", "stored_columns": [], "shown_columns": []}
        dataset_id = dataset(db, rows, id=job.id).id
        db.add(Session(id=job.id, dataset_id=dataset_id, stored_settings={}, stop_at_agreement=False, **fields))
        enqueue(db, Job.STEP, job.id)
    return job


def upload(jobs, script, size):
    job = jobs.new(script)
    with jobs.installation.in_process(), writing() as db:
        enqueue(db, Job.IMPORT, dataset(db, 0, size, job.id).id)
    return job


@pytest.mark.parametrize(("start", "large", "small"), [(session, 300_000, 1000), (upload, 80_000_000, 500)])
def test_small_work_passes_large_work(jobs, start, large, small):
    first = start(jobs, "wait", large)
    first.until("started")
    second = start(jobs, "succeed", large)
    start(jobs, "succeed", small).until("done")
    assert not second.notes("started")
    first.tell("succeed")
    assert len(first.until("done")) == len(second.until("done")) == 1


def test_a_deleted_session_s_job_stops_and_makes_way(jobs):
    deleted = session(jobs, "wait", 300_000)
    deleted.until("started")
    following = session(jobs, "succeed", 300_000)
    jobs.server.admin.api("DELETE", f"/sessions/{deleted.id}")
    following.until("done")
    assert (len(deleted.notes("started")), deleted.notes("done"), deleted.notes("failed")) == (1, [], [])


def test_frozen_jobs_and_frozen_workers_are_replaced(scripted, launch):
    jobs = scripted("sqlite", frozen_seconds=2)
    server = launch(jobs.installation)
    busy = jobs.queue("wait", Job.IMPORT)
    busy.until("started")
    frozen = jobs.queue("freeze")
    assert "froze" in frozen.until("failed")[0]
    assert (len(frozen.notes("started")), len(busy.notes("started"))) == (MAX_CRASHES, 1)

    children = psutil.Process(server.process.pid).children()
    (worker,) = (child for child in children if "spawn_main" in " ".join(child.cmdline()))
    worker.suspend()
    busy.until("started", times=2)


@contextmanager
def paused(postgres):
    server = psutil.Process(postgres.pid)
    server.suspend()
    processes = [server, *server.children()]
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        for process in processes:
            process.resume()


def test_the_health_check_answers_while_postgres_is_paused(postgres, launch, tmp_path):
    own = Postgres(postgres.binaries)
    try:
        client = launch(Installation(tmp_path, own.new_database()), "serve", "--no-worker").client()
        with paused(own):
            assert client.get("/healthz", timeout=9).status_code == 503
        wait_for(lambda: client.get("/healthz").is_success)
    finally:
        own.remove()
