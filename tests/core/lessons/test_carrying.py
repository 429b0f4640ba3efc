"""Sessions that start from lessons."""

import numpy as np
import pytest

from outsift.core.lessons import carrying
from outsift.core.lessons.lessons import TaughtKind
from outsift.core.methods import advance
from outsift.core.people import People
from outsift.core.simulation import simulate
from outsift.core.step import Kind, MethodSettings, State
from outsift.core.table import ColumnType
from tests.core.lessons.made_up import lessons_of
from tests.core.search.made_up import features_of

CENTRES = 5 * np.random.default_rng(0).normal(size=(9, 5))
BELONGING = 6


def batch(seed, sizes):
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return (CENTRES[kinds] + rng.normal(size=(len(kinds), 5))).round(3).T, kinds


def play(columns, kinds, based=True, **settings):
    taught, their_kinds = batch(1, [100] * 5 + [0, 20, 8])
    lessons = lessons_of([(ColumnType.NUMBER, c) for c in taught], their_kinds >= BELONGING, kinds=their_kinds)
    first = carrying.start(lessons) if based else State()
    return simulate(
        features_of(**{f"c{place}": column for place, column in enumerate(columns)}),
        MethodSettings(**settings),
        People(list(map(str, kinds)), kinds >= BELONGING),
        lambda features, settings, state, evidence: advance(
            features, settings, state if state.values else first, evidence
        ),
    )


@pytest.mark.parametrize("alone", [False, True])
def test_a_familiar_batch_costs_little_more_than_its_audit(alone):
    table = batch(2, [100] * 5 + [0, 20, 8])
    based, fresh = play(*table, alone=alone), play(*table, based=False, alone=alone)
    (_, before_any_answer), *_ = based.trace
    assert before_any_answer > 0.95 and based.f1 == 1 and not based.decisions
    assert based.outcome.missed.audited > 50 and based.cost < fresh.cost and based.cost <= 30
    assert carrying.LESSONS not in based.outcome.state.values


def test_new_kinds_are_found_whether_they_belong_or_not():
    assert play(*batch(2, [100] * 5 + [60, 20, 0, 10])).f1 == 1


def test_with_no_familiar_kind_that_belongs_the_admin_reviews_the_kinds_afresh():
    result = play(*batch(2, [0] * 5 + [200, 10]))
    assert result.f1 == 1 and result.decisions >= 5


def test_kinds_are_followed_through_merges_new_numbers_and_flips():
    earlier = [TaughtKind(name, name in "abc", True) for name in "abcdef"]
    cards = [
        [0, [0], True, True],
        [1, [1], True, True],
        [2, [2], True, True],
        [3, [3], False, True],
        [4, [4], False, True],
    ]
    predicted = np.zeros(7, carrying.ROW)
    predicted["kind"] = [0, 1, 2, 3, 4, 5, 0]
    state = State({carrying.CARDS: cards}, {carrying.PREDICTED: predicted})
    # b joins a, c is shown again as 7, d is flipped, e's card was wrong, f is found again, and 9 is new.
    kinds = [Kind(id, (), 1, id in (0, 7, 3)) for id in (0, 7, 3, 8, 9)]
    found = carrying.lineage(earlier, state, kinds, np.array([0, 0, 7, 3, 0, 8, 9]), decided=[3])
    assert found == ({0: 0, 7: 2, 3: 3, 8: 5, 9: 6}, {1: 0})
