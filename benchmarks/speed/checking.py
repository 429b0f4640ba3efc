"""Times `outsift check` by the model of a made-up catalogue, from its start to its end. Linux only.

python -m benchmarks.speed.checking [ROWS ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.catalogue import catalogue
from benchmarks.speed import commands, inputs
from benchmarks.speed.meter import HEADER, Meter
from outsift.batches import model_file
from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import Lessons, Rows, TaughtKind
from outsift.core.step import Decider
from tests.support.server import Installation

TAUGHT_ROWS = 10_000
"""More than a model keeps, so it is of full size."""


def model() -> bytes:
    """As a session would leave it that got every row right."""
    table, truth = catalogue(TAUGHT_ROWS, inputs.SEED)
    taught = [column for column in table.columns if column.type.describes]
    columns = [KnownColumn(column.name, column.type) for column in taught]
    names, first, kind = np.unique(truth.kinds, return_index=True, return_inverse=True)
    kinds = [TaughtKind(str(name), not truth.outliers[row], True) for name, row in zip(names, first, strict=True)]
    values = [known.read(column.cells) for known, column in zip(columns, taught, strict=True)]
    deciders = [int(Decider.MODEL if row % 20 else Decider.ANNOTATORS) for row in range(table.rows)]
    rows = Rows(values, [""] * table.rows, truth.outliers.tolist(), kind.tolist(), deciders, [1.0] * table.rows)
    return model_file.write(Lessons(columns, None, kinds, rows).after(rows.take([])))


def run(meter: Meter, installation: Installation) -> None:
    (taught := installation.folder / "taught.outsift").write_bytes(model())
    (data := installation.folder / "batch.csv").write_bytes(inputs.table(meter.size)[0])
    commands.timed(meter, installation, "check", data, "--model", taught, "--rows", "all")


if __name__ == "__main__":
    print(HEADER)
    for size in map(int, sys.argv[1:] or (100, 100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            run(Meter("none", size, list), Installation(Path(folder), None))
