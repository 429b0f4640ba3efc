"""Each step of the paper on its own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.hod import context, detectors, pruning, threshold, training
from outsift.core.hod.candidates import find_candidates
from outsift.core.hod.graph import Graph
from outsift.core.hod.verdicts import Findings
from outsift.core.step import NO_KIND, MethodSettings, Tally, Verdict
from tests.core.hod.made_up import blobs, features_of

INLIER, OUTLIER, UNDECIDED = Verdict.INLIER, Verdict.OUTLIER, Verdict.UNDECIDED


def test_candidates_are_the_union_of_each_detectors_top_tenth():
    columns, kinds = blobs(strays=10, sizes=(150, 140))
    features = features_of(**columns)
    flagged = find_candidates(features, MethodSettings()).flagged
    scores = detectors.scores(features, MethodSettings()).values()
    assert set(np.flatnonzero(flagged)) == {row for score in scores for row in np.argsort(-score)[:30]}
    assert flagged[np.array(kinds) < 0].all()


def test_training_weighs_the_column_that_tells_kinds_apart():
    rng = np.random.default_rng(0)
    kinds = np.arange(100) % 2
    features = features_of(telling=5 * kinds + rng.normal(size=100), noise=rng.normal(size=100))
    labels = {(row, 50 + row + row % 3 % 2): row % 3 % 2 == 0 for row in range(49)}
    theta = training.fit(features, labels)
    assert theta[1] < 5 * theta[2] <= 0
    same, different = training.Model(features, theta).probability(np.array([0]), np.array([2, 3]))[0]
    assert same > 0.5 > different


@pytest.mark.parametrize("answer", [True, False])
def test_answers_of_one_class_give_the_unweighted_distance(answer):
    values = np.random.default_rng(0).normal(size=40)
    features = features_of(a=values, b=-values)
    theta = training.fit(features, {(row, row + 20): answer for row in range(20)})
    assert theta[1] == pytest.approx(theta[2])
    assert theta[1] < 0
    likely = training.Model(features, theta).probability(np.arange(20), np.arange(20, 40)).diagonal() > 0.5
    assert (likely == answer).sum() >= 19


@settings(derandomize=True)
@given(st.integers(1, 100))
def test_the_search_finds_the_last_matching_subrange_and_stops_at_one_half(last_match):
    assert threshold.search(lambda subrange: subrange <= last_match) == (max(0.5, 1 - last_match / 100), [])


def test_the_search_steps_by_five_and_then_halves():
    probes = []
    threshold.search(lambda subrange: probes.append(subrange) or subrange <= 18)
    assert probes == [5, 10, 15, 20, 17, 18, 19]


def test_the_search_names_what_it_needs_next():
    assert threshold.search({5: True}.get).wanted[:3] == [10, 15, 20]
    assert threshold.search({5: True, 10: False}.get).wanted == [7, 6, 8, 9]


def test_a_pivot_takes_only_the_rows_near_itself():
    features = features_of(x=[0.5, 1.5, 2.5, 3.5, 4.5])
    step = np.diff(features.blocks[0].scaled).max()
    clusters = context.pivot_clusters(training.Model(features, [1.5, -1 / step]), np.array([1, 0, 2, 3, 4]), 0.5)
    assert [members.tolist() for members in clusters] == [[1, 0, 2], [3, 4]]


def clustered(features, tau):
    population = find_candidates(features, MethodSettings())
    model = training.Model(features, [6, -2, -2, -2, -2])
    return population, context.find_context(features, population, model, tau, 5, np.random.default_rng(0))


def test_tau_is_relaxed_until_the_admin_can_confirm_every_context_inlier():
    _, found = clustered(features_of(**blobs()[0]), tau=0.995)
    assert 3 <= len(found.inliers) <= 60
    assert found.reviewed.all()


def test_rows_outside_the_sample_join_the_same_clusters(monkeypatch):
    columns, kinds = blobs()
    monkeypatch.setattr(context, "SAMPLE", 60)
    population, found = clustered(features_of(**columns), tau=0.6)
    member = found.cluster != NO_KIND
    assert member[~population.flagged].mean() > 0.9
    assert (np.array(kinds)[found.inliers[found.cluster[member]]] == np.array(kinds)[member]).all()


def test_pruning_follows_the_two_rules():
    assert pruning.prune(np.array([0.9, 0.7, 0.3, 0.1]), 0.8).tolist() == [INLIER, UNDECIDED, UNDECIDED, OUTLIER]


@pytest.mark.parametrize(("wrongly_pruned", "checked"), [(0, 40), (15, 40), (30, 120), (100, 360), (1000, 1000)])
def test_the_audit_goes_on_while_answers_overturn_the_pruning(wrongly_pruned, checked):
    likelihood = np.linspace(0.6, 1, 1000)
    answered = np.where(np.arange(1000) < wrongly_pruned, OUTLIER, INLIER)
    audited = pruning.audit(np.full(1000, INLIER), likelihood, 1 - likelihood, answered)
    assert np.flatnonzero(audited).tolist() == list(range(checked))


@pytest.mark.parametrize(
    ("likelihood", "ticks", "deputy_ticks", "verdict"),
    [
        (0.9, 2, None, INLIER),
        (0.9, 0, None, OUTLIER),
        (0.9, 1, None, UNDECIDED),
        (0.9, 1, 3, INLIER),
        (0.9, 1, 1, OUTLIER),
        (0.1, 1, None, OUTLIER),
        (0.1, 2, None, UNDECIDED),
        (0.1, 2, 0, OUTLIER),
    ],
)
def test_a_split_vote_against_the_model_goes_to_the_deputy(likelihood, ticks, deputy_ticks, verdict):
    row, inlier, deputy = 0, 1, 2
    tallies = [Tally(1, inlier, (row,), (ticks,), 3, True)]
    if deputy_ticks is not None:
        tallies.append(Tally(2, row, (deputy,), (deputy_ticks,), 3, True))
    findings = Findings(Graph(np.array([row]), np.array([[inlier]]), np.array([likelihood])), {inlier: deputy}, tallies)
    assert findings.verdict[0] == verdict
    assert [node.inliers for node in findings.nodes(np.array([True]))] == ([[deputy]] if verdict == UNDECIDED else [])


@pytest.mark.parametrize(
    ("sizes", "big"),
    [([1, 80, 12, 6, 1], [1, 2, 3]), ([50, 30, 12, 5, 3], [0, 1, 2]), ([80, 10, 10], [0, 1]), ([7, 0], [0])],
)
def test_big_clusters_hold_nine_tenths_and_go_on_to_a_gap(sizes, big):
    assert context.big_clusters(np.array(sizes), 5).tolist() == big
