"""`outsift simulate`: what a session on a table with known truth would find and cost."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from rich.console import Console
from rich.table import Table as Listing

from outsift.base.errors import Refused
from outsift.core.features.vectors import Features
from outsift.core.people import Habit, People
from outsift.core.simulation import Result, simulate
from outsift.core.step import MethodSettings, Verdict
from outsift.core.table import Table
from outsift.datasets.service import limits
from outsift.reading.files import read_table
from outsift.reading.source import Layout, ReadError

_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_NO_SLIPS = (Habit.STRICT, Habit.RECORDED)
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
    data: Path, truth: Path, group_column: str | None = None, kind_column: str = "category", habit: Habit = Habit.SLIPS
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
    views: list[Sequence[object]] = []
    if habit is Habit.FINE:
        views = [list(zip(kinds, _cells(known, "fine", truth), strict=True))]
    elif habit is Habit.RECORDED:
        views = [_cells(known, f"seen_{person}", truth) for person in (1, 2, 3)]
    return table, People(kinds, np.array([_FLAGS[flag] for flag in flags]), habit=habit, views=views)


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
    console.print(f"Votes on each question: {settings.votes}. Decisions are the admin's.")
    slips = "" if people.habit in _NO_SLIPS else f"; each annotator errs on {people.error * 100:g}% of checkboxes"
    console.print(f"The people are simulated, with the habit “{people.habit}”{slips}.")
    console.print()
    console.print(_missed(runs, results))


def _missed(runs: list[tuple[MethodSettings, People]], results: list[Result]) -> Listing:
    """The outliers that each session truly missed, beside what it said of them."""
    listing = Listing("Seed", box=None, pad_edge=False)
    stated = any(result.outcome.missed for result in results)
    for title in ("Missed", "Best guess", "95% bound", "Ending") if stated else ("Missed",):
        listing.add_column(title, justify="right")
    for (settings, people), result in zip(runs, results, strict=True):
        outcome = result.outcome
        truly = np.count_nonzero(people.outliers & (outcome.verdicts.verdict != Verdict.OUTLIER))
        said = (f"{missed.estimate:,}", f"{missed.at_most:,}", outcome.ending) if (missed := outcome.missed) else ()
        listing.add_row(str(settings.seed), f"{truly:,}", *said)
    return listing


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
