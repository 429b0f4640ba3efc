"""`outsift simulate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from outsift.cli.starting import plain_errors


@plain_errors()
def simulate(
    data: Annotated[Path, typer.Argument(help="A table.")],
    truth: Annotated[Path, typer.Option(help="A line for each row, with its `category` and `outlier` (1 or 0).")],
    method: Literal["adaptive", "hod"] = "adaptive",
    pruning: Annotated[Literal["audited", "paper", "off"], typer.Option(help="For hod.")] = "audited",
    error: Annotated[
        float, typer.Option(min=0, max=0.4, help="The share of checkboxes an annotator gets wrong.")
    ] = 0.05,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many sessions to play.")] = 3,
    first_seed: Annotated[int, typer.Option(min=0, max=10**9)] = 0,
    shifts: Annotated[bool, typer.Option("--shifts", help="Annotators work one at a time.")] = False,
    group_column: Annotated[str | None, typer.Option(help="Set each row against its own group only.")] = None,
    kind_column: Annotated[str, typer.Option(help="The column of the truth that annotators go by.")] = "category",
) -> None:
    """Estimate what a session would find and cost, with simulated annotators and no server."""
    from dataclasses import replace

    from outsift.core.step import Method, MethodSettings, Pruning
    from outsift.sessions.simulating import print_simulations, read_case

    table, people = read_case(data, truth, group_column, kind_column)
    settings = MethodSettings(Method(method), pruning=Pruning(pruning))
    runs = [
        (replace(settings, seed=seed), replace(people, error=error, seed=seed, shifts=shifts))
        for seed in range(first_seed, first_seed + seeds)
    ]
    print_simulations(table, runs)
