"""`outsift scan`: a scan of a file or a directory, with no server and no database."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.base.terminal import printable
from outsift.core.scan.result import DocumentType, FolderFinding
from outsift.core.table import Table
from outsift.datasets.service import limits
from outsift.datasets.writing import Format, encode, format_of
from outsift.reading.files import as_table, open_path
from outsift.reading.source import ReadError, Source
from outsift.reading.vectors import check_source
from outsift.scans import documents, export, offline
from outsift.scans.forms import MethodChoice
from outsift.scans.schemas import TYPE_NAMES
from outsift.scans.standing import Standing


class Wanted(BaseModel):
    rows: export.Which = "outliers"
    top: int | None = Field(default=None, ge=1)
    threshold: float | None = Field(default=None, gt=0, lt=1)


def scan_path(
    path: Path,
    text: str | None,
    folder: str | None,
    vectors: offline.Vectors,
    choice: MethodChoice,
    output: Path | None,
    wanted: Wanted,
) -> int:
    """Without `output`, a terminal gets a table of the findings, and a pipe gets CSV. Returns their number."""
    offline.check_threshold(wanted.threshold, choice)
    if wanted.top is not None and wanted.rows == "all":
        raise Refused("--top and --rows all both choose the documents. Give one of them.")
    format = format_of(output, path) if output else "csv"
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bar = Progress(
        TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=console
    )
    try:
        with bar:
            source, table = _read(path, bar)
            if isinstance(vectors, str):
                check_source(source)
            task = bar.add_task("Scanning", total=1)

            def progress(share: float, what: str) -> None:
                bar.update(task, completed=share, description=what if share < 1 else "Scanning")

            scanned = offline.scan_table(table, text, folder, vectors, choice, wanted.threshold, progress)
    except (ReadError, Refused) as error:
        raise Refused(printable(str(error))) from None
    now = scanned.now
    lines = _most_suspect(now, wanted) if wanted.top else export.chosen_rows(now, wanted.rows).tolist()
    if output:
        with output.open("wb") as file:
            file.writelines(_encoded(scanned, lines, format))
    elif sys.stdout.isatty():
        Console(markup=False, emoji=False).print(_listing(scanned, _most_suspect(now, wanted)))
    else:
        sys.stdout.buffer.writelines(_encoded(scanned, lines, format))
    for line in _summary(source, now, scanned.text, scanned.folder):
        console.print(printable(line))
    return sum(now.counts())


def _most_suspect(now: Standing, wanted: Wanted) -> list[int]:
    """The findings first. `top` goes past the scan's own threshold if it must, but not past one that was given."""
    flagged = now.listed(DocumentType.M) | now.listed(DocumentType.O)
    rows = np.flatnonzero(now.type != DocumentType.EMPTY if wanted.top and not wanted.threshold else flagged)
    suspicion = np.maximum(now.belief.m, now.belief.o)
    return rows[np.lexsort((-suspicion[rows], ~flagged[rows]))][: wanted.top].tolist()


def _read(path: Path, bar: Progress) -> tuple[Source, Table]:
    task = bar.add_task("Reading", total=1)

    def watched(rows: Iterator[list[str]]) -> Iterator[list[str]]:
        for number, row in enumerate(rows):
            if number % 20 == 0:
                bar.update(task, completed=source.progress())
            yield row
        bar.update(task, completed=1)

    with open_path(path, limits=limits()) as source:
        source.rows = watched(source.rows)
        return source, as_table(source)


def _encoded(scanned: offline.Scanned, rows: list[int], format: Format) -> Iterator[bytes]:
    lines = ([*(column.cells[row] for column in scanned.table.columns), *scanned.added_cells(row)] for row in rows)
    return encode(scanned.header, lines, format)


def _listing(scanned: offline.Scanned, rows: list[int]) -> Listing:
    result, now, text = scanned.result, scanned.now, scanned.text
    cells = {column.name: column.cells for column in scanned.table.columns}
    listing = Listing("Type", "Row", "Document", "Folder", "Suggested", "Score", "Phrases", box=None)
    for row in rows:
        type = TYPE_NAMES[now.type[row]].replace("inlier", "")
        line = (
            type,
            str(row + 1),
            cells["path"][row] if "path" in cells else documents.opening(cells[text][row])[:60],
            now.name_of(result.folder[row]) or "",
            (type != "O" and export.best_other(now, row)) or "",
            f"{now.confidence[row] if type else max(now.belief.m[row], now.belief.o[row]):.2f}",
            ", ".join(result.phrases[row][:3]),
        )
        listing.add_row(*map(printable, line))
    return listing


def _summary(source: Source, now: Standing, text: str, folder: str) -> list[str]:
    misfiled, out_of_place = now.counts()
    return [
        *(f"Left out {path}: {reason}" for path, reason in source.unreadable),
        *source.notes,
        *now.overview.notes,
        *(_sentence(finding, now.folder_names) for finding in now.overview.folder_findings),
        f"The text is from the column “{text}” and the folder from “{folder}”.",
        f"Documents: {len(now.type):,}. Misfiled (Type M): {misfiled:,}. "
        f"Out of place (Type O): {out_of_place:,}. Empty: {len(now.empty()):,}.",
    ]


def _sentence(finding: FolderFinding, names: list[str]) -> str:
    named = " and ".join(f"“{names[folder]}”" for folder in finding.folders)
    parts = (f"{len(part.documents):,} documents on {', '.join(part.phrases[:3])}" for part in finding.parts)
    return f"{named} holds two topics: {'; '.join(parts)}." if finding.parts else f"{named} read as one topic."
