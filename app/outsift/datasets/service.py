"""What an admin does with a dataset."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import IO

from sqlalchemy import func, insert, select
from sqlalchemy.exc import IntegrityError

from outsift.base.errors import Conflict, Refused
from outsift.base.settings import settings
from outsift.core.table import ColumnType
from outsift.datasets.columns import describe
from outsift.datasets.models import Chunk, Dataset, Status
from outsift.datasets.rows import load_columns, load_table, ready, rows_at, search
from outsift.reading.source import MEGABYTE, Layout, Limits
from outsift.storage.db import Db, find, writing
from outsift.storage.jobs import Job, enqueue

# Other features reach the rows through this module too.
__all__ = ["load_columns", "load_table", "ready", "rows_at", "search"]

_CHUNK_BYTES = 2 * MEGABYTE
_UNFINISHED = "The upload has not finished. If it was interrupted, delete this dataset and upload the file again."


def limits() -> Limits:
    given = settings()
    return Limits(
        given.max_upload_megabytes, given.max_rows, given.max_columns, given.max_unpacked_megabytes, given.max_documents
    )


def create(name: str, file: IO[bytes]) -> int:
    """Stores the upload in short transactions of its own, and queues the import."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    with writing() as db:
        # Failed until the last chunk is in, so that a crash leaves a true message and not an endless import.
        dataset = Dataset(name=_printable(name), status=Status.FAILED, error=_UNFINISHED)
        db.add(dataset)
    for number, content in enumerate(iter(partial(file.read, _CHUNK_BYTES), b"")):
        with writing() as db:
            find(db, Dataset, dataset.id, lock=True)
            db.execute(insert(Chunk), {"dataset_id": dataset.id, "number": number, "content": content})
    with writing() as db:
        find(db, Dataset, dataset.id, lock=True).size = size
        read_again(db, dataset.id, Layout())
    return dataset.id


def newest(db: Db, offset: int, limit: int) -> list[Dataset]:
    return list(db.scalars(select(Dataset).order_by(Dataset.id.desc()).offset(offset).limit(limit)))


def count(db: Db) -> int:
    return db.execute(select(func.count()).select_from(Dataset)).scalar_one()


def use(db: Db, dataset_id: int) -> Dataset:
    """A ready dataset, whose rows never change from now on."""
    dataset = ready(db, dataset_id, lock=True)
    dataset.in_use = True
    return dataset


def read_again(db: Db, dataset_id: int, layout: Layout) -> Dataset:
    dataset = find(db, Dataset, dataset_id, lock=True)
    if dataset.size is None:
        raise Conflict(_UNFINISHED)
    if dataset.in_use:
        raise Conflict("A session or scan has used these rows. To read the file another way, upload it again.")
    dataset.chosen_layout = asdict(layout)
    dataset.start_over(Status.IMPORTING)
    enqueue(db, Job.IMPORT, dataset.id)
    return dataset


def rename(db: Db, dataset_id: int, name: str) -> None:
    find(db, Dataset, dataset_id, lock=True).name = name


def correct_types(db: Db, dataset_id: int, types: Mapping[str, ColumnType]) -> None:
    """Sessions that have begun keep the types that they began with."""
    dataset = ready(db, dataset_id, lock=True)
    if unknown := types.keys() - dataset.names:
        raise Refused(f"There is no column “{min(unknown)}”.")
    starts = range(0, dataset.rows, max(dataset.block_rows, dataset.rows // 100))
    sample = rows_at(db, dataset_id, (start + i for start in starts for i in range(dataset.block_rows))).values()
    dataset.columns = [
        column
        if types.get(column.name, column.type) == column.type
        else describe(column.name, types[column.name], [cells[index] for cells in sample])
        for index, column in enumerate(dataset.columns)
    ]


def delete(db: Db, dataset_id: int) -> None:
    db.delete(find(db, Dataset, dataset_id, lock=True))
    try:
        db.flush()
    except IntegrityError:
        raise Conflict("This dataset has sessions or scans. Delete those first.") from None
    enqueue(db, Job.IMPORT, dataset_id)  # which finds it gone and clears away its rows


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, " ".join(name.split())))[:200].strip() or "Untitled"
