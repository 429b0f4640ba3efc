"""Deleting uploads and rows that no dataset needs any more, in transactions so short that answers hardly wait."""

from itertools import accumulate

from sqlalchemy import ColumnElement, delete, func, select, tuple_

from outsift.datasets.models import Block, Chunk, Dataset
from outsift.reading.source import MEGABYTE
from outsift.storage.db import reading
from outsift.storage.space import deleting

_TRANSACTION_BYTES = 4 * MEGABYTE


def clear_away(dataset_id: int) -> None:
    """All of a deleted dataset, or else the rows of its earlier attempts."""
    with reading() as db:
        attempt = db.scalar(select(Dataset.attempt).where(Dataset.id == dataset_id))
    if attempt is None:
        clear_upload(dataset_id)
        _delete_gradually(Block, Block.dataset_id == dataset_id)
    else:
        _delete_gradually(Block, (Block.dataset_id == dataset_id) & (Block.attempt < attempt))


def clear_upload(dataset_id: int) -> None:
    _delete_gradually(Chunk, Chunk.dataset_id == dataset_id)


def _delete_gradually(model: type[Chunk | Block], which: ColumnElement[bool]) -> None:
    key = model.__table__.primary_key
    while True:
        with reading() as db:
            found = db.execute(select(func.length(model.content), *key).where(which).order_by(*key).limit(500)).all()
        if not found:
            return
        sizes = accumulate(row[0] for row in found)
        last = next((row for row, size in zip(found, sizes, strict=True) if size >= _TRANSACTION_BYTES), found[-1])
        with deleting() as db:
            db.connection().execute(delete(model).where(which, tuple_(*key) <= tuple(last[1:])))
