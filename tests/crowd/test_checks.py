from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.crowd import checks
from outsift.crowd.models import Turn

KINDS = st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.sampled_from([None, "a", "b"])), max_size=8)


@settings(derandomize=True, deadline=None)
@given(KINDS, st.integers(1, 9), st.integers(0, 100))
def test_a_check_marks_only_what_follows_from_the_admin_s_word(described, size, seed):
    kinds = [checks.Known(range(10 * at, 10 * at + rows), *rest) for at, (rows, *rest) in enumerate(described)]
    check = checks.make(kinds, size, Random(seed))
    if check is None:
        assert all(len(kind.rows) < 2 for kind in kinds)
        return
    source = kinds[check.target // 10]
    assert len({check.target, *check.options}) == len(check.options) + 1 <= size + 1
    assert check.same and set(check.same) == set(check.options) & set(source.rows)
    assert set(check.different) == {row for row in check.options if kinds[row // 10].belongs != source.belongs}
    assert all(kinds[row // 10].group == source.group for row in check.options)


def test_checks_recur_at_places_that_differ_between_workers():
    def places(seed):
        turns = []
        while len(turns) < 95:
            turns.append(Turn(question_id=None if checks.is_due(turns, seed) else 1, same=[]))
        return tuple(place for place, turn in enumerate(turns) if turn.is_check)

    patterns = {places(seed) for seed in "abcde"}
    assert len(patterns) == 5
    assert all(pattern[:4] == (0, 1, 2, 3) and len(pattern) == 14 for pattern in patterns)


def test_a_worker_fails_only_when_clearly_under_the_pass_mark():
    def turns(*ticks):
        return [Turn(question_id=None, known_same=[1, 2], known_different=[3, 4], same=same) for same in ticks]

    unlucky = turns([1], [1, 3], [2], [1, 2, 4])
    assert checks.accuracy(unlucky) == 11 / 16
    assert not checks.fails(unlucky, 70)
    assert checks.fails(unlucky * 5, 75)
    assert checks.fails(turns([], [], [], []), 70)
    assert checks.fails(turns(*[[1, 2, 3, 4]] * 4), 70)
