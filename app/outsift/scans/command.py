"""`outsift scan`: a scan of a file or a directory, with no server and no database."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.base.settings import settings
from outsift.core.scan.result import DocumentType, ScanError, ScanResult, ScanSettings
from outsift.core.scan.scan import scan
from outsift.core.table import Table
from outsift.datasets.export import encode, joined_header
from outsift.datasets.service import limits
from outsift.reading.files import as_table, open_path
from outsift.reading.source import ReadError, Source
from outsift.scans import columns, documents, export
from outsift.scans.forms import ListName, MethodChoice, Selection
from outsift.scans.overview import Overview


def scan_path(
    path: Path, text: str | None, folder: str | None, choice: MethodChoice, output: Path | None, which: export.Which
) -> None:
    """Without `output`, a terminal gets a table of the findings, and a pipe gets CSV."""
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
    overview = Overview.of(result)
    if output:
        with output.open("wb") as file:
            file.writelines(_encoded(table, result, overview, which, output.suffix))
    elif sys.stdout.isatty():
        Console(markup=False, emoji=False).print(_listing(result, overview, cells, text))
    else:
        sys.stdout.buffer.writelines(_encoded(table, result, overview, which, ".csv"))
    for line in _summary(source, overview, text, folder):
        console.print(_printable(line))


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


def _encoded(table: Table, result: ScanResult, overview: Overview, which: export.Which, suffix: str) -> Iterator[bytes]:
    def cells(row: int) -> list[str | None]:
        scores = result.o_score[row], result.m_score[row], result.phrases[row], result.confidence[row]
        return [*(column.cells[row] for column in table.columns), *export.found_cells(overview, row, *scores)]

    header = joined_header([column.name for column in table.columns], export.FOUND)
    rows = map(cells, export.chosen_rows(overview, which).tolist())
    return encode(header, rows, "xlsx" if suffix.lower() == ".xlsx" else "csv")


def _listing(result: ScanResult, overview: Overview, cells: dict[str, Sequence[str]], text: str) -> Listing:
    listing = Listing("Type", "Row", "Document", "Folder", "Suggested", "Confidence", "Phrases", box=None)
    for letter, name in (("M", ListName.MISFILED), ("O", ListName.OUT_OF_PLACE)):
        for row in documents.ranked(overview, Selection(list=name)).tolist():
            line = (
                letter,
                str(row + 1),
                cells["path"][row] if "path" in cells else documents.opening(cells[text][row])[:60],
                overview.name_of(overview.folder[row]) or "",
                (letter == "M" and overview.name_of(overview.suggested[row])) or "",
                f"{result.confidence[row]:.0%}",
                ", ".join(result.phrases[row][:3]),
            )
            listing.add_row(*map(_printable, line))
    return listing


def _summary(source: Source, overview: Overview, text: str, folder: str) -> list[str]:
    misfiled, out_of_place, empty = (len(overview.rows_of(DocumentType[name])) for name in ("M", "O", "EMPTY"))
    return [
        *(f"Left out {path}: {reason}" for path, reason in source.unreadable),
        *source.notes,
        *overview.notes,
        f"The text is from the column “{text}” and the folder from “{folder}”.",
        f"Documents: {len(overview.type):,}. Misfiled (Type M): {misfiled:,}. "
        f"Out of place (Type O): {out_of_place:,}. Empty: {empty:,}.",
    ]


def _printable(text: str) -> str:
    """A document's control characters must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
