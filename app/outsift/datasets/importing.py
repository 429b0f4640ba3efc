"""The import job: reads a stored upload into blocks of rows, and clears away what no dataset needs any more.

Each run is a new attempt that reads from the top, so runs that were killed or overlap never mix their rows.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

import orjson
from sqlalchemy import insert

from outsift.core.features.types import LONGEST_JUDGED, sample_step
from outsift.datasets.clearing import clear_away
from outsift.datasets.columns import describe
from outsift.datasets.models import Block, Chunk, Dataset, Status
from outsift.datasets.service import limits
from outsift.reading.files import open_file, types_of
from outsift.reading.source import MEGABYTE, Layout, ReadError, Source
from outsift.reading.vectors import add_vectors, open_vectors
from outsift.storage.db import Db, reading, writing
from outsift.storage.space import NoRoom, deleting, require_room

_BLOCK_BYTES = 8192
_MOST_BLOCK_ROWS = 128
_TRANSACTION_BYTES = MEGABYTE
_WHOLE_ROWS, _LONGEST_VECTOR = 32, 400_000
"""The sample's first rows are cut so late that the length of a vector shows."""


class _Superseded(Exception):
    """The dataset was deleted, finished or set to be read another way while this job ran."""


def run(dataset_id: int) -> None:
    with deleting() as db:
        dataset = db.get(Dataset, dataset_id, with_for_update=True)
        if dataset and dataset.status == Status.IMPORTING:
            dataset.start_over(Status.IMPORTING)
    clear_away(dataset_id)
    if dataset and dataset.status == Status.IMPORTING:
        with suppress(_Superseded), TemporaryFile() as file, NamedTemporaryFile() as vectors:
            _import(dataset, file, vectors)
        clear_away(dataset_id)


def fail(dataset_id: int, message: str) -> None:
    with deleting() as db:
        dataset = db.get(Dataset, dataset_id, with_for_update=True)
        if dataset and dataset.status == Status.IMPORTING:
            dataset.start_over(Status.FAILED, message)
    clear_away(dataset_id)


def _fetch_upload(dataset: Dataset, file: IO[bytes], vectors: IO[bytes]) -> None:
    for number in count():
        with reading() as db:
            chunk = db.get(Chunk, (dataset.id, number))
        if chunk is None:
            break
        (file if file.tell() < (dataset.size or 0) - dataset.vectors_size else vectors).write(chunk.content)
    vectors.flush()


def _import(dataset: Dataset, file: IO[bytes], vectors: IO[bytes]) -> None:
    try:
        require_room(dataset.size or 0)
        _fetch_upload(dataset, file, vectors)
        source = open_file(file, Layout(**dataset.chosen_layout), limits())
        if dataset.vectors_size:
            add_vectors(source, open_vectors(Path(vectors.name)))
        with writing() as db:
            current = _current(db, dataset)
            current.format, current.sheets, current.found_layout = source.format, source.sheets, asdict(source.layout)
        _store(dataset, source)
    except (ReadError, NoRoom) as error:
        with deleting() as db:
            current = _current(db, dataset)
            current.start_over(Status.FAILED, str(error).replace("\0", ""))
            current.sheets = list(getattr(error, "sheets", ())) or current.sheets


def _store(dataset: Dataset, source: Source) -> None:
    sample: list[list[str]] = []
    key = {"dataset_id": dataset.id, "attempt": dataset.attempt}
    for blocks, stored in _batches(_sampled(source.rows, sample)):
        require_room(sum(map(len, blocks.values())))
        with writing() as db:
            current = _current(db, dataset)
            db.connection().execute(insert(Block), [key | {"number": n, "content": c} for n, c in blocks.items()])
            current.rows, current.progress = stored, min(1, source.progress())
    cells = list(zip(*sample, strict=True))
    columns = list(map(describe, source.names, types_of(source, cells), cells, strict=True))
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
            longest = _LONGEST_VECTOR if len(sample) < _WHOLE_ROWS else LONGEST_JUDGED
            sample.append([cell[:longest] for cell in row])
        yield row


def _batches(rows: Iterable[list[str]]) -> Iterator[tuple[dict[int, bytes], int]]:
    """A transaction's worth of blocks by their first row, and the count of rows up to their end."""
    blocks: dict[int, bytes] = {}
    size = total = 0
    for block in _blocks(rows):
        blocks[total] = b"[%b]" % b",".join(block)
        size, total = size + len(blocks[total]), total + len(block)
        if size >= _TRANSACTION_BYTES:
            yield blocks, total
            blocks, size = {}, 0
    if blocks:
        yield blocks, total


def _blocks(rows: Iterable[list[str]]) -> Iterator[list[bytes]]:
    """Cut by their bytes, so that fetching a short row never costs the reading of a long one."""
    block: list[bytes] = []
    size = 0
    for row in map(orjson.dumps, rows):
        if block and (size + len(row) > _BLOCK_BYTES or len(block) == _MOST_BLOCK_ROWS):
            yield block
            block, size = [], 0
        block.append(row)
        size += len(row)
    if block:
        yield block


def _current(db: Db, begun: Dataset) -> Dataset:
    dataset = db.get(Dataset, begun.id, with_for_update=True)
    if dataset is None or dataset.attempt != begun.attempt or dataset.status != Status.IMPORTING:
        raise _Superseded
    return dataset
