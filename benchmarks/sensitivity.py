"""Halves and doubles each of `adaptive`'s parameters, and tabulates what that does to F1 and to the cost.

python -m benchmarks.sensitivity CASES [--cases glass,adb_cardio] [--seeds 3]
"""

import argparse
from dataclasses import replace
from statistics import fmean
from unittest import mock

from benchmarks.folders import add_case_arguments, read_cases
from outsift.core.features.vectors import Features
from outsift.core.people import People
from outsift.core.search import parameters
from outsift.core.simulation import simulate
from outsift.core.step import MethodSettings


def measure(cases: list[tuple[str, Features, People]], seeds: int) -> str:
    # Some parameters shape what is kept with the features, so each setting starts from new ones.
    runs = [
        simulate(features, MethodSettings(seed=seed), replace(people, seed=seed))
        for features, people in ((Features(used.table), people) for _, used, people in cases)
        for seed in range(seeds)
    ]
    scores = [run.f1 for run in runs]
    return f"{fmean(scores):.3f} | {min(scores):.3f} | {fmean(run.cost for run in runs):.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_case_arguments(parser)
    args = parser.parse_args()
    cases = list(read_cases(args))
    print("| Parameter | Halved: F1 | Worst | Questions | Doubled: F1 | Worst | Questions |\n" + "|---" * 7 + "|")
    print("| As they are |", measure(cases, args.seeds), "| | |", flush=True)
    for name, value in vars(parameters).copy().items():
        if name.isupper():
            cells = []
            for factor in (0.5, 2):
                with mock.patch.object(parameters, name, type(value)(value * factor)):
                    cells.append(measure(cases, args.seeds))
            print(f"| `{name}` |", *cells, flush=True)


if __name__ == "__main__":
    main()
