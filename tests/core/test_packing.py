from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.packing import pack, pack_cheapest
from outsift.core.step import Question


@settings(derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))), st.integers(1, 5))
def test_each_pair_of_different_rows_is_asked_once(pairs, k):
    for questions in (pack(pairs, k), pack_cheapest(pairs, k)):
        asked = sorted(sorted((question.target, option)) for question in questions for option in question.options)
        assert asked == sorted(map(sorted, {frozenset(rows) for rows in pairs if rows[0] != rows[1]}))
        assert all(1 <= len(question.options) <= k for question in questions)


def test_the_cheaper_side_gives_the_targets():
    assert pack_cheapest([(1, 0), (2, 0), (3, 0)], 2) == [Question(0, (1, 2)), Question(0, (3,))]
