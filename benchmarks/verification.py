"""Scans corpora, has simulated annotators verify the findings, and tabulates what that gains and costs.

    python -m benchmarks.verification CASE... [--error 0.05] [--seeds 3] [--shifts]

A case is a folder of data.csv (text, folder) and truth.csv (true_folder, kind).
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.plantings import Corpus, read_corpus
from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.scan.result import NONE, DocumentType, ScanResult
from outsift.core.scan.scan import scan
from outsift.core.search import verification
from outsift.core.simulation import People, Quality, Simulation
from outsift.core.step import Evidence, MethodSettings, Outcome, State
from outsift.core.table import Table

COLUMNS = (
    "Corpus",
    "Findings",
    "Questions",
    "Questions a finding",
    "M precision",
    "verified",
    "M recall",
    "verified",
    "O precision",
    "verified",
)


def verify(corpus: Corpus, result: ScanResult, people: People) -> tuple[np.ndarray, int]:
    """Each document's type after verification, and the questions that it took."""
    suspects = np.flatnonzero(np.isin(result.type, [DocumentType.M, DocumentType.O]))
    suggested = [None if folder == NONE else result.folder_names[folder] for folder in result.suggested[suspects]]
    features = Features(Table(len(corpus.folders), (), corpus.folders))
    first = verification.start(suspects, suggested, result.trust)

    def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
        return advance(features, settings, state if state.arrays else first, evidence)

    session = Simulation(features, MethodSettings(seed=people.seed), people, step).play()
    types = result.type.copy()
    for row, finding in verification.findings(suspects, session.outcome.verdicts, session.outcome.kinds).items():
        types[row] = finding.type
    return types, session.cost


def figures(corpus: Corpus, error: float, seeds: int, shifts: bool) -> list[str]:
    result = scan(corpus.texts, corpus.folders)
    outliers = corpus.kinds != "inlier"
    teams = (People(corpus.true_folders, outliers, error, seed, shifts=shifts) for seed in range(seeds))
    verified, costs = zip(*(verify(corpus, result, people) for people in teams), strict=True)
    findings = int(np.isin(result.type, [DocumentType.M, DocumentType.O]).sum())
    cells = [str(findings), f"{fmean(costs):.0f}", f"{fmean(costs) / max(findings, 1):.2f}"]
    for name, figure in [("M", "precision"), ("M", "recall"), ("O", "precision")]:
        for runs in ([result.type], verified):
            qualities = (Quality.of(types == DocumentType[name], corpus.kinds == name) for types in runs)
            cells.append(f"{fmean(getattr(quality, figure) for quality in qualities):.3f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--error", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--shifts", action="store_true")
    args = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for case in args.cases:
        cells = figures(read_corpus(case), args.error, args.seeds, args.shifts)
        print("|", " | ".join([case.name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
