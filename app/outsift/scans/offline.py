"""A scan with no server and no database, as the command and `outsift.scan` make it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Refused
from outsift.base.settings import settings
from outsift.core.scan.belief import Belief, confidence_in, types_of
from outsift.core.scan.own_vectors import from_columns
from outsift.core.scan.result import DocumentType, Progress, ScanError, ScanMethod, ScanResult, ScanSettings
from outsift.core.scan.scan import scan
from outsift.core.table import ColumnType, Table
from outsift.datasets.writing import joined_header
from outsift.reading.source import ReadError
from outsift.reading.vectors import check_count, checked, open_vectors
from outsift.scans import columns, export
from outsift.scans.forms import MethodChoice
from outsift.scans.overview import Overview
from outsift.scans.standing import Standing

ADDED = [*export.FOUND, export.BEST_OTHER]

Vectors = str | Path | NDArray[Any] | Literal[False] | None
"""A column's name, an .npy file or a matrix. None takes the table's columns of vectors, and False none."""


@dataclass(frozen=True)
class Scanned:
    table: Table
    text: str
    folder: str
    result: ScanResult
    now: Standing

    @property
    def header(self) -> list[str]:
        return joined_header([column.name for column in self.table.columns], ADDED)

    def added_cells(self, row: int) -> list[str | None]:
        return [*export.found_cells(self.now, row, self.result.phrases[row]), export.best_other(self.now, row)]


def check_threshold(threshold: float | None, choice: MethodChoice) -> None:
    if threshold is not None and choice.method is ScanMethod.KJNN:
        raise Refused("A threshold is a probability, which kjnn does not give. Set its p* instead.")
    if threshold is not None and not 0 < threshold < 1:
        raise Refused("The threshold must be between 0 and 1.")


def scan_table(
    table: Table,
    text: str | None,
    folder: str | None,
    vectors: Vectors,
    choice: MethodChoice,
    threshold: float | None,
    progress: Progress = lambda share, what: None,
) -> Scanned:
    """The columns that are not named are guessed."""
    rows = columns.sample_rows(table.rows)
    sample = [replace(column, cells=[column.cells[row] for row in rows]) for column in table.columns]
    text, folder = columns.guess(sample, text, folder)
    cells = {column.name: column.cells for column in table.columns}
    columns.check(list(cells), text, folder)
    chosen = ScanSettings(**choice.model_dump(), embedding=settings().embedding)
    try:
        result = scan(cells[text], cells[folder], chosen, progress, _matrix(table, vectors))
    except (ReadError, ScanError) as error:
        raise Refused(str(error)) from None
    return Scanned(table, text, folder, result, Standing(_at_threshold(Overview.of(result), threshold)))


def _matrix(table: Table, vectors: Vectors) -> NDArray[Any] | None:
    if vectors is False:
        return None
    if vectors is None:
        return from_columns([column.cells for column in table.columns if column.type is ColumnType.VECTOR])
    if isinstance(vectors, str) and not vectors.lower().endswith(".npy"):
        if (matrix := from_columns([column.cells for column in table.columns if column.name == vectors])) is None:
            raise Refused(f"There is no column “{vectors}” that holds lists of numbers.")
        return matrix
    matrix = open_vectors(Path(vectors)) if isinstance(vectors, str | Path) else checked(np.asarray(vectors))
    check_count(matrix, table.rows)
    return matrix


def _at_threshold(overview: Overview, threshold: float | None) -> Overview:
    if threshold is None:
        return overview
    belief = Belief(overview.m_score, overview.o_score)
    types = np.where(overview.type == DocumentType.EMPTY, overview.type, types_of(belief, threshold))
    return replace(overview, type=types, confidence=confidence_in(types, belief))
