"""Scans corpora, has simulated annotators verify the findings, and tabulates what that corrects, costs and misses.

    python -m benchmarks.verification CASE... [--error 0.05] [--seeds 3] [--shifts]

A case is a folder of data.csv (text, folder) and truth.csv (true_folder, kind). A correction is right if it moves a
misfiled document to its true folder. The questions include the admin's decisions. The missed are the misfiled and
foreign documents that do not stand as findings at the end.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.plantings import Corpus, read_corpus
from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.people import People
from outsift.core.scan.result import DocumentType
from outsift.core.scan.scan import scan
from outsift.core.search import verification
from outsift.core.simulation import simulate
from outsift.core.step import Evidence, MethodSettings, Outcome, State
from outsift.core.table import Column, ColumnType, Table
from outsift.scans import verifying
from outsift.scans.overview import Overview
from outsift.scans.standing import Standing

COLUMNS = ("Corpus", "Seed", "Misfiled", "Corrections' F1", "Questions", "Missed", "Estimate", "Bound", "Ending")


def runs(corpus: Corpus, error: float, seeds: int, shifts: bool) -> Iterator[list[object]]:
    found = Standing(Overview.of(scan(corpus.texts, corpus.folders)))
    first = verifying.prior(found, verifying.suspects(found, DocumentType.M, DocumentType.O))
    features = Features(Table(len(corpus.texts), (Column("text", ColumnType.TEXT, corpus.texts),), corpus.folders))
    wanted = {(row, corpus.true_folders[row]) for row in np.flatnonzero(corpus.kinds == "M").tolist()}
    outliers = corpus.kinds != "inlier"

    def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
        return advance(features, settings, state if state.values else first, evidence)

    for seed in range(seeds):
        people = People(corpus.true_folders, outliers, error, seed, shifts=shifts)
        session = simulate(features, MethodSettings(seed=seed), people, step)
        outcome = session.outcome
        verdicts = verification.findings(range(len(outliers)), outcome.verdicts, outcome.kinds)
        now = Standing(found.overview, verdicts=verdicts, learns=True)
        moved = {(row, now.name_of(now.final_folder[row])) for row in np.flatnonzero(now.moved).tolist()}
        f1 = f"{2 * len(moved & wanted) / (len(moved) + len(wanted)):.3f}" if wanted else ""
        missed = np.count_nonzero(outliers & ~now.outliers)
        bound = outcome.missed and verifying.missed(now, outcome.verdicts, outcome.missed)
        guesses = (bound.estimate, bound.at_most) if bound else ("", "")
        yield [seed, len(wanted), f1, session.cost, missed, *guesses, outcome.ending]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--error", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--shifts", action="store_true")
    args = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for case in args.cases:
        for cells in runs(read_corpus(case), args.error, args.seeds, args.shifts):
            print("|", " | ".join(map(str, [case.name, *cells])), "|", flush=True)


if __name__ == "__main__":
    main()
