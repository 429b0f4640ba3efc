"""The ensemble of PyOD detectors (section 2.2.1). A higher score is more suspect."""

import inspect
import warnings
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from outsift.core.features.projection import Matrix, Rows, sample
from outsift.core.features.vectors import Features
from outsift.core.hod.detector_names import STANDARD
from outsift.core.step import MethodSettings

Floats = NDArray[np.float64]

PAIRS = 200_000_000
"""A detector is fitted on as many rows as keeps rows × fitted rows to this, and scores the rest against them."""
SMALLEST_SAMPLE = 2_000
NARROW, NARROW_SAMPLE = 5, 100_000
"""In so few dimensions a k-d tree finds neighbours quickly, so the standard detectors are fitted on more rows."""
COSTLY = ("KDE", "MCD", "OCSVM")
"""These always get the smallest sample."""
CBLOF_CLUSTERS = 8
_BATCH = 50_000


def ranks(features: Features, settings: MethodSettings) -> Matrix:
    """Detectors × rows: the share of rows that the detector finds less suspect than this one."""
    found = [*scores(features, settings).values(), *features.scores.T]
    below = [np.searchsorted(np.sort(score), score) for score in found]
    return np.divide(below, features.rows, dtype=np.float32)


def scores(features: Features, settings: MethodSettings) -> dict[str, Floats]:
    """Each detector's score for every row."""
    rows, inverse, _ = features.folding
    points = features.vectors[rows]
    found = {name: score(name, points, settings)[inverse] for name in (*STANDARD, *settings.detectors)}
    # These two are distances, so they can take in how far a row lies off the vectors' axes.
    return found | {name: np.hypot(found[name], features.unexplained) for name in ("KNN", "CBLOF")}


def score(name: str, points: Matrix, settings: MethodSettings) -> Floats:
    """One detector's score for each point."""
    fitted = _distinct_sample(points, _sample_size(name, len(points), points.shape[1]))
    if len(fitted) < 3:
        return np.zeros(len(points))
    # In single precision, the distances within a tight cluster are mostly rounding.
    training = points[fitted].astype(np.float64)
    found = np.empty(len(points))
    with warnings.catch_warnings(action="ignore"):  # of constant columns and the like, which no admin can act on
        detector = _detector(name, len(training), training.shape[1], settings)
        try:
            detector.fit(training)
            found[fitted], predict = detector.decision_scores_, detector.decision_function
        except ValueError:
            if name != "CBLOF":
                raise
            # PyOD refuses clusters that are all big. Its score is then the distance to the nearest centre.
            fitted, predict = fitted[:0], lambda batch: detector.clustering_estimator.transform(batch).min(axis=1)
        rest = np.delete(np.arange(len(points)), fitted)
        for start in range(0, len(rest), _BATCH):
            batch = rest[start : start + _BATCH]
            found[batch] = predict(points[batch].astype(np.float64))
    return found


def _sample_size(name: str, rows: int, width: int) -> int:
    if name in STANDARD and width <= NARROW:
        return NARROW_SAMPLE
    return SMALLEST_SAMPLE if name in COSTLY else max(SMALLEST_SAMPLE, PAIRS // rows)


def _distinct_sample(points: Matrix, size: int) -> Rows:
    """Equal points would make LOF's densities infinite."""
    rows = sample(len(points), size)
    return rows[np.sort(np.unique(points[rows], axis=0, return_index=True)[1])]


def _detector(name: str, rows: int, width: int, settings: MethodSettings) -> Any:
    """PyOD is imported here, so that only a job that runs a detector waits for it."""
    detector = getattr(import_module(f"pyod.models.{name.lower()}"), name)
    seed = settings.seed % 2**32
    wishes = {
        # With most of a small table for neighbours, every row would look alike.
        "n_neighbors": min(settings.neighbours, max(1, rows // 4)),
        "algorithm": "auto" if width <= NARROW else "brute",
        "beta": settings.beta,
        "n_clusters": (clusters := min(CBLOF_CLUSTERS, rows)),
        "clustering_estimator": KMeans(clusters, random_state=seed),
        "random_state": seed,
    }
    known = inspect.signature(detector).parameters
    return detector(**{parameter: value for parameter, value in wishes.items() if parameter in known})
