"""Running one job to its end: which process it gets, when it is tried again, and when it fails."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

import structlog

from outsift.base.faults import passing_fault
from outsift.storage.db import writing
from outsift.storage.jobs import Job, Queue, enqueue
from outsift.worker import subjects
from outsift.worker.processes import Ending, JobProcess, Outcome

log = structlog.get_logger(__name__)

MAX_CRASHES = 3
MAX_FAULTS = 20
_LONGEST_WAIT_SECONDS = 10
_REMEMBERED = 200


class _Pool:
    """Processes for sessions' jobs. A session keeps to one, as far as it can, since that has its features in memory."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._idle: list[tuple[JobProcess, deque[int]]] = []
        self._busy: set[int] = set()

    @contextmanager
    def process_for(self, session_id: int) -> Iterator[JobProcess]:
        with self._changed:
            # A step queues its successor just before it returns. That one waits, rather than start cold elsewhere.
            self._changed.wait_for(lambda: session_id not in self._busy)
            self._busy.add(session_id)
            self._idle.sort(key=lambda entry: session_id in entry[1])
            process, recent = self._idle.pop() if self._idle else (JobProcess(), deque(maxlen=_REMEMBERED))
        if session_id not in recent:
            recent.append(session_id)
        try:
            yield process
        finally:
            with self._changed:
                self._busy.remove(session_id)
                self._idle.append((process, recent))
                self._changed.notify_all()


_pools = {Queue.QUICK: _Pool(), Queue.LARGE_STEPS: _Pool()}
_CAUSES = {
    Ending.CRASH: f"This work stopped its worker {MAX_CRASHES} times. The likeliest cause is too little memory.",
    Ending.FROZEN: f"This work froze, and was given up after {MAX_CRASHES} tries.",
}


def take(job: Job, id: int, taken_from: str | None, failure: str | None = None) -> None:
    """Run the job, or move it to the queue for its size. With `failure`, only record that."""
    while True:
        try:
            size = subjects.size(job, id)
            queue = subjects.queue_for(job, size)
            if queue in (job.queue, taken_from) or failure:
                break
            with writing() as db:
                return enqueue(db, job, id, queue)
        except Exception as error:
            if not passing_fault(error):
                raise
            time.sleep(1)
    # Any job but a session's gets a new process, whose end gives the memory back.
    with _pools[queue].process_for(id) if queue in _pools else closing(JobProcess()) as process:
        return _run(process, job, id, failure, has_subject=size is not None)


def _is_wanted(job: Job, id: int, has_subject: bool) -> bool | None:
    try:
        return subjects.size(job, id) is not None or not has_subject
    except Exception:  # whatever keeps us from looking is no reason to end the job
        return None


def _run(process: JobProcess, job: Job, id: int, failure: str | None, has_subject: bool) -> None:
    """Return once the job has succeeded, its failure is on record, or what it works on is deleted."""
    started = time.monotonic()
    crashes = faults = 0
    call = partial(process.call, job.value, wanted=partial(_is_wanted, job, id, has_subject))
    while True:
        outcome = Outcome(Ending.ERROR, failure) if failure else call("run", id)
        if outcome.ending in (Ending.DONE, Ending.UNWANTED):
            event = "job done" if outcome.ending is Ending.DONE else "job stopped, as its subject was deleted"
            log.info(event, job=job.name, id=id, seconds=round(time.monotonic() - started, 3))
            return
        crashes += outcome.ending in _CAUSES
        faults += outcome.ending is Ending.PASSING_FAULT
        message = _CAUSES.get(outcome.ending, outcome.message)
        # While the database is out, the failure cannot be recorded either, so a job outlasts any outage.
        hopeless = outcome.ending is Ending.ERROR or crashes >= MAX_CRASHES or faults >= MAX_FAULTS
        if hopeless and call("fail", id, message).ending in (Ending.DONE, Ending.ERROR):
            log.error("job failed", job=job.name, id=id, cause=message)
            return
        cause = outcome.message or outcome.ending.name.lower()
        log.warning("job interrupted; trying again", job=job.name, id=id, cause=cause)
        time.sleep(min(faults + max(0, crashes - 1) + hopeless, _LONGEST_WAIT_SECONDS))
