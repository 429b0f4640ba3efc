"""Weighing votes, clustering, the detectors, the kernel learner and packing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge as Peer
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from outsift.core.people import Habit, People
from outsift.core.search import parameters
from outsift.core.search.clusters import cluster
from outsift.core.search.learners import KernelRidge
from outsift.core.search.packing import Box, pack
from outsift.core.search.space import Space
from outsift.core.search.suspicion import Suspicion
from outsift.core.search.votes import Votes, weigh
from outsift.core.step import Question
from tests.core.search.made_up import features_of, tally


def weight_of(ballot, habit):
    """Of one more pair with these three votes, after 300 pairs of which two in three are of one kind."""
    people = People([row % 3 == 1 for row in range(302)], np.zeros(302, bool), habit=habit)
    questions = [Question(0, (row,)) for row in range(1, 302)]
    tallies = [tally(id, q, *(people.ticks(who, q) for who in range(3))) for id, q in enumerate(questions[:-1])]
    last = tally(999, questions[-1], *((tick,) for tick in ballot))
    return weigh(Votes.read([*tallies, last], np.arange(302))).log_ratio[-1]


@pytest.mark.parametrize("habit", [Habit.LAZY, Habit.RANDOM])
def test_a_careless_annotator_cannot_break_a_tie(habit):
    assert weight_of((False, True, False), Habit.SLIPS) < -2
    assert abs(weight_of((False, True, False), habit)) < 2
    assert weight_of((False, True, True), habit) > 3


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=2, max_size=25), st.randoms(use_true_random=False))
def test_true_votes_on_all_pairs_give_the_true_kinds_in_any_order(kinds, random):
    pairs = np.argwhere(np.triu(np.ones((len(kinds),) * 2), 1))
    pairs = pairs[random.sample(range(len(pairs)), len(pairs))]
    labels = cluster(len(kinds), pairs, np.where(np.equal(*np.array(kinds)[pairs].T), 5.0, -4.0))
    assert (np.equal.outer(labels, labels) == np.equal.outer(kinds, kinds)).all()


def test_one_row_that_matches_two_large_kinds_does_not_merge_them():
    pairs = np.array([*((0, row) for row in range(2, 40)), *((1, row) for row in range(40, 80)), (1, 39)])
    labels = cluster(80, pairs, np.full(len(pairs), 5.0))
    assert sorted(np.unique(labels, return_counts=True)[1]) == [39, 41]


def star(middle, rows):
    return [(middle, row, 5.0) for row in rows]


def clustered(*pairs):
    table = np.array(pairs)
    return cluster(100, table[:, :2].astype(int), table[:, 2])


def test_a_row_whose_first_match_was_false_does_not_take_its_later_matches_there():
    labels = clustered(*star(0, range(3, 20)), *star(1, range(20, 60)), (0, 2, 3), (1, 2, 5), *star(2, range(60, 100)))
    assert labels[2] == labels[99] == labels[1] != labels[0]


def test_kinds_that_were_joined_while_small_stay_joined_as_they_grow():
    labels = clustered(*star(0, (2, 3)), *star(1, (4, 5)), (0, 1, 5), *star(0, range(6, 50)), *star(1, range(50, 100)))
    assert len(set(labels)) == 1


def test_kinds_that_were_joined_by_mistake_are_parted_by_later_refusals():
    refusals = [(0, row, -4.0) for row in range(50, 60)]
    labels = clustered((0, 1, 5), *star(0, range(2, 50)), *star(1, range(50, 100)), *refusals)
    assert labels[0] == labels[49] != labels[1] == labels[50] == labels[99]


@pytest.mark.parametrize("seed", range(3))
def test_one_of_the_detectors_singles_out_a_small_close_cluster_in_the_midst_of_the_rest(seed):
    rng = np.random.default_rng(seed)
    points = np.r_[0.02 * rng.normal(size=(4, 5)), rng.normal(size=(500, 5))]
    space = Space(features_of(**{f"x{i}": column.round(4) for i, column in enumerate(points.T)}))
    favourites = np.argsort(-Suspicion.of_table(space).scores, axis=0)[:4].T
    assert [0, 1, 2, 3] in np.sort(space.rows[favourites]).tolist()


def test_left_out_scores_and_those_in_order_are_those_of_refitting():
    rng = np.random.default_rng(0)
    points, targets, when = rng.normal(size=(30, 3)), rng.normal(size=(30, 2)), rng.permutation(30)
    ridge = KernelRidge(pairwise_distances(points).astype(np.float32), 2.0, when)
    ridge.fit(targets)
    peer = Peer(parameters.RIDGE, kernel="rbf", gamma=0.5)
    assert ridge.left_out == pytest.approx(cross_val_predict(peer, points, targets, cv=LeaveOneOut()), abs=1e-4)
    for point in np.flatnonzero(when > 0):
        peer.fit(points[when < when[point]], targets[when < when[point]])
        assert ridge.in_order[point] == pytest.approx(peer.predict(points[[point]])[0], abs=1e-4)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.builds(Box, st.floats(0.01, 1), st.integers(0, 11), st.integers(12, 15), st.just(1), st.just(False)),
        max_size=40,
    ),
    st.integers(1, 5),
)
def test_packing_asks_about_each_subject_in_one_question_and_takes_the_best_first(boxes, k):
    offers = list(pack(boxes, k))
    subjects = [subject for offer in offers for subject in {box.subject for box in offer.boxes}]
    assert sorted(subjects) == sorted({box.subject for box in boxes})
    assert all(len({offer.target, *offer.options}) - 1 == len(offer.options) <= k for offer in offers)
    assert [offer.value for offer in offers] == sorted((offer.value for offer in offers), reverse=True)
