"""The import job: reads a stored upload into blocks of rows, and clears away what no dataset needs any more.

Reading is deterministic, so a job that was killed, or runs twice, reads from the top and stores what is not yet there.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, count, islice
from tempfile import TemporaryFile
from typing import IO

import orjson
from sqlalchemy import ColumnElement, delete, insert, select, tuple_

from outsift.core.features.types import LONGEST_JUDGED, infer_type, sample_step
from outsift.datasets.columns import describe
from outsift.datasets.models import Block, Chunk, Dataset, Status
from outsift.datasets.rows import batched
from outsift.datasets.service import limits
from outsift.reading.files import open_file
from outsift.reading.source import MEGABYTE, Layout, ReadError, Source
from outsift.storage.db import Db, reading, writing

_BLOCK_BYTES = 8192
_MOST_BLOCK_ROWS = 128
_TRANSACTION_BYTES = MEGABYTE


class _Superseded(Exception):
    """The dataset was deleted, finished or set to be read another way while this job ran."""


def run(dataset_id: int) -> None:
    with reading() as db:
        dataset = db.get(Dataset, dataset_id)
    if dataset and dataset.status == Status.IMPORTING:
        try:
            with TemporaryFile() as file:
                _fetch_upload(dataset, file)
                _import(dataset, file)
        except _Superseded:
            pass
    _clear_away(dataset_id)


def fail(dataset_id: int, message: str) -> None:
    with writing() as db:
        dataset = db.get(Dataset, dataset_id, with_for_update=True)
        if dataset and dataset.status == Status.IMPORTING:
            dataset.start_over(Status.FAILED, message)
    _clear_away(dataset_id)


def _fetch_upload(dataset: Dataset, file: IO[bytes]) -> None:
    for number in count():
        with reading() as db:
            chunk = db.get(Chunk, (dataset.id, number))
        if chunk is None:
            return
        file.write(chunk.content)


def _import(dataset: Dataset, file: IO[bytes]) -> None:
    try:
        source = open_file(file, Layout(**dataset.chosen_layout), limits())
        with writing() as db:
            current = _current(db, dataset)
            current.format, current.sheets, current.found_layout = source.format, source.sheets, asdict(source.layout)
        _store(dataset, source)
    except ReadError as error:
        with writing() as db:
            current = _current(db, dataset)
            current.start_over(Status.FAILED, str(error).replace("\0", ""))
            current.sheets = list(error.sheets) or current.sheets


def _store(dataset: Dataset, source: Source) -> None:
    sample: list[list[str]] = []
    rows = _sampled(source.rows, sample)
    first = list(islice(rows, 20))
    block_rows = max(1, min(_MOST_BLOCK_ROWS, _BLOCK_BYTES * len(first) // len(orjson.dumps(first))))
    for blocks, stored in _batches(chain(first, rows), block_rows):
        with writing() as db:
            current = _current(db, dataset)
            if current.rows < stored:
                key = {"dataset_id": dataset.id, "attempt": dataset.attempt}
                db.connection().execute(insert(Block), [key | {"number": n, "content": c} for n, c in blocks.items()])
                current.rows, current.block_rows, current.progress = stored, block_rows, min(1, source.progress())
    cells = list(zip(*sample, strict=True))
    columns = list(map(describe, source.names, source.types or map(infer_type, source.names, cells), cells))
    with writing() as db:
        current = _current(db, dataset)
        current.status, current.progress, current.columns, current.notes = Status.READY, 1, columns, source.notes
        current.unreadable, current.unreadable_count = source.unreadable, len(source.unreadable)


def _sampled(rows: Iterable[list[str]], sample: list[list[str]]) -> Iterator[list[str]]:
    """Passes the rows on, and leaves in `sample` those that `infer_type` would pick from them all."""
    step = 1
    for position, row in enumerate(rows):
        if position % step == 0:
            if sample_step(position + 1) > step:
                step *= 2
                del sample[1::2]
            sample.append([cell[:LONGEST_JUDGED] for cell in row])
        yield row


def _batches(rows: Iterable[list[str]], block_rows: int) -> Iterator[tuple[dict[int, bytes], int]]:
    """A transaction's worth of blocks by number, and the count of rows up to their end."""
    blocks: dict[int, bytes] = {}
    size = total = 0
    for number, block in enumerate(batched(rows, block_rows)):
        blocks[number] = orjson.dumps(block)
        size, total = size + len(blocks[number]), total + len(block)
        if size >= _TRANSACTION_BYTES:
            yield blocks, total
            blocks, size = {}, 0
    if blocks:
        yield blocks, total


def _current(db: Db, begun: Dataset) -> Dataset:
    dataset = db.get(Dataset, begun.id, with_for_update=True)
    if dataset is None or dataset.attempt != begun.attempt or dataset.status != Status.IMPORTING:
        raise _Superseded
    return dataset


def _clear_away(dataset_id: int) -> None:
    with reading() as db:
        attempt = db.scalar(select(Dataset.attempt).where(Dataset.id == dataset_id))
    if attempt is None:
        _delete_gradually(Chunk, 4, Chunk.dataset_id == dataset_id)
        _delete_gradually(Block, 500, Block.dataset_id == dataset_id)
    else:
        _delete_gradually(Block, 500, (Block.dataset_id == dataset_id) & (Block.attempt < attempt))


def _delete_gradually(model: type[Chunk | Block], at_a_time: int, which: ColumnElement[bool]) -> None:
    key = model.__table__.primary_key
    while True:
        with reading() as db:
            keys = db.execute(select(*key).where(which).order_by(*key).limit(at_a_time)).all()
        if not keys:
            return
        with writing() as db:
            db.connection().execute(delete(model).where(which, tuple_(*key) <= tuple(keys[-1])))
