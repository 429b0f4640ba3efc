"""`outsift check`: a file is judged as it is read and written as it is judged, so its size does not matter."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from pathlib import Path
from typing import Literal

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.base.terminal import printable
from outsift.batches.checking import Judged, Model, judge, open_model
from outsift.core.step import Decider
from outsift.datasets.writing import encode, format_of, joined_header
from outsift.reading.files import open_path
from outsift.reading.source import Limits, ReadError, Source

Which = Literal["outliers", "unfamiliar", "all"]

OUR_COLUMNS = [f"outsift_{name}" for name in ("verdict", "unfamiliar", "score", "kind_name", "decided_by", "row")]
LISTED = 20
MANY_UNFAMILIAR = 0.1
_DECIDERS = {decider.value: decider.name.lower() for decider in Decider}
_STREAMING = Limits(file_megabytes=1 << 30, rows=sys.maxsize)
"""A server's limits on a file's length guard its disk, and here nothing is kept."""


@dataclass
class Counts:
    rows: int = 0
    outliers: int = 0
    unfamiliar: int = 0


def check_path(path: Path, model_path: Path, output: Path | None, which: Which) -> Counts:
    """Without `output`, a terminal gets a list of the most suspect rows, and a pipe gets CSV."""
    format = format_of(output, path) if output else "csv"
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = TextColumn("Checking"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    bar = Progress(*columns, console=console, redirect_stdout=False, disable=not console.is_terminal)
    counts, listing = Counts(), None
    try:
        model = open_model(model_path)
    except OSError as error:
        raise Refused(f"{model_path} cannot be opened: {error.strerror}.") from None
    try:
        with bar, open_path(path, limits=_STREAMING) as source:
            lines = _lines(_watched(judge(model, source.names, source.rows), source, bar), which, counts)
            header = joined_header(source.names, OUR_COLUMNS)
            if output:
                _write(output, encode(header, lines, format))
            elif sys.stdout.isatty():
                listing = _listing(model, source.names, lines)
            else:
                sys.stdout.buffer.writelines(encode(header, lines, format))
    except ReadError as error:
        raise Refused(printable(str(error))) from None
    if listing and listing.row_count:
        Console(markup=False, emoji=False).print(listing)
    for line in (*source.notes, *_summary(counts)):
        console.print(printable(line))
    return counts


def _watched(pieces: Iterable[Judged], source: Source, bar: Progress) -> Iterator[Judged]:
    task = bar.add_task("", total=1)
    for piece in pieces:
        bar.update(task, completed=source.progress())
        yield piece
    bar.update(task, completed=1)


def _lines(pieces: Iterable[Judged], which: Which, counts: Counts) -> Iterator[list[str]]:
    for piece in pieces:
        wanted = {"outliers": piece.outlier, "unfamiliar": piece.unfamiliar, "all": np.ones_like(piece.outlier)}[which]
        parts = piece.outlier, piece.unfamiliar, piece.score, piece.kind_name, piece.decided_by
        for row, outlier, unfamiliar, score, kind, decider in zip(
            np.flatnonzero(wanted).tolist(), *(part[wanted].tolist() for part in parts), strict=True
        ):
            verdict, mark = "outlier" if outlier else "inlier", "true" if unfamiliar else "false"
            yield [*piece.rows[row], verdict, mark, f"{score:.4f}", kind, _DECIDERS[decider], str(counts.rows + row)]
        counts.rows += len(piece.rows)
        counts.outliers += int(piece.outlier.sum())
        counts.unfamiliar += int(piece.unfamiliar.sum())


def _write(output: Path, content: Iterable[bytes]) -> None:
    """A check that fails halfway leaves no file that a pipeline could take for its result."""
    partial = output.with_name(f".{output.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            file.writelines(content)
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)


def _listing(model: Model, names: Sequence[str], lines: Iterable[list[str]]) -> Listing:
    places, ours = model.lessons.places_in(names)[:4], len(names)
    headings = (printable(names[place]) for place in places)
    listing = Listing("Row", "Score", "Verdict", "Kind", *headings, box=None)
    top = nlargest(LISTED + 1, lines, key=lambda line: float(line[ours + 2]))
    for line in top[:LISTED]:
        verdict, unfamiliar, score, kind, _, row = line[ours:]
        cells = "(unfamiliar)" if unfamiliar == "true" else kind, *(line[place][:60] for place in places)
        listing.add_row(f"{int(row) + 1:,}", f"{float(score):.2f}", verdict, *map(printable, cells))
    listing.caption = f"The {LISTED} most suspect. Write all with -o FILE." if top[LISTED:] else None
    return listing


def _summary(counts: Counts) -> Iterator[str]:
    outliers, unfamiliar = (f"{count:,} ({count / counts.rows:.1%})" for count in (counts.outliers, counts.unfamiliar))
    yield f"Rows: {counts.rows:,}. Outliers: {outliers}. Unfamiliar: {unfamiliar}."
    if counts.unfamiliar > max(MANY_UNFAMILIAR * counts.rows, 3):
        yield "Many rows are unlike those taught. To teach them, choose “Check a new file” in the model's session."
