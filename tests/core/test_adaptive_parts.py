"""The adaptive method's algorithms, each against a slow and plain version of itself or against its promise."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from sklearn.linear_model import Ridge

from outsift.core.adaptive import learners
from outsift.core.adaptive.evidence import read
from outsift.core.adaptive.groups import Shown, find_groups
from outsift.core.adaptive.space import space_of
from outsift.core.features.vectors import Features
from outsift.core.simulation import People, simulate
from outsift.core.step import MethodSettings, Tally
from outsift.core.table import Column, ColumnType, Table

quick = settings(max_examples=20, deadline=None, derandomize=True)
seeds = st.integers(0, 2**32 - 1)


def numbers(points):
    columns = (Column(str(i), ColumnType.NUMBER, list(map(str, column))) for i, column in enumerate(points.T))
    return Features(Table(len(points), tuple(columns)))


def groups_of(boxes, shown=()):
    """`boxes` gives the ticks, out of three, on each pair."""
    tallies = [Tally(id, a, (b,), (ticks,), 3, closed=True) for id, ((a, b), ticks) in enumerate(boxes.items())]
    return find_groups(read(tallies, np.arange(100)), shown, 1000)


@quick
@given(seeds, st.integers(2, 8))
def test_reach_finds_the_nearest_source_other_than_the_point_itself(seed, count):
    rng = np.random.default_rng(seed)
    space = space_of(numbers(rng.normal(size=(60, 2))))
    sources = rng.choice(len(space), count, replace=False)
    lengths = dijkstra(space.graph, indices=sources)
    lengths[np.arange(count), sources] = np.inf
    reach = space.reach(sources)
    assert reach.distance == pytest.approx(lengths.min(axis=0))
    assert (reach.source == sources[lengths.argmin(axis=0)]).all()


@quick
@given(seeds)
def test_ridge_scores_a_labelled_point_as_if_it_were_left_out(seed):
    rng = np.random.default_rng(seed)
    dense = (rng.random((40, 12)) * (rng.random((40, 12)) < np.linspace(0.05, 0.9, 12))).astype(np.float32)
    labels = rng.integers(3, size=30)
    scores = learners.ridge(csr_array(dense), np.arange(30), labels, 3)
    plain = Ridge(alpha=learners.RIDGE * np.square(dense[:30]).sum(axis=1).mean(), fit_intercept=False)
    assert scores[30:] == pytest.approx(plain.fit(dense[:30], np.eye(3)[labels]).predict(dense[30:]), abs=1e-3)
    assert scores[0] == pytest.approx(plain.fit(dense[1:30], np.eye(3)[labels[1:]]).predict(dense[:1])[0], abs=1e-3)


def test_a_forest_does_not_echo_a_points_own_label():
    points = np.linspace(0, 1, 50, dtype=np.float32)[:, None]
    labels = (np.arange(50) == 25).astype(np.intp)
    votes = learners.forest(points, np.arange(50), labels, 2, np.random.default_rng(0))
    assert votes.sum(axis=1) == pytest.approx(1)
    assert votes[25, 1] == 0


def test_a_blend_learns_which_signal_foretells_the_votes():
    rng = np.random.default_rng(0)
    truth = np.eye(3)[rng.integers(3, size=300)]
    signals = [learners.Signal(values, 1.0, 1.0) for values in (truth, 3 * rng.normal(size=truth.shape))]
    logits = learners.blend(signals, np.arange(200), 6 * truth[:200])
    assert (logits[200:].argmax(axis=1) == truth[200:].argmax(axis=1)).all()


def test_a_split_vote_admits_a_row_but_does_not_merge_two_kinds():
    shown = [Shown(0, (0, 1, 2), True, True), Shown(1, (3, 4, 5), True, True), Shown(2, (6, 7, 8), True, True)]
    apart = {(0, 6): 0, (3, 6): 0}
    split = groups_of({**apart, (0, 3): 2, (0, 9): 2}, shown)
    assert [sorted(group.points) for group in split] == [[0, 1, 2, 9], [3, 4, 5], [6, 7, 8]]
    assert sorted(groups_of({**apart, (0, 3): 3}, shown)[0].points) == [0, 1, 2, 3, 4, 5]


def test_the_odd_example_of_an_approved_kind_vouches_for_nobody():
    groups = groups_of({(0, 1): 0, (1, 2): 3, (0, 7): 3, (0, 8): 3}, [Shown(0, (0, 1, 2), True, True)])
    assert [(sorted(group.members), group.belongs) for group in groups] == [([1, 2], True), ([0, 7, 8], False)]


def test_a_flip_outweighs_the_decisions_on_kinds_merged_with_it():
    shown = [Shown(id, (3 * id, 3 * id + 1, 3 * id + 2), True, True) for id in range(3)]
    boxes = {(0, 3): 3, (0, 6): 3}
    assert groups_of(boxes, shown)[0].belongs
    assert not groups_of(boxes, [replace(shown[0], belongs=False, flipped=4), *shown[1:]])[0].belongs


@quick
@given(seeds, st.integers(1, 50), st.integers(1, 12), st.sampled_from([0, 0.1, 0.5]), st.booleans(), st.integers(1, 5))
def test_any_session_ends_within_the_contract_and_shows_no_pair_twice(seed, rows, kinds, error, shifts, k):
    rng = np.random.default_rng(seed)
    kind = rng.integers(kinds, size=rows)
    people = People(list(map(str, kind)), (rng.random(kinds) < 0.4)[kind], error, seed, shifts=shifts)
    options = MethodSettings(seed=seed, k=k, h=int(rng.integers(1, 6)), check_every_outlier=bool(seed % 2))
    result = simulate(numbers(rng.integers(4, size=(rows, 3)) + kind[:, None]), options, people)
    pairs = [frozenset((tally.target, row)) for tally in result.evidence.tallies for row in tally.options]
    assert len(pairs) == len(set(pairs))
    assert np.isfinite(result.outcome.verdicts.score).all()
