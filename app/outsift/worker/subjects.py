"""What the worker knows of the dataset, session or scan that a job works on."""

from typing import NamedTuple

from sqlalchemy import func, select

from outsift.datasets.models import Dataset
from outsift.reading.source import MEGABYTE
from outsift.scans.models import Scan
from outsift.sessions.models import Session
from outsift.storage.db import reading
from outsift.storage.jobs import Job, Queue


class Size(NamedTuple):
    rows: int
    bytes: int


# Up to these sizes, a job takes seconds at most.
_LARGEST = {Queue.QUICK: Size(20_000, 10 * MEGABYTE), Queue.SHORT: Size(1000, 2 * MEGABYTE)}
_BEYOND = {Queue.QUICK: Queue.LARGE_STEPS, Queue.SHORT: Queue.LONG}


def size(job: Job, id: int) -> Size | None:
    """That of its dataset, or None if what the job works on has been deleted."""
    query = select(Dataset.rows, func.coalesce(Dataset.size, 0))
    if job in (Job.IMPORT, Job.ERASE):
        query = query.where(Dataset.id == id)
    else:
        subject = Scan if job is Job.SCAN else Session
        query = query.join(subject, subject.dataset_id == Dataset.id).where(subject.id == id)
    with reading() as db:
        found = db.execute(query).first()
    return Size(*found) if found else None


def queue_for(job: Job, size: Size | None) -> Queue:
    def is_beyond(queue: Queue) -> bool:
        largest = _LARGEST.get(queue)
        return bool(size and largest and (size.rows > largest.rows or size.bytes > largest.bytes))

    if job is Job.MAP and is_beyond(Queue.QUICK):
        return Queue.LARGE_STEPS  # the session's process has the features, which would take as much memory again
    return _BEYOND[job.queue] if is_beyond(job.queue) else job.queue
