"""Reading a ready dataset's rows."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import batched, islice

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from outsift.base.errors import Conflict
from outsift.core.table import Column, ColumnType, Table
from outsift.datasets.models import Block, Dataset, Status
from outsift.storage.db import Db, find, reading

_BLOCKS_A_QUERY = 200
_BLOCKS = select(Block.number, Block.content).where(
    Block.dataset_id == bindparam("dataset"),
    Block.attempt == bindparam("attempt"),
    Block.number.in_(bindparam("numbers", expanding=True)),
)
_REMEMBERED_DATASETS = 64
_known_starts: dict[tuple[int, int, datetime], NDArray[np.int32]] = {}


def ready(db: Db, dataset_id: int, *, lock: bool = False) -> Dataset:
    dataset = find(db, Dataset, dataset_id, lock=lock)
    if dataset.status == Status.IMPORTING:
        raise Conflict(f"“{dataset.name}” is still being imported.")
    if dataset.status == Status.FAILED:
        raise Conflict(f"“{dataset.name}” could not be imported. {dataset.error}")
    return dataset


def rows_at(db: Db, dataset_id: int, positions: Iterable[int]) -> dict[int, list[str]]:
    """The cells of these rows, in the order asked for. Positions past the end are left out."""
    return _rows_at(db, ready(db, dataset_id), positions)


def stream(dataset: Dataset, positions: Iterable[int]) -> Iterator[tuple[int, list[str]]]:
    """These rows in this order, holding few at a time and no transaction in between."""
    with reading() as db:
        rows_a_block = dataset.rows // len(_starts(db, dataset))
    for batch in batched(map(int, positions), min(1000, _BLOCKS_A_QUERY * rows_a_block)):
        with reading() as db:
            found = _rows_at(db, dataset, batch)
        yield from ((position, found[position]) for position in batch)


def search(db: Db, dataset_id: int, text: str, among: Iterable[int], limit: int) -> list[int]:
    """The first rows of `among` with the text in a cell, whatever its case."""
    dataset = ready(db, dataset_id)
    needle = text.casefold()
    encoded = orjson.dumps(needle).decode()[1:-1]
    remaining = map(int, among)
    found: list[int] = []
    size = 256  # A common word is found at once. For a rare one, growing batches keep down the passes over the blocks.
    while len(found) < limit and (batch := list(islice(remaining, size))):
        hits = {
            position
            for start, content in _blocks(db, dataset, batch)
            if encoded in content.decode().casefold()
            for position, cells in enumerate(orjson.loads(content), start)
            if any(needle in cell.casefold() for cell in cells)
        }
        found += filter(hits.__contains__, batch)
        size *= 16
    return found[:limit]


def edition(dataset_id: int) -> Hashable:
    """Part of the key of anything cached from `load_table`: once its sessions are gone, a dataset may be read anew."""
    with reading() as db:
        dataset = ready(db, dataset_id)
    return dataset.created_at, dataset.attempt, *(column.get("spelling") for column in dataset.stored_columns)


def load_table(dataset_id: int, types: Sequence[ColumnType]) -> Table:
    """Where the admin chose a column's spelling, its cells come in one that cannot be misread."""
    with reading() as db:
        dataset = ready(db, dataset_id)
    found = zip(dataset.columns, types, load_columns(dataset, range(len(types))), strict=True)
    return Table(dataset.rows, tuple(Column(c.name, type, c.respelled(cells, type)) for c, type, cells in found))


def load_vector_columns(dataset: Dataset) -> list[Sequence[str]]:
    indexes = [index for index, type in enumerate(dataset.types) if type is ColumnType.VECTOR]
    return load_columns(dataset, indexes) if indexes else []


def load_columns(dataset: Dataset, indexes: Sequence[int]) -> list[Sequence[str]]:
    """All cells of these columns. Where cells repeat, equal ones share one string."""
    repeats = [column.profile.distinct < 0.7 for column in dataset.columns]
    columns: list[list[str]] = [[] for _ in indexes]
    shared: dict[str, str] = {}
    with reading() as db:
        all_starts = _starts(db, dataset).tolist()
    for starts in batched(all_starts, _BLOCKS_A_QUERY):
        with reading() as db:
            blocks = sorted(_blocks(db, dataset, starts))
        for _, content in blocks:
            transposed = list(zip(*orjson.loads(content), strict=True))
            for column, index in zip(columns, indexes, strict=True):
                cells = transposed[index]
                column += map(shared.setdefault, cells, cells, strict=True) if repeats[index] else cells
    return list(columns)


def in_blocks(db: Db, dataset_id: int) -> Iterator[list[list[str]]]:
    """All rows in order, a block at a time."""
    dataset = ready(db, dataset_id)
    for starts in batched(_starts(db, dataset).tolist(), _BLOCKS_A_QUERY):
        yield from (orjson.loads(content) for _, content in sorted(_blocks(db, dataset, starts)))


def _rows_at(db: Db, dataset: Dataset, positions: Iterable[int]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {position: [] for position in map(int, positions) if 0 <= position < dataset.rows}
    wanted: dict[int, list[int]] = {}
    for position, start in zip(found, _starts_of(db, dataset, found), strict=True):
        wanted.setdefault(start, []).append(position)
    for start, content in _blocks(db, dataset, wanted):
        rows = orjson.loads(content)
        for position in wanted[start]:
            found[position] = rows[position - start]
    return found


def _blocks(db: Db, dataset: Dataset, positions: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The blocks that hold these rows, each once, with the position of its first row."""
    unit = dataset.block_rows
    for starts in batched(sorted(set(_starts_of(db, dataset, positions))), _BLOCKS_A_QUERY):
        key = {"dataset": dataset.id, "attempt": dataset.attempt, "numbers": [start // unit for start in starts]}
        blocks = db.connection().execute(_BLOCKS, key).all()
        if len(blocks) < len(starts):
            raise _gone(dataset)
        yield from ((number * unit, content) for number, content in blocks)


def _starts_of(db: Db, dataset: Dataset, positions: Iterable[int]) -> list[int]:
    starts = _starts(db, dataset)
    return starts[np.searchsorted(starts, np.fromiter(positions, np.int32), "right") - 1].tolist()


def _starts(db: Db, dataset: Dataset) -> NDArray[np.int32]:
    """Each block's first row. These never change within an attempt, so a process reads them once."""
    key = dataset.id, dataset.attempt, dataset.created_at
    if (starts := _known_starts.get(key)) is None:
        numbers = select(Block.number).filter_by(dataset_id=dataset.id, attempt=dataset.attempt).order_by(Block.number)
        starts = np.array(db.connection().scalars(numbers).all(), np.int32) * dataset.block_rows
        if not len(starts) or starts[0]:  # blocks are cleared away from the first on
            raise _gone(dataset)
        if len(_known_starts) >= _REMEMBERED_DATASETS:
            _known_starts.clear()
        _known_starts[key] = starts
    return starts


def _gone(dataset: Dataset) -> Conflict:
    return Conflict(f"“{dataset.name}” was deleted or read anew just now.")
