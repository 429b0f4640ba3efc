"""Learning from labels, on made-up priors whose truth is known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.scan.belief import UNLABELLED, Belief, Labels, learn, posterior
from outsift.core.scan.result import NONE, DocumentType

SIZE = 2000
FOLDER = np.arange(SIZE) % 4
SUGGESTED = (FOLDER + 1) % 4
LONELY = np.full((SIZE, 1), NONE)
PRIOR = Belief(np.full(SIZE, 0.3), np.full(SIZE, 0.01))


def labels(rows, misfiled):
    said = Labels(np.full(SIZE, UNLABELLED), np.full(SIZE, NONE))
    said.type[rows], said.folder[rows] = misfiled, np.where(misfiled, SUGGESTED[rows], FOLDER[rows])
    return said


@pytest.mark.parametrize("rate", [0.05, 0.3, 0.8])
def test_the_rate_moves_to_the_one_that_people_find(rate):
    said = labels(np.arange(400), np.arange(400) < 400 * rate)
    assert learn(PRIOR, said, FOLDER, SUGGESTED, LONELY).m[400:].mean() == pytest.approx(rate, abs=0.02)


def test_each_leak_has_a_rate_of_its_own():
    m = learn(PRIOR, labels(np.arange(80), FOLDER[:80] == 0), FOLDER, SUGGESTED, LONELY).m
    assert m[100] > 0.6 and m[101] < 0.2


def test_a_label_tells_most_about_the_document_s_neighbours():
    nearest = LONELY.copy()
    nearest[4], nearest[0] = 0, 8
    m = learn(PRIOR, labels([0], [True]), FOLDER, SUGGESTED, nearest).m
    assert m[4] == m[8] > m[12] > m[13] > 0.3


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.floats(0, 1))
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # other tests' garbage may be collected here
def test_the_posterior_is_a_distribution_that_keeps_to_the_labels(seed, share):
    rng = np.random.default_rng(seed)
    folder = np.where(rng.random(SIZE) < 0.1, NONE, FOLDER)
    m, o, _ = rng.dirichlet([0.05] * 3, SIZE).T
    rows = np.flatnonzero((rng.random(SIZE) < share) & (folder != NONE))
    said = labels(rows, rng.random(len(rows)) < share)
    said.type[rows[::5]], said.folder[rows[::5]] = DocumentType.O, NONE
    belief = learn(Belief(m * (folder != NONE), o), said, folder, SUGGESTED, rng.integers(NONE, SIZE, (SIZE, 5)))
    assert not belief.m[folder == NONE].any()
    found = posterior(belief, said, folder, np.column_stack([SUGGESTED, FOLDER]), rng.random((SIZE, 2)))
    assert (found.probability >= 0).all() and not found.probability[found.folders == NONE].any()
    np.testing.assert_allclose(found.probability.sum(axis=1) + found.no_folder, 1)
    assert (found.folders[rows, 0] == said.folder[rows]).all()
    assert (found.no_folder[rows] == (said.type[rows] == DocumentType.O)).all()
