"""Running one job to its end: which process it gets, when it is tried again, and when it fails."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from app.jobs import Job, Queue
from app.worker.processes import Ending, JobProcess, Outcome

log = structlog.get_logger(__name__)

MAX_CRASHES = 3
MAX_FAULTS = 20
_LONGEST_WAIT_SECONDS = 10

# Quick jobs keep their processes, which hold sessions' features. The key is the id that a process last worked on.
_idle: list[tuple[int, JobProcess]] = []
_idle_lock = threading.Lock()


@contextmanager
def _process_for(job: Job, id: int) -> Iterator[JobProcess]:
    if job.queue is Queue.LONG:
        process = JobProcess()
        try:
            yield process
        finally:
            process.stop()  # gives its memory back
        return
    with _idle_lock:
        _idle.sort(key=lambda entry: entry[0] == id)
        process = _idle.pop()[1] if _idle else JobProcess()
    try:
        yield process
    finally:
        with _idle_lock:
            _idle.append((id, process))


def run(job: Job, id: int, failure: str | None = None) -> None:
    """Return once the job has succeeded or its failure is on record. With `failure`, only record that."""
    started = time.monotonic()
    crashes = faults = 0
    with _process_for(job, id) as process:
        while True:
            outcome = Outcome(Ending.ERROR, failure) if failure else process.call(job.value, "run", id)
            if outcome.ending is Ending.DONE:
                log.info("job done", job=job.name, id=id, seconds=round(time.monotonic() - started, 3))
                return
            crashes += outcome.ending is Ending.CRASH
            faults += outcome.ending is Ending.PASSING_FAULT
            message = outcome.message or (
                f"This work stopped its worker {crashes} times. The likeliest cause is too little memory."
            )
            # While the database is out, the failure cannot be recorded either, so a job outlasts any outage.
            hopeless = outcome.ending is Ending.ERROR or crashes >= MAX_CRASHES or faults >= MAX_FAULTS
            if hopeless and process.call(job.value, "fail", id, message).ending is not Ending.PASSING_FAULT:
                log.error("job failed", job=job.name, id=id, cause=message)
                return
            log.warning("job interrupted; trying again", job=job.name, id=id, cause=outcome.message or "a crash")
            time.sleep(min(faults + hopeless, _LONGEST_WAIT_SECONDS))
