"""Running one job to its end: which process it gets, when it is tried again, and when it fails."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager

import structlog

from outsift.storage.jobs import Job, Queue
from outsift.worker.processes import Ending, JobProcess, Outcome

log = structlog.get_logger(__name__)

MAX_CRASHES = 3
MAX_FAULTS = 20
_LONGEST_WAIT_SECONDS = 10
_REMEMBERED = 3


class _Pool:
    """Processes for the quick jobs. A session keeps to one, as far as it can, since that has its features in memory."""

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


_pool = _Pool()


def run(job: Job, id: int, failure: str | None = None) -> None:
    """Return once the job has succeeded or its failure is on record. With `failure`, only record that."""
    started = time.monotonic()
    crashes = faults = 0
    # A long job gets a new process, whose end gives the memory back.
    with _pool.process_for(id) if job.queue is Queue.QUICK else closing(JobProcess()) as process:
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
            if hopeless and process.call(job.value, "fail", id, message).ending in (Ending.DONE, Ending.ERROR):
                log.error("job failed", job=job.name, id=id, cause=message)
                return
            log.warning("job interrupted; trying again", job=job.name, id=id, cause=outcome.message or "a crash")
            time.sleep(min(faults + max(0, crashes - 1) + hopeless, _LONGEST_WAIT_SECONDS))
