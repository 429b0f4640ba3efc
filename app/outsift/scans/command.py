"""`outsift scan`: a scan of a file or a directory, with no server and no database."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.base.settings import settings
from outsift.core.scan.belief import Belief, confidence_in, types_of
from outsift.core.scan.result import DocumentType, FolderFinding, ScanError, ScanMethod, ScanResult, ScanSettings
from outsift.core.scan.scan import scan
from outsift.core.table import Table
from outsift.datasets.export import encode, joined_header
from outsift.datasets.service import limits
from outsift.reading.files import as_table, open_path
from outsift.reading.source import ReadError, Source
from outsift.scans import columns, documents, export
from outsift.scans.forms import MethodChoice
from outsift.scans.overview import Overview
from outsift.scans.schemas import TYPE_NAMES
from outsift.scans.standing import Standing


class Wanted(BaseModel):
    rows: export.Which = "outliers"
    top: int | None = Field(default=None, ge=1)
    threshold: float | None = Field(default=None, gt=0, lt=1)


def scan_path(
    path: Path, text: str | None, folder: str | None, choice: MethodChoice, output: Path | None, wanted: Wanted
) -> int:
    """Without `output`, a terminal gets a table of the findings, and a pipe gets CSV. Returns their number."""
    if wanted.threshold is not None and choice.method is ScanMethod.KJNN:
        raise Refused("--threshold is a probability, which kjnn does not give. Use --p-star or --top.")
    if wanted.top is not None and wanted.rows == "all":
        raise Refused("--top and --rows all both choose the documents. Give one of them.")
    if output:
        _check_output(output, path)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    bar = Progress(
        TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), console=console
    )
    try:
        with bar:
            source, table = _read(path, bar)
            rows = columns.sample_rows(table.rows)
            sample = [replace(column, cells=[column.cells[row] for row in rows]) for column in table.columns]
            text, folder = columns.guess(sample, text, folder)
            columns.check(source.names, text, folder)
            cells = {column.name: column.cells for column in table.columns}
            result = _scan(cells[text], cells[folder], choice, bar)
    except (ReadError, ScanError) as error:
        raise Refused(_printable(str(error))) from None
    now = Standing(_at_threshold(Overview.of(result), wanted.threshold))
    lines = _most_suspect(now, wanted) if wanted.top else export.chosen_rows(now, wanted.rows).tolist()
    if output:
        with output.open("wb") as file:
            file.writelines(_encoded(table, result, now, lines, output.suffix))
    elif sys.stdout.isatty():
        Console(markup=False, emoji=False).print(_listing(result, now, _most_suspect(now, wanted), cells, text))
    else:
        sys.stdout.buffer.writelines(_encoded(table, result, now, lines, ".csv"))
    for line in _summary(source, now, text, folder):
        console.print(_printable(line))
    return sum(now.counts())


def _at_threshold(overview: Overview, threshold: float | None) -> Overview:
    if threshold is None:
        return overview
    belief = Belief(overview.m_score, overview.o_score)
    types = np.where(overview.type == DocumentType.EMPTY, overview.type, types_of(belief, threshold))
    return replace(overview, type=types, confidence=confidence_in(types, belief))


def _most_suspect(now: Standing, wanted: Wanted) -> list[int]:
    """The findings first. `top` goes past the scan's own threshold if it must, but not past one that was given."""
    flagged = now.listed(DocumentType.M) | now.listed(DocumentType.O)
    rows = np.flatnonzero(now.type != DocumentType.EMPTY if wanted.top and not wanted.threshold else flagged)
    suspicion = np.maximum(now.belief.m, now.belief.o)
    return rows[np.lexsort((-suspicion[rows], ~flagged[rows]))][: wanted.top].tolist()


def _check_output(output: Path, path: Path) -> None:
    """Before the scan, which may be long."""
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise Refused("The output's name must end in .csv or .xlsx.")
    if not output.parent.is_dir():
        raise Refused(f"There is no directory {output.parent} for the output.")
    if output.exists() and path.exists() and output.samefile(path):
        raise Refused("The output would replace the file that is scanned. Choose another name.")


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


def _scan(texts: Sequence[str], folders: Sequence[str], choice: MethodChoice, bar: Progress) -> ScanResult:
    task = bar.add_task("Scanning", total=1)
    chosen = ScanSettings(**choice.model_dump(), embedding=settings().embedding)
    result = scan(texts, folders, chosen, lambda share, what: bar.update(task, completed=share, description=what))
    bar.update(task, completed=1, description="Scanning")
    return result


def _encoded(table: Table, result: ScanResult, now: Standing, rows: list[int], suffix: str) -> Iterator[bytes]:
    def cells(row: int) -> list[str | None]:
        theirs = (column.cells[row] for column in table.columns)
        return [*theirs, *export.found_cells(now, row, result.phrases[row]), export.best_other(now, row)]

    header = joined_header([column.name for column in table.columns], [*export.FOUND, export.BEST_OTHER])
    return encode(header, map(cells, rows), "xlsx" if suffix.lower() == ".xlsx" else "csv")


def _listing(result: ScanResult, now: Standing, rows: list[int], cells: dict[str, Sequence[str]], text: str) -> Listing:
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
        listing.add_row(*map(_printable, line))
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


def _printable(text: str) -> str:
    """A document's control characters must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
