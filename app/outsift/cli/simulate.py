"""`outsift simulate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from outsift.cli.starting import plain_errors

Habits = Literal["slips", "random", "lazy", "strict", "blurry", "fine", "recorded", "hasty-admin"]
_HABITS = (
    "How people err. slips: each at random. random, lazy: one annotator tosses a coin, or never ticks. "
    "strict: all miss one match in four. blurry: some matches are hard for all to see. "
    "fine: they also split by the truth's `fine` column. recorded: they go by its `seen_1` to `seen_3`. "
    "hasty-admin: the admin lets some foreign kinds pass at first."
)


@plain_errors()
def simulate(
    data: Annotated[Path, typer.Argument(help="A table.")],
    truth: Annotated[Path, typer.Option(help="A line for each row, with its `category` and `outlier` (1 or 0).")],
    method: Literal["adaptive", "hod"] = "adaptive",
    pruning: Annotated[Literal["audited", "paper", "off"], typer.Option(help="For hod.")] = "audited",
    error: Annotated[
        float, typer.Option(min=0, max=0.4, help="The share of checkboxes an annotator gets wrong.")
    ] = 0.05,
    habit: Annotated[Habits, typer.Option("--people", metavar="HABIT", help=_HABITS)] = "slips",
    votes: Annotated[int, typer.Option(min=1, max=15, help="The answers that each question takes; odd.")] = 3,
    budget: Annotated[int | None, typer.Option(min=1, help="The most questions to ask. For adaptive.")] = None,
    recall: Annotated[
        float | None, typer.Option(min=0.5, max=0.99, help="Go on until the audit shows this recall. For adaptive.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many sessions to play.")] = 3,
    first_seed: Annotated[int, typer.Option(min=0, max=10**9)] = 0,
    shifts: Annotated[bool, typer.Option("--shifts", help="Annotators work one at a time.")] = False,
    group_column: Annotated[str | None, typer.Option(help="Set each row against its own group only.")] = None,
    kind_column: Annotated[str, typer.Option(help="The column of the truth that annotators go by.")] = "category",
) -> None:
    """Estimate what a session would find and cost, with simulated annotators and no server."""
    from dataclasses import replace

    from outsift.base.errors import Refused
    from outsift.core.people import Habit
    from outsift.core.step import Method, MethodSettings, Pruning
    from outsift.sessions.simulating import print_simulations, read_case

    if votes % 2 == 0:
        raise Refused("--votes must be odd, so that every box has a majority.")
    if method == "hod" and (budget or recall):
        raise Refused("--budget and --recall are for the adaptive method only.")
    table, people = read_case(data, truth, group_column, kind_column, Habit(habit))
    people = replace(people, annotators=max(people.annotators, votes))
    settings = MethodSettings(Method(method), votes=votes, pruning=Pruning(pruning), budget=budget, recall=recall)
    runs = [
        (replace(settings, seed=seed), replace(people, error=error, seed=seed, shifts=shifts))
        for seed in range(first_seed, first_seed + seeds)
    ]
    print_simulations(table, runs)
