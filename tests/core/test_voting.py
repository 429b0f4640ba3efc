import pytest

from outsift.core.step import Tally
from outsift.core.voting import krippendorff_alpha, majority, pair_counts, pair_labels

TALLIES = [
    Tally(1, 5, (2, 7), (2, 1), 3, True),
    Tally(2, 2, (5, 8), (1, 1), 1, False),
    Tally(3, 2, (9,), (0,), 0, False),
]


def test_a_majority_is_more_than_half():
    assert [majority(*votes) for votes in ((2, 3), (1, 3), (1, 2), (0, 0))] == [True, False, False, False]


def test_votes_on_a_pair_add_up_whichever_row_was_the_target():
    assert pair_counts(TALLIES) == {(2, 5): (3, 1), (5, 7): (1, 2), (2, 8): (1, 0)}


def test_only_closed_questions_give_pair_labels():
    assert pair_labels(TALLIES) == {(2, 5): True, (5, 7): False}


def test_alpha_of_a_case_worked_by_hand():
    # Of 20 values, 6 are ticks, and 4 of the 10 boxes are split: 1 − 19 × 4 / (6 × 14).
    assert krippendorff_alpha([2] + [1] * 4 + [0] * 5, [2] * 10) == pytest.approx(1 - 76 / 84)


def test_alpha_is_one_on_full_agreement_and_undefined_without_both_answers():
    assert krippendorff_alpha([3, 0, 1], [3, 3, 1]) == 1
    assert krippendorff_alpha([3, 3, 0], [3, 3, 1]) is None
    assert krippendorff_alpha([], []) is None
