"""Reading a ready dataset's rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import orjson
from sqlalchemy import bindparam, select

from outsift.base.errors import Conflict
from outsift.core.table import Column, ColumnType, Table
from outsift.datasets.models import Block, Dataset, Status
from outsift.storage.db import Db, find, reading

Item = TypeVar("Item")

_BLOCKS_A_QUERY = 200
_BLOCKS = select(Block.number, Block.content).where(
    Block.dataset_id == bindparam("dataset"),
    Block.attempt == bindparam("attempt"),
    Block.number.in_(bindparam("numbers", expanding=True)),
)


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
    for batch in batched(map(int, positions), min(1000, _BLOCKS_A_QUERY * dataset.block_rows)):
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
            for number, content in _blocks(db, dataset, batch)
            if encoded in content.decode().casefold()
            for position, cells in enumerate(orjson.loads(content), number * dataset.block_rows)
            if any(needle in cell.casefold() for cell in cells)
        }
        found += filter(hits.__contains__, batch)
        size *= 16
    return found[:limit]


def load_table(dataset_id: int, types: Sequence[ColumnType]) -> Table:
    with reading() as db:
        dataset = ready(db, dataset_id)
    cells = load_columns(dataset, range(len(types)))
    return Table(dataset.rows, tuple(map(Column, dataset.names, types, cells)))


def load_columns(dataset: Dataset, indexes: Sequence[int]) -> list[Sequence[str]]:
    """All cells of these columns. Where cells repeat, equal ones share one string."""
    repeats = [column.profile.distinct < 0.7 for column in dataset.columns]
    columns: list[list[str]] = [[] for _ in indexes]
    shared: dict[str, str] = {}
    for starts in batched(range(0, dataset.rows, dataset.block_rows), _BLOCKS_A_QUERY):
        with reading() as db:
            blocks = sorted(_blocks(db, dataset, starts))
        for _, content in blocks:
            transposed = list(zip(*orjson.loads(content), strict=True))
            for column, index in zip(columns, indexes, strict=True):
                cells = transposed[index]
                column += map(shared.setdefault, cells, cells) if repeats[index] else cells
    return list(columns)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def _rows_at(db: Db, dataset: Dataset, positions: Iterable[int]) -> dict[int, list[str]]:
    count, block_rows = dataset.rows, dataset.block_rows
    found: dict[int, list[str]] = {position: [] for position in map(int, positions) if 0 <= position < count}
    wanted: dict[int, list[int]] = {}
    for position in found:
        wanted.setdefault(position // block_rows, []).append(position)
    for number, content in _blocks(db, dataset, found):
        rows = orjson.loads(content)
        for position in wanted[number]:
            found[position] = rows[position % block_rows]
    return found


def _blocks(db: Db, dataset: Dataset, positions: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """The blocks that hold these rows, each once."""
    block_rows = dataset.block_rows
    for numbers in batched(sorted({position // block_rows for position in positions}), _BLOCKS_A_QUERY):
        key = {"dataset": dataset.id, "attempt": dataset.attempt, "numbers": numbers}
        blocks = db.connection().execute(_BLOCKS, key).all()
        if len(blocks) < len(numbers):
            raise Conflict(f"“{dataset.name}” was deleted or read anew just now.")
        yield from ((number, content) for number, content in blocks)
