"""Times the three detectors against PyOD's, on the same vectors, and compares their candidates.

python -m benchmarks.detectors [--rows 100000]
"""

import argparse
import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from pyod.models.cblof import CBLOF
from pyod.models.knn import KNN
from pyod.models.lof import LOF

from benchmarks.catalogue import catalogue
from outsift.core.features import detectors
from outsift.core.features.neighbours import neighbour_graph
from outsift.core.features.projection import Matrix
from outsift.core.features.vectors import Features
from outsift.core.step import MethodSettings

DEFAULTS = MethodSettings()


def ours(points: Matrix) -> Sequence[Matrix]:
    graph = neighbour_graph(points, DEFAULTS.neighbours)
    return detectors.knn(graph), detectors.lof(graph), detectors.cblof(points, DEFAULTS.beta)


def pyod(points: Matrix) -> Sequence[Matrix]:
    k = DEFAULTS.neighbours
    models = KNN(n_neighbors=k), LOF(n_neighbors=k), CBLOF(beta=DEFAULTS.beta, random_state=0)
    return [model.fit(points).decision_scores_ for model in models]


def candidates(detect: Callable[[Matrix], Sequence[Matrix]], points: Matrix) -> tuple[float, list[NDArray[np.bool_]]]:
    """The CPU seconds taken, and the candidates of each detector and of their union."""
    started = time.process_time()
    scores = detect(points)
    seconds = time.process_time() - started
    flagged = [score > np.quantile(score, 1 - DEFAULTS.candidate_share) for score in scores]
    return seconds, [*flagged, np.array(flagged).max(axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    points = Features(catalogue(parser.parse_args().rows)[0]).vectors
    (our_seconds, our_sets), (peer_seconds, peer_sets) = candidates(ours, points), candidates(pyod, points)
    shares = [f"{found[wanted].mean():.1%}" for found, wanted in zip(our_sets, peer_sets, strict=True)]
    print("| Rows | Outsift, CPU s | PyOD, CPU s | KNN shared | LOF shared | CBLOF shared | Union shared |")
    print("|---|---|---|---|---|---|---|")
    print(f"| {len(points):,} | {our_seconds:.1f} | {peer_seconds:.1f} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
