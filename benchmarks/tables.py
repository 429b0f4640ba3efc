"""Tabulates the table methods and their peers on a folder of cases, and plots F1 against questions.

    python -m benchmarks.tables CASES --out RESULTS [--methods adaptive,hod] [--cases glass,shuttle]

A case is a folder of data.csv, truth.csv and case.json. Annotators and admin are simulated, and the admin's decisions
count as questions. RESULTS keeps each run, so the methods can be run at different times.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypedDict

import numpy as np
from coniferest.aadforest import AADForest
from coniferest.label import Label
from matplotlib.figure import Figure

from benchmarks.folders import add_case_arguments, read_cases
from outsift.core.features.vectors import Features
from outsift.core.hod import detectors
from outsift.core.hod import step as hod
from outsift.core.hod.selection import cand_all
from outsift.core.methods import Step, advance
from outsift.core.people import People
from outsift.core.simulation import simulate
from outsift.core.step import Method, MethodSettings, Pruning

AAD_MOST_QUESTIONS = 700
AAD_REFIT_GROWTH = 0.15


class Run(TypedDict):
    f1: float
    questions: int
    trace: list[tuple[int, float]]


Results = dict[str, dict[str, list[Run]]]
"""By case, then by method: a run for each seed."""


def session(settings: MethodSettings, step: Step, features: Features, people: People) -> Run:
    result = simulate(features, replace(settings, seed=people.seed), people, step)
    return Run(f1=result.f1, questions=result.cost, trace=result.trace)


def detector(name: str, features: Features, people: People) -> Run:
    """One detector alone, at the cut-off that the truth shows to be best."""
    hits = people.outliers[np.argsort(-detectors.scores(features, HOD)[name], kind="stable")].cumsum()
    f1 = float((2 * hits / (np.arange(1, len(hits) + 1) + hits[-1])).max())
    return Run(f1=f1, questions=0, trace=[(0, f1)])


def aad(rows_a_question: int, features: Features, people: People) -> Run:
    """Active anomaly discovery (Das et al. 2016), told without error whether each row that it picks is an outlier.

    It flags those that are, and is stopped at its best F1. Refitting is slow, so the steps between refits grow.
    """
    points, outliers = features.vectors, people.outliers
    forest = AADForest(n_subsamples=min(256, len(points)), random_seed=people.seed, n_jobs=1).fit(points)
    most_rows = min(len(points), AAD_MOST_QUESTIONS * rows_a_question)
    shown = np.empty(0, np.intp)
    while len(shown) < most_rows and outliers[shown].sum() < outliers.sum():
        scores = forest.score_samples(points)
        scores[shown] = np.inf
        questions = 1 + int(AAD_REFIT_GROWTH * len(shown) / rows_a_question)
        shown = np.append(shown, np.argsort(scores)[: min(questions * rows_a_question, most_rows - len(shown))])
        forest.fit_known(points, points[shown], np.where(outliers[shown], Label.ANOMALY, Label.REGULAR))
    hits = np.add.reduceat(outliers[shown], np.arange(0, len(shown), rows_a_question), dtype=int).cumsum()
    trace = [(0, 0.0), *enumerate((2 * hits / (hits + outliers.sum())).tolist(), 1)]
    questions, f1 = max(trace, key=lambda point: point[1])
    return Run(f1=f1, questions=questions, trace=trace)


HOD = MethodSettings(Method.HOD)
METHODS: dict[str, Callable[[Features, People], Run]] = {
    "adaptive": partial(session, MethodSettings(), advance),
    "hod": partial(session, HOD, advance),
    "hod-paper": partial(session, replace(HOD, pruning=Pruning.PAPER), advance),
    "CheckAll": partial(session, replace(HOD, pruning=Pruning.OFF), advance),
    "CandAll": partial(session, HOD, partial(hod.step, select=cand_all)),
    **{name: partial(detector, name) for name in ("KNN", "LOF", "CBLOF")},
    "AAD-1": partial(aad, 1),
    "AAD-5": partial(aad, 5),
}


def table(results: Results) -> str:
    methods = [method for method in METHODS if any(method in runs for runs in results.values())]
    lines = [["Table", *methods], ["---"] * (1 + len(methods))]
    lines += [[case, *(_cell(runs.get(method)) for method in methods)] for case, runs in sorted(results.items())]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def plot(results: Results) -> Figure:
    """The first seed of each method, with a dot where it stopped."""
    columns = min(len(results), 4)
    rows = -(-(len(results) + 1) // columns)
    figure = Figure(figsize=(3.4 * columns, 2.9 * rows), layout="constrained")
    lines = {}
    for place, (case, runs) in enumerate(sorted(results.items()), 1):
        axes = figure.add_subplot(rows, columns, place, title=case, xlabel="Questions", ylabel="F1", ylim=(0, 1.04))
        for method, (run, *_) in runs.items():
            colour = f"C{list(METHODS).index(method)}"
            if run["questions"]:
                (lines[method],) = axes.step(*zip(*run["trace"], strict=True), where="post", color=colour, linewidth=1)
                axes.plot(run["questions"], run["f1"], "o", color=colour)
            else:
                lines[method] = axes.axhline(run["f1"], color=colour, linestyle=":", linewidth=1)
        axes.set(xscale="log", xlim=(1, None))
    legend = figure.add_subplot(rows, columns, len(results) + 1)
    legend.set_axis_off()
    shown = [method for method in METHODS if method in lines]
    legend.legend([lines[method] for method in shown], shown, loc="center", frameon=False, ncols=2)
    return figure


def _cell(runs: list[Run] | None) -> str:
    if not runs:
        return ""
    f1, questions = fmean(run["f1"] for run in runs), fmean(run["questions"] for run in runs)
    return f"{f1:.2f} ({questions:,.0f})" if questions else f"{f1:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_case_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, help="a folder for runs.json, table.md and plot.png")
    parser.add_argument("--methods", default=",".join(METHODS), help="default: %(default)s")
    parser.add_argument("--error", type=float, default=0.05)
    args = parser.parse_args()
    methods = args.methods.split(",")
    if unknown := set(methods) - set(METHODS):
        parser.error(f"unknown methods: {', '.join(sorted(unknown))}")

    args.out.mkdir(parents=True, exist_ok=True)
    kept = args.out / "runs.json"
    results: Results = json.loads(kept.read_text()) if kept.exists() else {}
    for name, features, people in read_cases(args):
        for method in methods:
            teams = [replace(people, seed=seed, error=args.error) for seed in range(args.seeds)]
            runs = results.setdefault(name, {})[method] = [METHODS[method](features, team) for team in teams]
            kept.write_text(json.dumps(results))
            print(name, method, _cell(runs), flush=True)
    (args.out / "table.md").write_text(table(results) + "\n")
    plot(results).savefig(args.out / "plot.png", dpi=110)
    print(table(results))


if __name__ == "__main__":
    main()
