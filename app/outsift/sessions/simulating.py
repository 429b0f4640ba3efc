"""`outsift simulate`: what a session on a table with known truth would find and cost."""

from pathlib import Path
from statistics import fmean

import numpy as np
from rich.console import Console
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.core.features.vectors import Features
from outsift.core.simulation import People, Result, simulate
from outsift.core.step import MethodSettings
from outsift.core.table import Table
from outsift.datasets.service import limits
from outsift.reading.files import read_table
from outsift.reading.source import Layout, ReadError

_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_FIGURES = {
    "Precision": ("precision", ".3f"),
    "Recall": ("recall", ".3f"),
    "F1": ("f1", ".3f"),
    "Questions": ("questions", ",.0f"),
    "Decisions": ("decisions", ",.0f"),
    "Rounds": ("rounds", ",.0f"),
    "Sittings": ("sittings", ",.0f"),
}


def read_case(
    data: Path, truth: Path, group_column: str | None = None, kind_column: str = "category"
) -> tuple[Table, People]:
    """A table, and people who know its truth: a file with a line for each row, giving its kind and `outlier`."""
    table, known = _read(data, Layout()), _read(truth, Layout(header_row=1))
    if known.rows != table.rows:
        raise Refused(f"{truth} has {known.rows:,} rows, but {data} has {table.rows:,}. They must match line by line.")
    kinds, flags = (_cells(known, name, truth) for name in (kind_column, "outlier"))
    flags = [flag.strip().lower() for flag in flags]
    if unclear := [row for row, flag in enumerate(flags, 1) if flag not in _FLAGS]:
        raise Refused(f"In {truth}, `outlier` must be 1 or 0, and row {unclear[0]:,} has neither.")
    if group_column is not None:
        _cells(table, group_column, data)
        table = table.grouped_by(group_column)
    if not any(column.type.describes for column in table.columns):
        raise Refused(f"No column of {data} says anything about a row's kind.")
    return table, People(kinds, np.array([_FLAGS[flag] for flag in flags]))


def print_simulations(table: Table, runs: list[tuple[MethodSettings, People]]) -> None:
    console = Console(highlight=False)
    features = Features(table)
    with console.status("Simulating"):
        results = [simulate(features, settings, people) for settings, people in runs]
    listing = Listing("Seed", box=None, pad_edge=False)
    for title in _FIGURES:
        listing.add_column(title, justify="right")
    for (settings, _), result in zip(runs, results, strict=True):
        listing.add_row(str(settings.seed), *_means([result]))
    if len(results) > 1:
        listing.add_row("Mean", *_means(results), style="bold")
    settings, people = runs[0]
    console.print(f"{table.rows:,} rows, {people.outliers.sum():,} outliers; method {settings.method}.")
    console.print(listing)
    console.print(f"Each question takes {settings.votes} answers; decisions are the admin's.")
    console.print(f"The annotators are simulated, and each errs on {people.error * 100:g}% of checkboxes.")


def _means(results: list[Result]) -> list[str]:
    return [format(fmean(getattr(result, name) for result in results), spec) for name, spec in _FIGURES.values()]


def _read(path: Path, layout: Layout) -> Table:
    try:
        return read_table(path, layout, limits())
    except ReadError as error:
        raise Refused(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def _cells(table: Table, name: str, path: Path) -> list[str]:
    for column in table.columns:
        if column.name == name:
            return list(column.cells)
    raise Refused(f"{path} has no column “{name}”.")
