"""Adding a sample as a dataset, and starting its session or scan."""

import csv
import io
import re
from enum import StrEnum
from itertools import chain, count

from sqlalchemy import select

from outsift.accounts import service as accounts
from outsift.accounts.models import Role, User
from outsift.base.errors import NotFound
from outsift.datasets import service as datasets
from outsift.datasets.models import Dataset
from outsift.samples import collection, table
from outsift.scans import service as scans
from outsift.scans.forms import NewScan
from outsift.scans.models import Scan
from outsift.sessions import service as sessions
from outsift.sessions.forms import NewSession
from outsift.sessions.models import Session
from outsift.storage.db import Db, reading

SIMULATED_NAMES = ("Sam (simulated)", "Sue (simulated)")


class Sample(StrEnum):
    TABLE = "table"
    COLLECTION = "collection"


def as_csv(sample: Sample) -> bytes:
    source = table if sample is Sample.TABLE else collection
    text = io.StringIO()
    csv.writer(text).writerows([source.HEADER, *source.rows()])
    return text.getvalue().encode()


def add_dataset(sample: Sample) -> int:
    """Repeats are numbered from 2."""
    name = table.NAME if sample is Sample.TABLE else collection.NAME
    with reading() as db:
        taken = set(db.scalars(select(Dataset.name).where(Dataset.name.startswith(name))))
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return datasets.create(next(each for each in names if each not in taken), io.BytesIO(as_csv(sample)))


def start_session(db: Db, admin: User, dataset_id: int) -> Session:
    """The admin annotates beside two simulated annotators. A repeat gives the same session."""
    dataset = _sample_dataset(db, dataset_id, table.NAME)
    if started := db.scalar(select(Session).filter_by(dataset_id=dataset.id, sample=True)):
        return started
    team = [admin, *(_simulated(db, name) for name in SIMULATED_NAMES)]
    new = NewSession(
        dataset_id=dataset.id,
        name=table.TITLE + dataset.name.removeprefix(table.NAME),
        annotators=[user.id for user in team],
        meaning=table.MEANING,
        guidelines=table.GUIDELINES,
    )
    return sessions.create(db, new, sample=True)


def start_scan(db: Db, dataset_id: int) -> Scan:
    """A repeat gives the same scan."""
    dataset = _sample_dataset(db, dataset_id, collection.NAME)
    started = db.scalar(select(Scan).filter_by(dataset_id=dataset.id))
    new = NewScan(dataset_id=dataset.id, text_column="text", folder_column="folder")
    return started or scans.create(db, new)


def _sample_dataset(db: Db, dataset_id: int, name: str) -> Dataset:
    dataset = datasets.use(db, dataset_id)
    if not re.fullmatch(rf"{re.escape(name)}( \d+)?", dataset.name):
        raise NotFound(f"“{dataset.name}” is not that sample.")
    return dataset


def _simulated(db: Db, name: str) -> User:
    found = db.scalar(select(User).filter_by(name=name, simulated=True))
    return found or accounts.add_user(db, name, Role.ANNOTATOR, simulated=True)
