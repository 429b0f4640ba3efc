"""A NumPy .npy file that holds a vector for each row of a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.vector_cells import vector_cell
from outsift.core.table import ColumnType
from outsift.reading.header import column_names
from outsift.reading.source import ReadError, Source

COLUMN = "embedding"
WIDEST = 16_384


def open_vectors(path: Path) -> NDArray[Any]:
    """Mapped and not read, so that nothing is unpickled and the file's size costs no memory."""
    try:
        return checked(np.lib.format.open_memmap(path, mode="r"))
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ReadError(f"{path} cannot be opened: {error.strerror}.") from None
    except ReadError:
        raise
    except Exception:  # NumPy parses the header as Python, and lets through whatever that raises
        raise ReadError(
            "The vectors are not a whole .npy file of numbers. Save them with numpy.save, as one array of floats."
        ) from None


def checked(vectors: NDArray[Any]) -> NDArray[Any]:
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiu" or not vectors.size:
        raise ReadError(
            "The vectors must be a matrix of numbers with a line for each row, "
            f"and these have the shape {vectors.shape} and the type {vectors.dtype}."
        )
    if vectors.shape[1] > WIDEST:
        raise ReadError(f"The vectors have {vectors.shape[1]:,} numbers each, more than the limit of {WIDEST:,}.")
    return vectors


def check_count(vectors: NDArray[Any], rows: int) -> None:
    if len(vectors) != rows:
        raise ReadError(f"There are {len(vectors):,} vectors for {rows:,} rows. They must match line by line.")


def check_source(source: Source) -> None:
    if source.format == "documents":
        raise ReadError("Vectors are matched to rows by their order, and files have none. Put the texts in a table.")


def add_vectors(source: Source, vectors: NDArray[Any]) -> None:
    """Makes them the source's last column."""
    check_source(source)

    def joined(rows: Iterator[list[str]]) -> Iterator[list[str]]:
        count = 0
        for count, row in enumerate(rows, 1):
            if count <= len(vectors):
                yield [*row, vector_cell(vector) if np.isfinite(vector := vectors[count - 1]).all() else ""]
        check_count(vectors, count)

    source.names, source.rows = column_names([*source.names, COLUMN]), joined(source.rows)
    source.types[source.names[-1]] = ColumnType.VECTOR
