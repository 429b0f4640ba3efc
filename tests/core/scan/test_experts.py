"""Each expert's shortcut for leaving a document out gives what leaving it out does."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from outsift.core.scan import experts
from outsift.core.scan.experts import Filing, mahalanobis, ridge_scores, word_evidence

seeded = settings(max_examples=20, deadline=None, derandomize=True)


def example(seed):
    rng = np.random.default_rng(seed)
    filing = Filing(rng.integers(3, size=30), rng.random(30, np.float32), 3)
    return rng.standard_normal((30, 4), np.float32), filing


@seeded
@given(st.integers(0, 1000))
def test_distances_to_centres(seed):
    vectors, filing = example(seed)

    def fitted(members):
        sizes = members.sum(axis=0) + 1
        centres = members.T @ vectors / sizes[:, None]
        return centres, (vectors.T * members.sum(axis=1)) @ vectors - (centres.T * sizes) @ centres

    members = filing.matrix()
    size = members.sum() + 3
    ridge = experts._SHRINKAGE * (np.trace(fitted(members)[1]) + 1) * (1 / 4 + 1 / size)
    members[0] = 0
    centres, scatter = fitted(members)
    expected = [size * gap @ np.linalg.solve(scatter + ridge * np.eye(4), gap) for gap in vectors[0] - centres]
    np.testing.assert_allclose(mahalanobis(vectors, filing)[0], expected, rtol=1e-3)


@seeded
@given(st.integers(0, 1000))
def test_ridge_regression(seed):
    vectors, filing = example(seed)
    shares, others = filing.matrix().mean(axis=0), vectors[1:]
    slopes = np.linalg.solve(others.T @ others + np.eye(4), others.T @ (filing.matrix()[1:] - shares))
    np.testing.assert_allclose(ridge_scores(vectors, filing)[0], shares + vectors[0] @ slopes, atol=1e-5)


def test_a_word_that_no_other_document_has_is_no_evidence():
    wording = csr_array(np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0]], np.float32))
    evidence = word_evidence(wording, Filing(np.array([0, 0, 1, 1]), np.ones(4, np.float32), 2))
    assert (evidence > 0).tolist() == [[False, False], [False, True], [False, False], [True, False]]
