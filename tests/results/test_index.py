"""The arrays behind searching and the lasso give what the plain definitions give."""

from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.names import fold
from outsift.sessions.results.selecting import inside
from outsift.sessions.workbench import index

seeded = settings(max_examples=150, deadline=None, derandomize=True)
CELLS = st.lists(st.text('aAbßé茶 "\\\0\x1e\x1f', max_size=6), min_size=2, max_size=2)


@seeded
@given(
    st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1, max_size=5),
    st.text("abSÉ茶\\", min_size=1, max_size=3),
)
def test_a_search_finds_the_rows_with_the_text_in_one_cell(blocks, text):
    with mock.patch.object(index, "_PIECE_CHARACTERS", 20):
        found = index.Text(blocks).search(text)
    assert found.tolist() == [any(fold(text) in fold(cell) for cell in row) for block in blocks for row in block]


@seeded
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=3, max_size=8))
def test_a_point_is_inside_a_lasso_that_winds_round_it_an_odd_number_of_times(corners):
    corners = np.array(corners) * 1000 + [0.31, 0.57]
    points = np.random.default_rng(0).integers(0, 13_000, (200, 2), np.uint16)
    rays = (corners @ [1, 1j])[:, None] - points @ [1, 1j]
    turns = np.angle(np.roll(rays, -1, axis=0) / rays).sum(axis=0) / (2 * np.pi)
    assert inside(points, corners).tolist() == (turns.round() % 2 == 1).tolist()
