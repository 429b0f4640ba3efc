"""The graph and the questions of the paper's worked example, and what holds of AQS on any graph."""

from math import ceil

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.hod.graph import Graph, closest_clusters
from outsift.core.hod.selection import Node, aqs, cand_all
from outsift.core.hod.verdicts import Findings
from outsift.core.step import Tally, Verdict

C1, C2, C3, C4 = INLIERS = 14, 1, 9, 5
CANDIDATES = 4, 7, 8, 11, 12, 13
TABLE_2 = np.array(
    [
        [0.5, 0.4, 0.2, 0.5, 0.4, 0.45],
        [0.78, 0.3, 0.3, 0.45, 0.48, 0.48],
        [0.45, 0.2, 0.2, 0.78, 0.45, 0.48],
        [0.4, 0.75, 0.8, 0.3, 0.45, 0.35],
    ]
).T


def graph_of(likelihoods, candidates, inliers, h):
    closest = closest_clusters(likelihoods, np.zeros((len(inliers), len(inliers))), h)
    return Graph(np.array(candidates), np.array(inliers)[closest], likelihoods.max(axis=1))


def play(graph, inliers, k, matches, select=aqs):
    """The batches asked of flawless annotators, and the verdicts."""
    batches, tallies = [], []
    while True:
        findings = Findings(graph, {inlier: inlier for inlier in inliers}, tallies)
        if not (nodes := findings.nodes(np.ones(len(graph.candidates), bool))):
            return batches, findings.verdict.tolist()
        batches.append(select(nodes, k))
        for question in batches[-1]:
            ticks = tuple(3 * ({question.target, option} in matches) for option in question.options)
            tallies.append(Tally(len(tallies), question.target, question.options, ticks, 3, True))


def as_sets(batches):
    return [{question.target: set(question.options) for question in batch} for batch in batches]


def test_table_2_gives_the_graph_of_section_4_1():
    graph = graph_of(TABLE_2, CANDIDATES, INLIERS, h=3)
    assert graph.green.tolist() == [True, True, True, True, False, False]
    assert graph.closest[:4, 0].tolist() == [C2, C4, C4, C3]
    assert [set(graph.closest[at]) for at in (0, 4, 5)] == [{C1, C2, C3}, {C2, C3, C4}, {C1, C2, C3}]


def test_aqs_asks_the_four_questions_of_section_4_2():
    matches = [{4, C2}, {7, C4}, {8, C4}, {11, C3}]
    batches, verdicts = play(graph_of(TABLE_2, CANDIDATES, INLIERS, h=3), INLIERS, 3, matches)
    assert as_sets(batches) == [{C2: {4, 12}, C3: {11, 12}, C4: {7, 8, 12}}, {13: {C1, C2, C3}}]
    assert verdicts == [Verdict.INLIER] * 4 + [Verdict.OUTLIER] * 2


def test_a_green_node_that_does_not_match_gets_its_other_edges():
    matches = [{4, C3}, {7, C4}, {8, C4}, {11, C3}]
    batches, verdicts = play(graph_of(TABLE_2, CANDIDATES, INLIERS, h=3), INLIERS, 3, matches)
    assert as_sets(batches)[1] == {4: {C1, C3}, 13: {C1, C2, C3}}
    assert verdicts[0] == Verdict.INLIER


def test_cand_all_takes_a_question_for_each_candidate():
    batches, _ = play(graph_of(TABLE_2, CANDIDATES, INLIERS, h=3), INLIERS, 3, [], cand_all)
    assert [[question.target for question in batch] for batch in batches] == [list(CANDIDATES)]


def test_context_inliers_become_the_targets_when_that_is_cheaper():
    questions = aqs([Node(row, [100, 101], False) for row in range(10)], k=5)
    assert [question.target for question in questions] == [100, 100, 101, 101]


def test_clusters_of_one_kind_do_not_crowd_out_another_kind():
    alike = np.array([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]])
    assert closest_clusters(np.array([[0.6, 0.5, 0.2]]), alike, h=2).tolist() == [[0, 2]]


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 30), st.integers(1, 8), st.integers(1, 6), st.integers(1, 6), st.integers(0, 10**6))
def test_aqs_covers_every_edge_once_with_no_question_over_k(candidates, clusters, h, k, seed):
    rng = np.random.default_rng(seed)
    inliers = list(range(100, 100 + clusters))
    graph = graph_of(rng.random((candidates, clusters)) * rng.uniform(0.4, 1), range(candidates), inliers, h)
    matches = [{row, inlier} for row in range(candidates) for inlier in inliers if rng.random() < 0.2]

    batches, verdicts = play(graph, inliers, k, matches)

    questions = [question for batch in batches for question in batch]
    asked = [frozenset((question.target, option)) for question in questions for option in question.options]
    edges = set()
    for row, closest in enumerate(graph.closest.tolist()):
        settled_at_once = graph.green[row] and {row, closest[0]} in matches
        edges |= {frozenset((row, inlier)) for inlier in closest[: 1 if settled_at_once else h]}
        assert (verdicts[row] == Verdict.INLIER) == any({row, inlier} in matches for inlier in closest)
    assert set(asked) == edges
    assert len(asked) == len(edges)
    assert all(1 <= len(question.options) <= k for question in questions)
    assert len(batches) <= 2
    assert len(batches[-1]) <= max(ceil(h / k) * candidates, 1)
