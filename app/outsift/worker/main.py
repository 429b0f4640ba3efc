"""The worker's process: DBOS hands it jobs, and it keeps watch over the queues and the other workers."""

import os
import threading
import time
from contextlib import closing
from typing import NoReturn

import structlog
from dbos import DBOS, DBOSPortableJSONSerializer

from outsift.base.faults import passing_fault
from outsift.base.logs import configure_logs
from outsift.base.settings import settings
from outsift.notifications import sending
from outsift.storage.db import engine, reading
from outsift.storage.jobs import APPLICATION, APPLICATION_VERSION, WORKFLOW, Job, Queue, workflows
from outsift.storage.models import Worker
from outsift.storage.schema import migrate
from outsift.worker import liveness, running

log = structlog.get_logger(__name__)

MAX_STARTS = 20
"""How often a job may be cut short by the end of its whole worker, which is usually someone's restart."""
_GLANCE_SECONDS = 0.025


@DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)  # at its own cap, DBOS drops a job without a word
def _job(name: str, id: int) -> None:
    _attempt(name, id)


@DBOS.step()  # outside a step, DBOS would answer each later attempt with the status that the first one read
def _attempt(name: str, id: int) -> None:
    starts, queue, is_known = _standing()
    if not is_known:
        _give_up()
    failure = f"The worker was stopped {MAX_STARTS} times during this work." if starts > MAX_STARTS else None
    running.take(Job[name], id, queue, failure)


def _standing() -> tuple[int, str | None, bool]:
    """How often the present job has been started, its queue, and whether this worker's heartbeat is still on record."""
    assert DBOS.workflow_id is not None
    try:
        status = DBOS.get_workflow_status(DBOS.workflow_id)
        with reading() as db:
            is_known = db.get(Worker, DBOS.executor_id) is not None
    except Exception as error:
        if passing_fault(error):
            return 0, None, True
        raise
    return (status.recovery_attempts or 0, status.queue_name, is_known) if status else (0, None, is_known)


def _give_up() -> NoReturn:
    log.warning("this worker was taken for dead, or a backup was restored; making way for a new one")
    os._exit(1)


def work() -> NoReturn:
    """Take jobs until the process ends."""
    configure_logs()
    migrate()
    heartbeat = liveness.Heartbeat()
    _launch(heartbeat.id)
    threading.Thread(target=_wake_queues, daemon=True).start()
    threading.Thread(target=sending.keep_notifying, daemon=True).start()
    log.info("worker started", worker=heartbeat.id)
    while True:
        try:
            if not heartbeat.beat():
                _give_up()
            _take_over(heartbeat.dead_workers())
            _delete_finished()
        except Exception as error:
            if not (fault := passing_fault(error)):
                raise
            log.warning("no heartbeat", cause=fault)
        time.sleep(liveness.BEAT_SECONDS)


def _launch(worker_id: str) -> None:
    DBOS(
        config={
            "name": APPLICATION,
            "application_version": APPLICATION_VERSION,
            "executor_id": worker_id,
            "system_database_url": engine().url.render_as_string(hide_password=False),
            "serializer": DBOSPortableJSONSerializer(),
            "sys_db_pool_size": 6,
            "run_migrations": False,
            "log_level": "WARNING",
        }
    )
    DBOS.launch()
    for queue in Queue:
        DBOS.register_queue(queue.value, worker_concurrency=settings().worker_jobs, polling_interval_sec=5)


def _take_over(dead: list[str]) -> None:
    if dead:
        liveness.forget(dead)  # first, so that one who is only slow stops at its next beat
        moved = DBOS.recover_workflows(dead)
        log.info("took over from dead workers", workers=dead, jobs=len(moved))


def _delete_finished() -> None:
    ended = ["SUCCESS", "ERROR", "CANCELLED"]
    finished = DBOS.list_workflows(status=ended, limit=500, load_input=False, load_output=False)
    if finished:
        DBOS.delete_workflows([workflow.workflow_id for workflow in finished])


def _wake_queues() -> None:
    """Tell DBOS as soon as a job is waiting. Its own listing, asked this often, would keep an idle worker busy."""
    query = f"SELECT DISTINCT queue_name FROM {workflows().fullname} WHERE status = 'ENQUEUED'"
    while True:
        try:
            pooled = engine().raw_connection()
            pooled.detach()
            assert pooled.dbapi_connection is not None
            with closing(pooled.dbapi_connection) as connection:
                engine().dialect.set_isolation_level(connection, "AUTOCOMMIT")
                cursor = connection.cursor()
                while True:
                    cursor.execute(query)
                    for (queue,) in cursor.fetchall():
                        DBOS.wake_queue(queue)
                    time.sleep(_GLANCE_SECONDS)
        except Exception as error:
            log.debug("cannot watch the queues", cause=repr(error))
            time.sleep(1)
