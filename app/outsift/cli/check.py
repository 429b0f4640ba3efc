"""`outsift check`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from outsift.cli.scan import FINDINGS_STATUS
from outsift.cli.starting import plain_errors


def _rate(text: str) -> float:
    try:
        rate = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        rate = -1
    if not 0 <= rate < 1:
        raise typer.BadParameter("Give a share of the rows below 1, such as 0.02 or 2%.")
    return rate


@plain_errors()
def check(
    path: Annotated[Path, typer.Argument(help="A table with the columns that the model was taught on.")],
    model: Annotated[Path, typer.Option(help="The model file of a finished session.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv, .xlsx or .parquet file.")] = None,
    rows: Annotated[Literal["outliers", "unfamiliar", "all"], typer.Option(help="Which rows to write.")] = "outliers",
    fail_on_findings: Annotated[
        bool, typer.Option("--fail-on-findings", help=f"Exit with {FINDINGS_STATUS} if a row is an outlier.")
    ] = False,
    fail_above: Annotated[
        float | None,
        typer.Option(
            help=f"Exit with {FINDINGS_STATUS} if more than this share are outliers: 0.02 or 2%.",
            metavar="RATE",
            parser=_rate,
        ),
    ] = None,
) -> None:
    """Judge a table by a session's model, with no server. A terminal gets a list of the outliers, and a pipe CSV."""
    # Its matrices are too small to share out: further threads would mostly spin, and nearly double the CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from outsift.batches.command import check_path

    counts = check_path(path, model, output, rows)
    most = 0 if fail_on_findings else fail_above
    if most is not None and counts.outliers / counts.rows > most:
        raise typer.Exit(FINDINGS_STATUS)
