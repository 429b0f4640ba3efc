"""Row vectors, distances and neighbours."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.features import distances, neighbours, projection
from outsift.core.features.blocks import Tokens
from outsift.core.features.vectors import WIDTH, Features
from outsift.core.table import Column, ColumnType, Table
from tests.core.hod.made_up import blobs, features_of

POINTS = features_of(**blobs(sizes=(300, 200, 100), strays=20)[0]).vectors


def test_approximate_neighbours_are_nearly_the_exact_ones(monkeypatch):
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(40, 8))[rng.integers(40, size=8000)] * 2 + rng.normal(size=(8000, 8))).astype("f")
    exact = neighbours.neighbour_graph(points, 10)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    found = neighbours.neighbour_graph(points, 10)
    assert (found.indices == exact.indices).mean() > 0.98
    assert np.abs(found.distances - exact.distances).mean() < 1e-3


@pytest.mark.parametrize("exact_up_to", [0, 10_000])
def test_no_point_is_its_own_neighbour_even_among_equal_points(monkeypatch, exact_up_to):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", exact_up_to)
    graph = neighbours.neighbour_graph(np.vstack([np.zeros((2500, 4), "f"), POINTS]), 5)
    assert (graph.indices >= 0).all()
    assert (graph.indices != np.arange(len(graph.indices))[:, None]).all()


def test_a_projection_in_batches_keeps_each_rows_length(monkeypatch):
    monkeypatch.setattr(projection, "SAMPLE", 50)
    monkeypatch.setattr(projection.sample, "__defaults__", (50,))
    matrix = np.random.default_rng(0).normal(size=(170, 10)).astype("f")
    points, lost = projection.project(matrix.__getitem__, 170, 3)
    centred = matrix - matrix[projection.sample(170)].mean(axis=0)
    assert points.shape == (170, 3)
    assert (points**2).sum(axis=1) + lost == pytest.approx((centred**2).sum(axis=1), rel=1e-4)


def test_distances_by_column():
    first, all_rows = np.array([0]), np.arange(3)
    lists = Tokens("authors", ["Ann; Bo; Cy", "bo; cy; Di", ""])
    assert distances.jaccard(lists.incidence, first, all_rows).tolist() == [[0, 0.5, 1]]
    assert distances.edit(["ICDE", "icdm", "x"], first, all_rows).tolist() == [[0, 0.25, 1]]
    assert distances.mismatch(np.array([4, 4, 5]), first, all_rows).tolist() == [[0, 0, 1]]


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 12))
    cell = st.sampled_from(["", "1", "1e308", "-1e308", "1e-320", "inf", "2024-01-31", "a, b"]) | st.text(max_size=5)
    types = draw(st.lists(st.sampled_from(ColumnType), min_size=1, max_size=4))
    cells = st.lists(cell, min_size=rows, max_size=rows)
    return Table(rows, tuple(Column(str(place), type, draw(cells)) for place, type in enumerate(types)))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(tables())
def test_any_cells_under_any_types_give_finite_features(table):
    features, rows = Features(table), np.arange(table.rows)
    between = [distance(rows, rows) for distance in distances.distances_of(features.blocks)]
    for matrix in (features.vectors, features.numeric, *between):
        assert len(matrix) == table.rows
        assert np.isfinite(matrix).all()
    assert features.vectors.dtype == np.float32
    assert 1 <= features.vectors.shape[1] <= WIDTH
