"""Fits the weights of the `calibrated` scan method and writes them to app/outsift/core/scan/weights.json.

    python -m benchmarks.fit_scan_weights CASE...

They are fitted on fresh plantings from each case, never on a case as given. To show how they carry over, it also prints
each case's figures under weights that were fitted without it.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from benchmarks.plantings import FIGURES, Corpus, plant, read_corpus
from outsift.core.features.embedding import embed
from outsift.core.scan.calibrated import WEIGHTS_FILE, Weights, probabilities, probability, types_of
from outsift.core.scan.collection import collect
from outsift.core.scan.folder_model import fit_folder_model
from outsift.core.scan.result import ScanSettings
from outsift.core.scan.signals import Signal, filing_signals, isolation_signals
from outsift.core.scan.similarity import build_space

PLANTINGS = 24
ONE_FOLDER_PLANTINGS = 12


class Example(NamedTuple):
    corpus: Corpus
    signals: dict[str, Signal]

    @property
    def has_folders(self) -> bool:
        return len(set(self.corpus.folders)) > 1


def measure(corpus: Corpus) -> Example:
    collection = collect(corpus.texts, corpus.folders)
    space = build_space(collection.texts, embed(collection.texts), ScanSettings.k)
    signals = isolation_signals(space)
    if len(collection.modelled) > 1:
        model = fit_folder_model(space, collection.modelled_folder, len(collection.modelled))
        signals |= filing_signals(space, model)
    return Example(corpus.take(collection.first), signals)


def examples_from(source: Corpus, seed: int) -> Iterator[Example]:
    for number in range(PLANTINGS + ONE_FOLDER_PLANTINGS):
        yield measure(plant(source, 100 * seed + number, one_folder=number >= PLANTINGS))


def fit(examples: Sequence[Example]) -> dict[str, Weights]:
    filed = [example for example in examples if example.has_folders]
    alone = [example for example in examples if not example.has_folders]
    return {
        "M": _logistic(filed, "M", ["inlier", "M"], penalty=30),
        "O": _logistic(filed, "O", ["inlier", "M", "O"], penalty=200),
        "O alone": _logistic(alone, "O", ["inlier", "O"], penalty=10),
    }


def _logistic(examples: Sequence[Example], kind: str, among: list[str], penalty: float) -> Weights:
    signals = np.vstack([np.column_stack(list(example.signals.values())) for example in examples])
    kinds = np.concatenate([example.corpus.kinds for example in examples])
    # A large planting counts for more than a small one, but not in proportion.
    weight = np.concatenate([np.full(n, min(1, (1000 / n) ** 0.5)) for n in (len(e.corpus.texts) for e in examples)])
    mean, spread = signals.mean(axis=0), signals.std(axis=0)
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky")
    model.fit((signals - mean) / spread, kinds == kind, sample_weight=weight * np.isin(kinds, among))
    slopes = model.coef_[0] / spread
    values = np.r_[model.intercept_ - slopes @ mean, slopes].round(3).tolist()
    return dict(zip(["bias", *examples[0].signals], values, strict=True))


def figures(examples: Sequence[Example], weights: dict[str, Weights]) -> NDArray[np.float64]:
    rows = []
    for example in examples:
        if example.has_folders:
            p_m, p_o = probabilities(example.signals, weights)
        else:
            p_m, p_o = np.zeros(len(example.corpus.texts)), probability(example.signals, weights["O alone"])
        rows.append(example.corpus.score(types_of(p_m, p_o), p_m, p_o))
    return np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path, help="two or more, each from a different source")
    sources = {case.name: read_corpus(case) for case in parser.parse_args().cases}
    planted = {name: list(examples_from(source, seed)) for seed, (name, source) in enumerate(sources.items())}
    print("| Left out | Scored on |", " | ".join(FIGURES), "|\n" + "|---" * (2 + len(FIGURES)) + "|")
    for name, source in sources.items():
        weights = fit([example for other in sources if other != name for example in planted[other]])
        tests = {
            "the case": [measure(source)],
            "plantings": planted[name][:PLANTINGS],
            "one folder": planted[name][PLANTINGS:],
        }
        for test, examples in tests.items():
            print(f"| {name} | {test} |", " | ".join(f"{value:.2f}" for value in figures(examples, weights)), "|")
    weights = fit([example for examples in planted.values() for example in examples])
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
