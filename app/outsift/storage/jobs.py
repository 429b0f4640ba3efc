"""Queueing work for a worker. Each job is one DBOS workflow, kept in the application's own database."""

import uuid
from datetime import timedelta
from enum import StrEnum
from functools import cache

import sqlalchemy as sa
from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from outsift.base.settings import settings
from outsift.storage.db import Db, engine, now
from outsift.storage.models import Worker

APPLICATION = "outsift"
WORKFLOW = "job"
# DBOS runs a workflow only on the version that queued it. A job is just a name and an id, which any release can run.
APPLICATION_VERSION = "1"


class Queue(StrEnum):
    """Each has its own places in a worker, so that short work never waits for long work."""

    QUICK = "quick"
    """The steps of sessions, which annotators wait for."""
    LARGE_STEPS = "large_steps"
    SHORT = "short"
    """Imports, scans and maps."""
    LONG = "long"
    ERASING = "erasing"


class Job(StrEnum):
    """Each value names a module with `run(id)` and `fail(id, message)`."""

    IMPORT = "outsift.datasets.importing"
    ERASE = "outsift.datasets.erasing"
    STEP = "outsift.sessions.transition"
    SCAN = "outsift.scans.running"
    MAP = "outsift.sessions.results.mapping"
    SIMULATED_VOTES = "outsift.samples.voting"

    @property
    def queue(self) -> Queue:
        """Where it is queued. A worker that finds its dataset large moves it on."""
        if self is Job.ERASE:
            return Queue.ERASING
        return Queue.QUICK if self in (Job.STEP, Job.SIMULATED_VOTES) else Queue.SHORT


@cache
def _client(database: sa.Engine) -> DBOSClient:
    return DBOSClient(
        system_database_engine=database,
        serializer=DBOSPortableJSONSerializer(),
        application_name=APPLICATION,
        lazy=True,
    )


def enqueue(db: Db, job: Job, id: int, queue: Queue | None = None) -> None:
    """Have a worker run the job once this transaction commits, and never if it does not."""
    options: EnqueueOptions = {
        "workflow_name": WORKFLOW,
        "workflow_id": f"{job.name}:{id}:{uuid.uuid4().hex}",
        "queue_name": (queue or job.queue).value,
        "app_version": APPLICATION_VERSION,
    }
    _client(engine()).enqueue_in_transaction(db, options, job.name, id)


def workflows() -> sa.TableClause:
    """DBOS's table of workflows, for what its API has no call for: counting, and joining our own transactions."""
    columns = ("workflow_uuid", "status", "queue_name", "executor_id", "recovery_attempts", "created_at")
    schema = None if engine().dialect.name == "sqlite" else "dbos"
    return sa.table("workflow_status", *map(sa.column, columns), schema=schema)


def cancel_all(db: Db) -> int:
    """Empty the queues. Returns how many jobs a worker had already taken."""
    table = workflows()
    cancel = sa.update(table).values(status="CANCELLED")
    db.execute(cancel.where(table.c.status == "ENQUEUED"))
    return len(db.execute(cancel.where(table.c.status == "PENDING").returning(table.c.workflow_uuid)).all())


def unfinished(db: Db) -> list[tuple[Job, int]]:
    """The jobs that are waiting or running, oldest first."""
    table = workflows().c
    query = sa.select(table.workflow_uuid).where(table.status.in_(("ENQUEUED", "PENDING"))).order_by(table.created_at)
    return [(Job[name], int(id)) for name, id, _ in (key.split(":") for key in db.scalars(query))]


def live_workers(db: Db) -> int:
    recently = now() - timedelta(seconds=settings().worker_timeout_seconds)
    return db.scalar(sa.select(sa.func.count()).where(Worker.seen_at > recently)) or 0
