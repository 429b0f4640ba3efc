"""Fits the weights of the `calibrated` scan method and writes them to app/outsift/core/scan/weights.json.

    python -m benchmarks.fit_scan_weights CASE[,CASE...]...

Cases that share their texts are joined by commas, and make one source. The weights are fitted on the cases and on
plantings from the first case of each source. The figures printed are of weights fitted without the case's source.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from benchmarks.plantings import FIGURES, Corpus, plant, read_corpus
from outsift.core.features.embedding import embed
from outsift.core.scan.belief import M_THRESHOLD, types_of
from outsift.core.scan.calibrated import WEIGHTS_FILE, Evidence, Weights, believe, misfiled_odds, weigh
from outsift.core.scan.collection import collect
from outsift.core.scan.result import ScanSettings
from outsift.core.scan.signals import Misfiling, Signals
from outsift.core.scan.similarity import build_space

PLANTINGS = 16
ONE_FOLDER_PLANTINGS = 8
FALSE_ALARMS = 0.04
"""The most of a case that may be called Type M once its known mistakes are taken out."""
SHRINKAGE = 0.03
CLEANED, RANDOM, PLAUSIBLE, ONE_FOLDER = "cleaned", "random moves", "plausible moves", "one folder"


class Example(NamedTuple):
    name: str
    corpus: Corpus
    evidence: Evidence

    @property
    def weight(self) -> NDArray[np.float64]:
        """A large collection counts for more than a small one, but not in proportion. A case counts as 3 plantings."""
        size, planted = len(self.corpus.texts), self.name in (RANDOM, PLAUSIBLE, ONE_FOLDER)
        return np.full(size, min(1, (1000 / size) ** 0.5) * (1 if planted else 3))


def measure(name: str, corpus: Corpus) -> Example:
    collection = collect(corpus.texts, corpus.folders)
    space = build_space(collection.texts, embed(collection.texts), ScanSettings.k)
    return Example(name, corpus.take(collection.first), weigh(space, collection.modelled_folder))


def examples_from(cases: Sequence[Path], seed: int) -> Iterator[Example]:
    yield from (measure(case.name, read_corpus(case)) for case in cases)
    source = read_corpus(cases[0])
    yield measure(CLEANED, source.take(np.flatnonzero(source.kinds == "inlier")))
    for number in range(PLANTINGS + ONE_FOLDER_PLANTINGS):
        name = (RANDOM, PLAUSIBLE)[number % 2] if number < PLANTINGS else ONE_FOLDER
        yield measure(name, plant(source, 100 * seed + number, one_folder=name == ONE_FOLDER))


def fit(examples: Sequence[Example]) -> dict[str, Weights]:
    filed = [example for example in examples if example.evidence.misfiling and example.name != CLEANED]
    alone = [example for example in examples if example.name == ONE_FOLDER]
    cleaned = [example.evidence.misfiling for example in examples if example.name == CLEANED]
    return {
        "M": _misfiling([example for example in filed if "M" in example.corpus.kinds], list(filter(None, cleaned))),
        "O": _foreign(filed, [example.evidence.foreign for example in filed]),
        "O alone": _foreign(alone, [example.evidence.isolation for example in alone]),
    }


def _joined(parts: Sequence[Signals], rows: NDArray[np.bool_] | slice = slice(None)) -> Signals:
    return {name: np.concatenate([part[name] for part in parts])[rows] for name in parts[0]}


def _foreign(examples: Sequence[Example], parts: Sequence[Signals]) -> Weights:
    signals, kinds = _joined(parts), np.concatenate([example.corpus.kinds for example in examples])
    weight = np.concatenate([example.weight for example in examples])
    model = LogisticRegression(alpha=3, solver="newton-cholesky")
    model.fit(np.column_stack(list(signals.values())), kinds == "O", sample_weight=weight)
    return dict(zip(["bias", *signals], np.r_[model.intercept_, model.coef_[0]].round(3).tolist(), strict=True))


def _misfiling(examples: Sequence[Example], cleaned: Sequence[Misfiling]) -> Weights:
    """The likeliest weights among those that keep to `FALSE_ALARMS`."""
    kinds = np.concatenate([example.corpus.kinds for example in examples])
    rows = kinds != "O"
    slips, documents, collections = zip(
        *filter(None, (example.evidence.misfiling for example in examples)), strict=True
    )
    signals = Misfiling(np.concatenate(slips)[rows], _joined(documents, rows), _joined(collections, rows))
    misfiled, weight = kinds[rows] == "M", np.concatenate([example.weight for example in examples])[rows]
    names = ["bias", *signals.document, *signals.collection]
    scale = np.array([1, *(1 / values.std() for values in (signals.document | signals.collection).values())])

    def named(values: NDArray[np.float64]) -> dict[str, float]:
        return dict(zip(names, (values * scale).tolist(), strict=True))

    def loss(values: NDArray[np.float64]) -> float:
        odds = misfiled_odds(signals, named(values))
        # A collection's own signals rest on a hundred collections, however many documents those have.
        penalty = SHRINKAGE * (values[-len(signals.collection) :] ** 2).sum()
        return 100 * np.average(np.logaddexp(0, odds) - misfiled * odds, weights=weight) + penalty

    def room(values: NDArray[np.float64]) -> list[float]:
        return [logit(M_THRESHOLD) - np.quantile(misfiled_odds(c, named(values)), 1 - FALSE_ALARMS) for c in cleaned]

    start = np.r_[-3, 1, np.zeros(len(names) - 2)]
    fitted = minimize(loss, start, method="SLSQP", constraints={"type": "ineq", "fun": room}, tol=1e-4).x
    return {name: round(value, 3) for name, value in named(fitted).items()}


def figures(example: Example, weights: dict[str, Weights]) -> list[float]:
    belief = believe(example.evidence, weights)
    types = types_of(belief)
    return [*example.corpus.score(types, *belief), float((types[example.corpus.kinds == "inlier"] > 0).mean())]


def report(sources: dict[str, list[Example]]) -> None:
    print("| Left out | Scored on |", " | ".join(FIGURES), "| Inliers flagged |\n" + "|---" * (3 + len(FIGURES)) + "|")
    scores, truths = [], []
    for source, examples in sources.items():
        weights = fit([example for other in sources if other != source for example in sources[other]])
        for name in dict.fromkeys(example.name for example in examples):
            rows = [figures(example, weights) for example in examples if example.name == name]
            *quality, flagged = np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan)
            print(f"| {source} | {name} |", *(f"{value:.2f} |" for value in quality), f"{flagged:.1%} |")
        for example in examples:
            belief = believe(example.evidence, weights)
            scores.append(np.where(types_of(belief) == [[1], [2]], belief, 0))
            truths.append(example.corpus.kinds == [["M"], ["O"]])
    for kind, score, truth in zip("MO", np.hstack(scores), np.hstack(truths), strict=True):
        likely, possible = truth[score >= 0.7].mean(), truth[(score > 0) & (score < 0.7)].mean()
        print(f"Type {kind} findings that are right: {likely:.0%} of the likely, {possible:.0%} of the possible.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", help="two or more")
    cases = [list(map(Path, source.split(","))) for source in parser.parse_args().sources]
    sources = {paths[0].name: list(examples_from(paths, seed)) for seed, paths in enumerate(cases)}
    report(sources)
    weights = fit([example for examples in sources.values() for example in examples])
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
