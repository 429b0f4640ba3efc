"""`outsift scan`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from outsift.cli.starting import plain_errors

FINDINGS_STATUS = 3
"""1 is an error, and 2 a mistake in the command line."""


@plain_errors()
def scan(
    path: Annotated[Path, typer.Argument(help="A table, a ZIP of folders of documents, or a directory of them.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv, .xlsx or .parquet file.")] = None,
    rows: Annotated[Literal["outliers", "all"], typer.Option(help="Which documents to write.")] = "outliers",
    top: Annotated[int | None, typer.Option(help="Write the N most suspect, flagged or not.", metavar="N")] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Flag the documents that score above this, from 0 to 1.")
    ] = None,
    fail_on_findings: Annotated[
        bool, typer.Option("--fail-on-findings", help=f"Exit with {FINDINGS_STATUS} if a document is flagged.")
    ] = False,
    text_column: Annotated[str | None, typer.Option(help="Guessed if left out.")] = None,
    folder_column: Annotated[str | None, typer.Option(help="Guessed if left out.")] = None,
    vectors: Annotated[
        str | None,
        typer.Option(help="Your own embedding: a column, an .npy file, or 'none'. By default, any column of vectors."),
    ] = None,
    method: Literal["calibrated", "kjnn"] = "calibrated",
    k: Annotated[int | None, typer.Option(help="How many nearest documents vote.")] = None,
    j: Annotated[int | None, typer.Option(help="For kjnn: how many nearest phrases weigh each vote.")] = None,
    p_star: Annotated[float | None, typer.Option(help="For kjnn: the share that is not Type O.")] = None,
) -> None:
    """Find misfiled and out-of-place documents, with no server. A terminal gets a table of them, and a pipe CSV."""
    from outsift.scans.command import Wanted, scan_path
    from outsift.scans.forms import MethodChoice

    given = {"method": method, "k": k, "j": j, "p_star": p_star}
    choice = MethodChoice.model_validate({name: value for name, value in given.items() if value is not None})
    wanted = Wanted(rows=rows, top=top, threshold=threshold)
    findings = scan_path(path, text_column, folder_column, vectors != "none" and vectors, choice, output, wanted)
    if findings and fail_on_findings:
        raise typer.Exit(FINDINGS_STATUS)
