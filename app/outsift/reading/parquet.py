"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from outsift.reading.header import column_names
from outsift.reading.json_lines import as_json
from outsift.reading.source import Layout, Limits, ReadError, Source


def read_parquet(file: IO[bytes], size: int, limits: Limits) -> Source:
    import arro3.io

    with _causes():
        batches = arro3.io.read_parquet(file)
    limits.check_columns(len(batches.schema))
    unpacked = 0

    def rows() -> Iterator[list[str]]:
        nonlocal unpacked
        with _causes():
            for batch in batches:
                limits.check_unpacked(unpacked := unpacked + batch.nbytes)
                yield from map(list, zip(*map(_as_text, batch.columns), strict=True))

    return Source("parquet", Layout(), lambda: unpacked / (unpacked + size), column_names(batches.schema.names), rows())


@contextmanager
def _causes() -> Iterator[None]:
    try:
        yield
    except ReadError, GeneratorExit, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in arro3's Rust is no Exception
        raise ReadError(f"The Parquet file is damaged or incomplete ({str(error)[:200]}).") from None


def _as_text(column: Any) -> list[str]:
    from arro3.core import DataType, Field

    lists = (DataType.is_list, DataType.is_large_list, DataType.is_fixed_size_list)
    if any(test(column.type) for test in lists) and DataType.is_floating(column.type.value_type):
        vectors = column.cast(DataType.large_list(Field("item", column.type.value_type)))
        printed = [cell or "" for cell in vectors.cast(DataType.large_string()).to_pylist()]
        if not any(gap in cell for cell in printed for gap in ("[,", " ,", " ]")):  # Arrow prints a null as nothing
            return printed
    if DataType.is_nested(column.type):
        return ["" if cell is None else as_json(cell) for cell in column.to_pylist()]
    if any(test(column.type) for test in (DataType.is_binary, DataType.is_large_binary, DataType.is_fixed_size_binary)):
        texts = column.cast(DataType.binary()).cast(DataType.string()).to_pylist()  # None where it is not UTF-8
        return [text or (cell or b"").hex() for text, cell in zip(texts, column.to_pylist(), strict=True)]
    return [cell or "" for cell in column.cast(DataType.string()).to_pylist()]
