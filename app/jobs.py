"""Queueing work for a worker."""

from enum import StrEnum

from app.db import Db


class Job(StrEnum):
    """Each value names a module with `run(id)` and `fail(id, message)`."""

    IMPORT = "app.datasets.importing"
    STEP = "app.sessions.transition"
    SCAN = "app.scans.running"
    MAP = "app.results.mapping"
    SIMULATED_VOTES = "app.samples.voting"


def enqueue(db: Db, job: Job, id: int) -> None:
    """Have a worker run the job once this transaction commits, and never if it does not."""
    raise NotImplementedError
