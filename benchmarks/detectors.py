"""Compares `hod`'s detectors, which sample a large table, with PyOD's fitted on every row.

python -m benchmarks.detectors [--rows 100000] [--tables gps,lognormal-3]
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from pyod.models.knn import KNN
from pyod.models.lof import LOF

from benchmarks.catalogue import catalogue
from outsift.core.features.vectors import Features
from outsift.core.hod import detectors
from outsift.core.step import MethodSettings
from outsift.core.table import Column, ColumnType, Table

DEFAULTS = MethodSettings()
TOP = 20


def numbers(values: detectors.Floats) -> Table:
    cells = ([f"{value:.6f}" for value in column] for column in values.T.tolist())
    return Table(len(values), tuple(Column(f"x{i}", ColumnType.NUMBER, each) for i, each in enumerate(cells)))


def gps(rows: int) -> Table:
    """Made-up positions, within a few hundred metres of twenty places all over the world."""
    rng = np.random.default_rng(0)
    return numbers(rng.uniform(-60, 60, (20, 2))[rng.integers(20, size=rows)] + rng.normal(0, 0.002, (rows, 2)))


def lognormal(width: int) -> Callable[[int], Table]:
    return lambda rows: numbers(np.random.default_rng(0).lognormal(size=(rows, width)))


TABLES: dict[str, Callable[[int], Table]] = {
    "gps": gps,
    "lognormal-3": lognormal(3),
    "lognormal-8": lognormal(8),
    "catalogue": lambda rows: catalogue(rows)[0],
}


def compare(table: Table) -> list[str]:
    features = Features(table)
    points = features.vectors[features.folding.rows]
    started = time.process_time()
    ours = {name: detectors.score(name, points, DEFAULTS) for name in ("KNN", "LOF", "CBLOF")}
    cells = [f"{time.process_time() - started:.1f}"]
    flagged = np.any([score >= np.quantile(score, 1 - DEFAULTS.candidate_share) for score in ours.values()], axis=0)
    for name, exact in (("KNN", KNN), ("LOF", LOF)):
        top = np.argsort(-exact(n_neighbors=DEFAULTS.neighbours).fit(points.astype(float)).decision_scores_)[:TOP]
        cells += [str(np.isin(top, np.argsort(-ours[name])[:TOP]).sum()), str(flagged[top].sum())]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--tables", default=",".join(TABLES))
    arguments = parser.parse_args()
    print(f"| Table | CPU s | Of exact KNN's top {TOP}: in ours | candidates | Of exact LOF's: in ours | candidates |")
    print("|---|---|---|---|---|---|")
    for name in arguments.tables.split(","):
        print(f"| {name} | {' | '.join(compare(TABLES[name](arguments.rows)))} |", flush=True)


if __name__ == "__main__":
    main()
