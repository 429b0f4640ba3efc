"""What the worker does with jobs that succeed, raise, crash or are cut short."""

import os
import signal
import subprocess

import pytest
from sqlalchemy import func, select, update

from outsift.storage.db import reading, writing
from outsift.storage.jobs import Job, enqueue, unfinished, workflows
from outsift.worker.main import MAX_STARTS
from outsift.worker.running import MAX_CRASHES
from tests.support.server import Server
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def jobs(scripted, backend):
    scripts = scripted(backend)
    scripts.server = Server(scripts.installation)
    try:
        scripts.server.start()
        yield scripts
    finally:
        scripts.server.kill()


def live_processes(group):
    """Each one's id, its parent's and its command."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pgid=,stat=,pid=,ppid=,args="], text=True)
    rows = (line.split(maxsplit=4) for line in listing.splitlines())
    return [(int(row[2]), int(row[3]), row[4]) for row in rows if int(row[0]) == group and "Z" not in row[1]]


def test_a_job_runs_only_if_its_transaction_commits(jobs):
    undone = jobs.new("succeed")
    with jobs.installation.in_process(), writing() as db:
        enqueue(db, Job.STEP, undone.id)
        assert (Job.STEP, undone.id) in unfinished(db)
        db.rollback()
    kept = jobs.queue("succeed")
    kept.until("done")
    assert len(kept.notes("started")) == 1
    assert not undone.notes("started")


def test_finished_jobs_leave_no_rows_behind(jobs):
    jobs.queue("succeed").until("done")

    def count():
        with jobs.installation.in_process(), reading() as db:
            return db.scalar(select(func.count()).select_from(workflows()))

    wait_for(lambda: count() == 0)


@pytest.mark.parametrize(
    ("script", "message"), [("refuse", "A sentence for the user."), ("raise", "ZeroDivisionError: a slip")]
)
def test_a_job_that_raises_fails_at_once_with_its_cause(jobs, script, message):
    job = jobs.queue(script)
    assert job.until("failed") == [message]
    assert len(job.notes("started")) == 1


def test_a_job_that_kills_its_process_fails_after_a_few_tries_and_harms_no_other(jobs):
    bystander = jobs.queue("wait")
    bystander.until("started")
    killer = jobs.queue("crash")
    assert f"stopped its worker {MAX_CRASHES} times" in killer.until("failed")[0]
    assert len(killer.notes("started")) == MAX_CRASHES
    bystander.tell("succeed")
    bystander.until("done")
    assert len(bystander.notes("started")) == 1
    jobs.queue("succeed").until("done")


def test_a_job_that_meets_a_full_disk_is_tried_again(jobs):
    job = jobs.queue("fill the disk", Job.IMPORT)
    job.until("started", times=2)
    job.tell("succeed")
    job.until("done")
    assert not job.notes("failed")


def test_steps_and_answers_do_not_wait_for_long_jobs(jobs):
    long = [jobs.queue("wait", kind) for kind in (Job.IMPORT, Job.SCAN, Job.IMPORT)]
    for job in long[:2]:
        job.until("started")
    jobs.queue("succeed").until("done")
    assert jobs.server.person().token
    assert not long[2].notes("started")
    for job in long:
        job.tell("succeed")
        job.until("done")


def test_a_killed_worker_comes_back_and_resumes_its_job(jobs):
    job = jobs.queue("wait")
    job.until("started")
    serve = jobs.server.process.pid
    (worker,) = (pid for pid, parent, command in live_processes(serve) if parent == serve and "spawn_main" in command)
    os.kill(worker, signal.SIGKILL)
    job.until("started", times=2)
    job.tell("succeed")
    assert len(job.until("done")) == 1


def test_restarts_are_not_held_against_a_job(scripted, launch):
    # With this timeout, only knowing its predecessor lets a worker take the job over.
    jobs = scripted("sqlite", worker_timeout_seconds=3600)
    server = launch(jobs.installation)
    job = jobs.queue("wait")
    for starts in range(1, MAX_CRASHES + 1):
        job.until("started", times=starts)
        server.restart()
    job.tell("succeed")
    job.until("done")
    assert not job.notes("failed")


def test_a_job_that_keeps_taking_the_whole_worker_with_it_fails(jobs):
    job = jobs.new("succeed")
    with jobs.installation.in_process(), writing() as db:
        enqueue(db, Job.SCAN, job.id)
        table = workflows()
        db.execute(update(table).where(table.c.status == "ENQUEUED").values(recovery_attempts=MAX_STARTS))
    assert f"stopped {MAX_STARTS} times" in job.until("failed")[0]
    assert not job.notes("started")


@pytest.mark.parametrize(("ending", "workers"), [("SIGINT", "1"), ("SIGTERM", "1"), ("SIGTERM", "2"), ("SIGKILL", "2")])
def test_no_process_outlives_the_server(scripted, launch, ending, workers):
    jobs = scripted("sqlite")
    server = launch(jobs.installation, "serve", "--workers", workers)
    jobs.queue("wait").until("started")
    server.process.send_signal(signal.Signals[ending])
    wait_for(lambda: not live_processes(server.process.pid), "every process to end")
    assert "Traceback" not in server.log
