"""A Parquet file, written in constant memory. A column gets a type only if that loses nothing of any of its cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import orjson

_BATCH_CHARACTERS = 4 << 20
_GROUP_CHARACTERS = 32 << 20
_BATCH_ROWS = 10_000
_FORMS = {
    "integer": re.compile(r"0|-?[1-9][0-9]{0,18}"),
    "float": re.compile(
        r"-?(?:[1-9][0-9]{1,14}(?:\.[0-9]+)?|[0-9](?:\.[0-9]+)?(?:[eE][-+]?[0-2]?[0-9]{1,2})?|inf)|NaN"
    ),
    "boolean": re.compile(r"true|false|True|False|TRUE|FALSE"),
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}"),
    "timestamp": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:]{8}(?:\.[0-9]{1,6})?"),
    "instant": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:]{8}(?:\.[0-9]{1,6})?(?:Z|\+00:00)"),
    "vector": re.compile(r"\[[-+0-9.eE, ]+\]"),
}
_OURS_AS_TEXT = re.compile(r"outsift_(?:questions|phrases|kind_name)(?:_[0-9]+)?")
"""A list of one number is still a list."""


def encode(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """The types are known only after the last row, so the rows wait in a temporary file. Empty cells are nulls."""
    import arro3.io
    from arro3.core import Field, RecordBatch, RecordBatchReader, Schema

    possible = [[] if _OURS_AS_TEXT.fullmatch(name) else list(_FORMS) for name in header]
    with TemporaryFile() as waiting, TemporaryFile() as file:
        count = 0
        for batch in _batches(rows):
            columns = list(zip(*batch, strict=True))
            for types, cells in zip(possible, columns, strict=True):
                filled = list(set(cells) - {""}) if types else []
                types[:] = [type for type in types if not filled or _holds(type, filled)]
            waiting.write(orjson.dumps(columns, option=orjson.OPT_APPEND_NEWLINE))
            count += len(batch)
            yield b""  # Nothing can be sent before the end, but a download that was given up stops here.
        chosen = [types[0] if 0 < len(types) < len(_FORMS) else "text" for types in possible]
        schema = Schema([Field(name, _array(type, []).type) for name, type in zip(header, chosen, strict=True)])
        group_rows = max(1, min(1 << 20, count * _GROUP_CHARACTERS // (waiting.tell() or 1)))
        typed = (
            RecordBatch(list(map(_array, chosen, columns, strict=True)), schema=schema)
            for columns in _read_back(waiting)
        )
        reader = RecordBatchReader.from_batches(schema, typed)
        arro3.io.write_parquet(reader, file, compression="zstd(1)", max_row_group_size=group_rows)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")


def _batches(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    batch: list[Sequence[str]] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row))
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_back(file: IO[bytes]) -> Iterator[list[list[str]]]:
    file.seek(0)
    return map(orjson.loads, file)


def _holds(type: str, cells: Sequence[str]) -> bool:
    if not all(map(_FORMS[type].fullmatch, cells)):
        return False
    try:
        return not _array(type, cells).null_count
    except ValueError:
        return False


def _array(type: str, cells: Sequence[str]) -> Any:
    from arro3.core import Array, DataType, list_array

    if type == "vector":
        lists = [orjson.loads(cell or "[]") for cell in cells]
        values = [number for numbers in lists for number in numbers]
        if values and max(map(abs, values)) >= 1e15:
            raise ValueError("too many digits for a float")
        ends = np.cumsum([0, *map(len, lists)], dtype=np.int32)
        return list_array(
            Array(ends), Array(values, DataType.float64()), mask=Array([not cell for cell in cells], DataType.bool())
        )
    texts = Array([cell or None for cell in cells], DataType.string())
    types = {
        "integer": DataType.int64(),
        "float": DataType.float64(),
        "boolean": DataType.bool(),
        "date": DataType.date32(),
        "timestamp": DataType.timestamp("us"),
        "instant": DataType.timestamp("us", tz="UTC"),
    }
    return texts.cast(types[type]) if type in types else texts
