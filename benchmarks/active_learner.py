"""`adaptive` beside a plain active learner at equal cost, on a folder of cases.

    python -m benchmarks.active_learner CASES [--cases wine,iris] [--seeds 3]

The learner is extra trees with uncertainty sampling, in rounds that grow as `adaptive`'s do. It starts from the
detectors' favourites and random rows. Each of its questions gives five direct labels, each the majority of three
simulated annotators, who would have to know what an outlier is.
"""

import argparse
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy.stats import binom
from sklearn.ensemble import ExtraTreesClassifier

from benchmarks.folders import add_case_arguments, read_cases
from outsift.core.features.vectors import Features
from outsift.core.people import People
from outsift.core.search import parameters
from outsift.core.search.rounds import SMALLEST_ROUND
from outsift.core.search.space import Space
from outsift.core.search.suspicion import Suspicion
from outsift.core.simulation import Quality, simulate
from outsift.core.step import MethodSettings, Verdict

LABELS_A_QUESTION = 5


def plain_f1(features: Features, people: People, questions: int) -> float:
    rng = np.random.default_rng(people.seed)
    labels = people.outliers ^ (rng.random(features.rows) < binom.sf(1, 3, people.error))
    space = Space(features)
    suspects = np.argsort(-Suspicion.of_table(space).scores.mean(axis=1)[space.point])
    order = np.column_stack([suspects, rng.permutation(features.rows)]).ravel()
    forest = ExtraTreesClassifier(100, random_state=people.seed)
    seen, chance = np.zeros(features.rows, bool), np.zeros(features.rows)
    while (left := min(questions * LABELS_A_QUESTION, features.rows) - seen.sum()) > 0:
        size = max(SMALLEST_ROUND * LABELS_A_QUESTION, int(parameters.GROWTH * seen.sum()))
        seen[order[~seen[order]][: min(size, left)]] = True
        if len(set(labels[seen])) == 2:
            chance = forest.fit(features.vectors[seen], labels[seen]).predict_proba(features.vectors)[:, 1]
            order = np.argsort(abs(chance - 0.5), kind="stable")
    return Quality.of(np.where(seen, labels, chance > 0.5), people.outliers).f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_case_arguments(parser)
    args = parser.parse_args()
    print("| Table | Rows | Outliers | Questions | F1 | Worst | Active learner | Worst |\n" + "|---" * 8 + "|")
    ours: list[float] = []
    theirs: list[float] = []
    bounded = 0
    for name, features, people in read_cases(args):
        teams = [replace(people, seed=seed) for seed in range(args.seeds)]
        runs = [simulate(features, MethodSettings(seed=team.seed), team) for team in teams]
        ours += (own := [run.f1 for run in runs])
        theirs += (plain := [plain_f1(features, team, run.cost) for team, run in zip(teams, runs, strict=True)])
        for outcome in (run.outcome for run in runs):
            missed = (people.outliers & (outcome.verdicts.verdict != Verdict.OUTLIER)).sum()
            bounded += bool(outcome.missed and missed <= outcome.missed.at_most)
        sizes = features.rows, people.outliers.sum(), fmean(run.cost for run in runs)
        print(f"| {name} |", *(f"{size:,.0f} |" for size in sizes), _figures(own), _figures(plain), flush=True)
    print("| All | | | |", _figures(ours), _figures(theirs))
    print(f"The bound held in {bounded} of {len(ours)} runs.")


def _figures(scores: list[float]) -> str:
    return f"{fmean(scores):.3f} | {min(scores):.3f} |"


if __name__ == "__main__":
    main()
