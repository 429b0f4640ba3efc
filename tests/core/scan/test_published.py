"""A small example, with each expected figure worked out from the formulas."""

from math import exp, log

import numpy as np
import pytest
from scipy.sparse import csr_array

from outsift.core.scan.phrases import Phrases
from outsift.core.scan.published import decide, judge_as_published, representativeness
from outsift.core.scan.result import NONE, DocumentType, ScanSettings
from outsift.core.scan.similarity import Nearest

FOLDER = np.array([0, 0, 1, 1], np.int32)
PHRASES = Phrases(["oil", "goal"], np.array([1.0, 0.5]), csr_array(np.array([[2, 0], [1, 1], [0, 1], [0, 1]], "f4")))
# Folder 0 has 4 occurrences and folder 1 has 2, so the mean is 3. Their largest tf are 3 and 2.
OIL_0 = 2.2 * 3 / (3 + 1.2 * (0.25 + 0.75 * 4 / 3)) * log(3) / log(4)
GOAL_0 = 2.2 * 1 / (1 + 1.2 * (0.25 + 0.75 * 4 / 3)) * log(2) / log(4)
GOAL_1 = 2.2 * 2 / (2 + 1.2 * (0.25 + 0.75 * 2 / 3)) * log(3) / log(3)
R = [
    [log(4) * exp(OIL_0) / (1 + exp(OIL_0) + 1), 0.5 * log(2) * exp(GOAL_0) / (1 + exp(GOAL_0) + exp(GOAL_1))],
    [0, 0.5 * log(3) * exp(GOAL_1) / (1 + exp(GOAL_0) + exp(GOAL_1))],
]


def on_circle(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]).astype(np.float32)


def similarity(degrees):
    return (1 + np.cos(np.radians(degrees))) / 2


def test_representativeness_is_integrity_times_popularity_times_distinctiveness():
    np.testing.assert_allclose(representativeness(PHRASES, FOLDER), R, rtol=1e-5)


def test_the_score_weighs_each_neighbour_by_its_nearest_phrases():
    angle = {"oil": 0, "goal": 90}
    judgement = judge_as_published(
        on_circle(0, 50, 80, 120),
        lambda names: on_circle(*map(angle.get, names)),
        PHRASES,
        FOLDER,
        ScanSettings(k=2, j=1, p_star=0.75),
    )
    # Document 0 is nearest to "oil" and the others to "goal".
    weight = [R[0][0], similarity(40) * R[0][1], similarity(10) * R[1][1], similarity(30) * R[1][1]]
    scores = np.array(
        [
            [similarity(50) * weight[1], similarity(80) * weight[2]],
            [similarity(50) * weight[0], similarity(30) * weight[2]],
            [similarity(30) * weight[1], similarity(40) * weight[3]],
            [similarity(70) * weight[1], similarity(40) * weight[2]],
        ]
    )
    scores /= scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(judgement.folder_scores, scores, rtol=1e-4)
    np.testing.assert_allclose(judgement.o_score, -(scores * np.log2(scores)).sum(axis=1), rtol=1e-4)
    assert judgement.type.tolist() == [DocumentType.M, DocumentType.O, DocumentType.NONE, DocumentType.NONE]


@pytest.mark.parametrize(("p_star", "expected"), [(1, [0, 1, 1, 0, 1]), (0.8, [0, 1, 1, 0, 2]), (0.6, [0, 1, 2, 0, 2])])
def test_high_entropy_is_type_o_and_a_lost_vote_is_type_m(p_star, expected):
    scores = np.array([[0.9, 0.1], [0.05, 0.95], [0.3, 0.7], [0.2, 0.8], [0.45, 0.55]], np.float32)
    judgement = decide(scores, np.array([0, 0, 0, NONE, 0]), p_star, Nearest(None, None))
    assert judgement.type.tolist() == expected
    assert np.argsort(-judgement.m_score).tolist() == [1, 2, 4, 0, 3]
