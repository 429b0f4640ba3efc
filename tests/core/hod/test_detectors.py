import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pyod.models.cblof import CBLOF
from pyod.models.knn import KNN
from pyod.models.lof import LOF

from outsift.core.hod import detectors
from outsift.core.hod.candidates import find_candidates
from outsift.core.hod.detector_names import FURTHER, STANDARD
from outsift.core.step import MethodSettings
from tests.core.hod.made_up import blobs, features_of

SETTINGS = MethodSettings()


def gps(rng):
    return rng.uniform(-3, 3, (5, 2))[rng.integers(5, size=2000)] + rng.normal(0, 1e-4, (2000, 2))


@pytest.mark.parametrize("draw", [gps, lambda rng: rng.lognormal(size=(2000, 8))], ids=["gps", "lognormal"])
def test_the_scores_are_pyods_also_in_tight_clusters_and_long_tails(draw):
    points = np.unique(draw(np.random.default_rng(0)).astype(np.float32), axis=0)
    exact = {"KNN": KNN(n_neighbors=40), "LOF": LOF(n_neighbors=40), "CBLOF": CBLOF(random_state=0)}
    for name, detector in exact.items():
        expected = detector.fit(points.astype(float)).decision_scores_
        np.testing.assert_allclose(detectors.score(name, points, SETTINGS), expected, rtol=1e-6)


@pytest.mark.parametrize("name", STANDARD)
def test_rows_outside_the_sample_are_scored_like_those_in_it(monkeypatch, name):
    monkeypatch.setattr(detectors, "PAIRS", 0)
    points = np.random.default_rng(0).normal(size=(6000, 8)).astype(np.float32)
    strays = np.arange(0, 6000, 500)
    points[strays] *= 8 / np.linalg.norm(points[strays], axis=1, keepdims=True)
    assert set(np.argsort(-detectors.score(name, points, SETTINGS))[: len(strays)]) == set(strays)


def test_cblof_scores_a_table_whose_clusters_are_all_big():
    rng = np.random.default_rng(0)
    points = np.repeat(100 * np.eye(8), 50, axis=0) + rng.normal(size=(400, 8))
    points[7, 1] += 10
    assert detectors.score("CBLOF", points.astype(np.float32), SETTINGS).argmax() == 7


@pytest.mark.parametrize("name", FURTHER)
def test_a_further_detector_adds_its_own_top_rows_to_the_candidates(name):
    features, chosen = features_of(**blobs(sizes=(100, 92))[0]), MethodSettings(detectors=(name,))
    own = detectors.scores(features, chosen)[name]
    expected = find_candidates(features, SETTINGS).flagged | (own > np.sort(own)[-21])
    np.testing.assert_array_equal(find_candidates(features, chosen).flagged, expected)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.5] * 5},
        {"x": [1.5, 2.5] * 20},
        {"x": [1.5, 2.5, 9.5]},
        {"colour": ["red", "green", "blue", "grey"] * 10, "x": [0.5] * 39 + [1.5]},
    ],
    ids=["constant", "two values", "three rows", "nearly constant"],
)
def test_every_detector_copes_with_a_table_that_says_little(columns):
    scores = detectors.scores(features_of(**columns), MethodSettings(detectors=tuple(FURTHER)))
    assert [name for name, score in scores.items() if np.isnan(score).any()] == []


def test_duplicates_change_no_score():
    columns, _ = blobs(sizes=(60, 40), strays=3)
    once = detectors.scores(features_of(**columns), SETTINGS)
    thrice = detectors.scores(features_of(**{name: np.tile(cells, 3) for name, cells in columns.items()}), SETTINGS)
    for name in STANDARD:
        assert thrice[name] == pytest.approx(np.tile(once[name], 3), abs=1e-3)


def test_a_row_of_words_that_no_other_row_has_is_the_most_suspect():
    brands, colours = ("Apple", "Nokia", "Samsung", "Sony", "LG"), ("black", "white", "gold", "blue")
    names = [f"{brand} smartphone {size}GB {colour}" for brand in brands for colour in colours for size in (16, 32, 64)]
    assert detectors.scores(features_of(name=[*names, "Oak dining table"]), SETTINGS)["KNN"].argmax() == len(names)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(np.float32, st.tuples(st.integers(1, 30), st.integers(1, 7)), elements=st.floats(-20, 20, width=32)))
def test_any_points_get_finite_scores(points):
    for name in STANDARD:
        assert np.isfinite(detectors.score(name, points, SETTINGS)).all()
