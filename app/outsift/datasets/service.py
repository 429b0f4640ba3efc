"""What an admin does with a dataset."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from itertools import chain
from typing import IO, Any

from sqlalchemy import Row, desc, func, insert, literal, select, union_all
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from outsift.base.errors import Conflict, Refused
from outsift.base.settings import settings
from outsift.core.table import ColumnType
from outsift.datasets.clearing import clear_upload
from outsift.datasets.columns import SPELLINGS, Spelling, describe
from outsift.datasets.models import USES, Chunk, Dataset, Status
from outsift.datasets.rows import edition, load_columns, load_table, ready, rows_at, search
from outsift.reading.source import MEGABYTE, Layout, Limits
from outsift.storage.db import Db, find, reading, writing
from outsift.storage.jobs import Job, enqueue
from outsift.storage.space import deleting, require_room

# Other features reach the rows through this module too.
__all__ = ["edition", "load_columns", "load_table", "ready", "rows_at", "search"]

_CHUNK_BYTES = 2 * MEGABYTE
_SAMPLE_BYTES = MEGABYTE
_UNFINISHED = "The upload has not finished. If it was interrupted, delete this dataset and upload the file again."
_IN_USE = "A session or scan relies on these rows. To read them another way, delete it or upload the file again."


def limits() -> Limits:
    given = settings()
    return Limits(
        given.max_upload_megabytes, given.max_rows, given.max_columns, given.max_unpacked_megabytes, given.max_documents
    )


def create(name: str, file: IO[bytes], vectors: IO[bytes] | None = None) -> int:
    """Stores the upload in short transactions of its own, and queues the import. `vectors` is an .npy file."""
    files = [file, vectors] if vectors else [file]
    size, vectors_size = sum(map(_size, files)), _size(vectors) if vectors else 0
    if vectors and not vectors_size:
        raise Refused("The file of vectors is empty.")
    require_room(2 * size + 2 * vectors_size)  # for the files, and for their rows, in which numbers are text
    with writing() as db:
        # Failed until the last chunk is in, so that a crash leaves a true message and not an endless import.
        dataset = Dataset(name=_printable(name), status=Status.FAILED, error=_UNFINISHED, vectors_size=vectors_size)
        db.add(dataset)
    try:
        _store_upload(dataset.id, files, size)
    except Exception:
        with suppress(SQLAlchemyError, Refused):  # what is left then can be deleted like any dataset
            clear_upload(dataset.id)
            with deleting() as db:
                delete(db, dataset.id)
        raise
    return dataset.id


def _size(file: IO[bytes]) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def _store_upload(dataset_id: int, files: Sequence[IO[bytes]], size: int) -> None:
    chunks = chain.from_iterable(iter(partial(file.read, _CHUNK_BYTES), b"") for file in files)
    for number, content in enumerate(chunks):
        require_room(len(content))
        with writing() as db:
            find(db, Dataset, dataset_id, lock=True)
            db.execute(insert(Chunk), {"dataset_id": dataset_id, "number": number, "content": content})
    with writing() as db:
        find(db, Dataset, dataset_id, lock=True).size = size
        read_again(db, dataset_id, Layout())


def newest(db: Db, offset: int, limit: int) -> list[Dataset]:
    return list(db.scalars(select(Dataset).order_by(Dataset.id.desc()).offset(offset).limit(limit)))


def count(db: Db) -> int:
    return db.execute(select(func.count()).select_from(Dataset)).scalar_one()


def use(db: Db, dataset_id: int) -> Dataset:
    """A ready dataset, locked so that its rows stay as they are until the new session or scan holds them."""
    return ready(db, dataset_id, lock=True)


def uses(db: Db, dataset_id: int) -> Sequence[Row[Any]]:
    """Its sessions and scans, the newest first: `what`, `id`, `name` and `created_at`."""
    each = (
        select(literal(what).label("what"), use).where(use.c.dataset_id == dataset_id) for what, use in USES.items()
    )
    return db.execute(union_all(*each).order_by(desc("created_at"))).all()


def read_again(db: Db, dataset_id: int, layout: Layout) -> Dataset:
    dataset = find(db, Dataset, dataset_id, lock=True)
    if dataset.size is None:
        raise Conflict(_UNFINISHED)
    if dataset.in_use:
        raise Conflict(_IN_USE)
    dataset.chosen_layout = asdict(layout)
    dataset.start_over(Status.IMPORTING)
    enqueue(db, Job.IMPORT, dataset.id)
    return dataset


def rename(db: Db, dataset_id: int, name: str) -> None:
    find(db, Dataset, dataset_id, lock=True).name = name


def correct_columns(dataset_id: int, types: Mapping[str, ColumnType], spellings: Mapping[str, Spelling]) -> Dataset:
    """Sessions that have begun keep the types that they began with. Rows are read before anything is locked."""
    with reading() as db:
        found = ready(db, dataset_id)
    if unknown := (types.keys() | spellings.keys()) - set(found.names):
        raise Refused(f"There is no column “{min(unknown)}”.")
    sample, changed = _sample(found), {}
    for index, column in enumerate(found.columns):
        type, spelling = types.get(column.name, column.type), spellings.get(column.name, column.spelling)
        if column.name in spellings and spelling not in SPELLINGS.get(type, ()):
            raise Refused(f"“{column.name}” is of the type {type}, to which {spelling} does not apply.")
        if (type, spelling) != (column.type, column.spelling):
            cells = load_columns(found, [index])[0] if type is ColumnType.LABEL else [row[index] for row in sample]
            changed[index] = describe(column.name, type, cells, spelling)
    with writing() as db:
        dataset = ready(db, dataset_id, lock=True)
        if dataset.attempt != found.attempt:
            raise Conflict(f"“{dataset.name}” was read anew just now.")
        # A session reads its labels once, by the spelling that it began with.
        if not set(spellings.values()) <= SPELLINGS[ColumnType.LABEL] and dataset.in_use:
            raise Conflict(_IN_USE)
        dataset.columns = [changed.get(index, column) for index, column in enumerate(dataset.columns)]
        db.flush()
        db.refresh(dataset, ["in_use"])
    return dataset


def _sample(dataset: Dataset) -> list[list[str]]:
    run = max(1, min(40, _SAMPLE_BYTES // 100 * dataset.rows // (dataset.size or 1)))  # rows side by side share a block
    starts = range(0, dataset.rows, max(run, dataset.rows // 100))
    with reading() as db:
        return list(rows_at(db, dataset.id, (start + i for start in starts for i in range(run))).values())


def delete(db: Db, dataset_id: int) -> None:
    db.delete(find(db, Dataset, dataset_id, lock=True))
    try:
        db.flush()
    except IntegrityError:
        raise Conflict("This dataset has sessions or scans. Delete those first.") from None
    enqueue(db, Job.ERASE, dataset_id)


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, " ".join(name.split())))[:200].strip() or "Untitled"
