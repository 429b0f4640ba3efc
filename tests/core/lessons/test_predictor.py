from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import OF_A_KIND, SAMPLE, Lessons, MissingColumns, sample
from outsift.core.lessons.predictor import Predictor
from outsift.core.step import Decider
from outsift.core.table import ColumnType
from tests.core.lessons.made_up import lessons_of


def predict(lessons, *columns):
    return Predictor(lessons).for_one_table()([list(map(str, cells)) for cells in columns])


@pytest.fixture(scope="module")
def mixed():
    """A predictor on a column of each type, and rows for it."""
    rng, outlier = np.random.default_rng(1), np.arange(240) % 10 == 0
    columns = {
        ColumnType.TEXT: [f"{'winter tyre' if odd else 'electric kettle'} m{rng.integers(50)}" for odd in outlier],
        ColumnType.TOKENS: [f"tag{rng.integers(5)}; tag{rng.integers(50)}" for _ in outlier],
        ColumnType.NUMBER: [f"{rng.integers(1, 9)} kg" if rng.random() < 0.7 else "500 g" for _ in outlier],
        ColumnType.CATEGORY: rng.choice(["a", "b", ""], 240).tolist(),
        ColumnType.DATE: [f"2026-03-{rng.integers(1, 29):02}" for _ in outlier],
        ColumnType.SCORE: [f"{odd + rng.random():.3f}" for odd in outlier],
        ColumnType.VECTOR: [str((rng.normal(size=8) + 3 * odd).round(3).tolist()) for odd in outlier],
    }
    predictor = Predictor(lessons_of([(type, cells[:200]) for type, cells in columns.items()], outlier[:200]))
    new = [cells[200:] for cells in columns.values()]
    assert (predictor.for_one_table()(new).outlier == outlier[200:]).all()
    return predictor, new


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 39), min_size=1, max_size=12))
def test_a_row_s_verdict_does_not_depend_on_the_rows_beside_it(mixed, rows):
    predictor, new = mixed
    whole = predictor.for_one_table()(new)
    part = predictor.for_one_table()([[cells[row] for row in rows] for cells in new])
    assert part.odds == pytest.approx(whole.odds[rows], abs=0.01)
    assert (part.kind == whole.kind[rows]).all() and (part.unfamiliar == whole.unfamiliar[rows]).all()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["", "1e308", "-1e308", "[1, 2]", "9999-12-31"]) | st.text(), min_size=7, max_size=7))
def test_any_cells_get_a_score(mixed, cells):
    assert 0 <= mixed[0].for_one_table()([[cell] for cell in cells]).score[0] <= 1


@pytest.mark.parametrize("type", [ColumnType.SCORE, ColumnType.VECTOR])
def test_a_score_or_a_vector_can_be_all_that_tells(type):
    rng, outlier = np.random.default_rng(0), np.arange(400) % 10 == 0
    vectors = rng.normal(size=(400, 8)) + 5 * np.eye(8)[outlier.astype(int)]
    cells = outlier + rng.random(400) / 2 if type is ColumnType.SCORE else vectors.round(2).tolist()
    noise = rng.random(400)
    lessons = lessons_of([(ColumnType.NUMBER, noise[:300]), (type, cells[:300])], outlier[:300])
    assert (predict(lessons, noise[300:], cells[300:]).outlier == outlier[300:]).all()


def test_a_rule_on_one_of_many_columns_is_learned():
    table = np.random.default_rng(0).integers(1, 40, (1300, 12))
    table[::25, 3] = 0
    outlier = table[:, 3] == 0
    lessons = lessons_of([(ColumnType.NUMBER, column) for column in table[:1000].T], outlier[:1000])
    assert (predict(lessons, *table[1000:].T).outlier == outlier[1000:]).all()


def test_with_no_outlier_taught_a_far_row_is_unfamiliar_and_few_others_are():
    table = np.random.default_rng(0).normal(size=(1500, 3))
    table[-1] = 30
    lessons = lessons_of([(ColumnType.NUMBER, column) for column in table[:500].T], np.zeros(500, bool))
    found = predict(lessons, *table[500:].T)
    assert found.unfamiliar[-1] and found.kind[-1] == -1 and found.score.argmax() == 999
    assert found.unfamiliar.mean() < 0.03 and not found.outlier[:-1].any()


def test_next_week_s_dates_are_ordinary_and_those_of_another_age_are_not():
    days = [f"2026-03-{day % 7 + 1:02}" for day in range(200)]
    lessons = lessons_of([(ColumnType.DATE, days), (ColumnType.NUMBER, np.arange(200) / 7)], np.zeros(200, bool))
    found = predict(lessons, ["2026-03-09", "2027-01-01", "1970-01-01", "2099-01-01"], [5.05] * 4)
    assert found.unfamiliar.tolist() == [False, False, True, True]


def test_people_s_verdict_on_an_equal_row_stands_whatever_it_looks_like():
    lessons = lessons_of([(ColumnType.NUMBER, range(100))], np.arange(100) == 50, judged=[50])
    found = predict(lessons, ["50.0", "51"])
    assert found.outlier.tolist() == [True, False]
    assert found.decided_by.tolist() == [Decider.ANNOTATORS, Decider.MODEL]


def test_a_file_from_another_locale_is_read_as_it_is_spelt():
    predict = Predictor(lessons_of([(ColumnType.NUMBER, np.arange(100) / 20)], np.zeros(100, bool))).for_one_table()
    assert predict([["1,234", "7"]]).unfamiliar[0]
    assert not predict([["1,234", "2,5"]]).unfamiliar.any()
    assert not predict([["1,234"]]).unfamiliar.any()


def test_a_date_that_reads_both_ways_keeps_the_taught_order():
    column = KnownColumn("day", ColumnType.DATE, day_first=False)
    assert column.spelt_as(["03/04/2026", "05/05/2026"]) is None and column.spelt_as(["2026-03-25"]) is None
    assert column.spelt_as(["03/04/2026", "25/04/2026"]).day_first


@pytest.mark.parametrize("rows", [1, 2, 3])
@pytest.mark.parametrize("outlier", [False, True])
def test_the_least_of_lessons_give_their_own_verdict_back(rows, outlier):
    lessons = lessons_of([(ColumnType.TEXT, ["a kettle"] * rows), (ColumnType.NUMBER, range(rows))], [outlier] * rows)
    assert predict(lessons, ["a kettle"], [0]).outlier.tolist() == [outlier]


def test_columns_are_matched_by_name():
    lessons = lessons_of([(ColumnType.NUMBER, [1]), (ColumnType.NUMBER, [2])], [False])
    assert lessons.places_in(["other", " C1 ", "C0", "c0"]) == [3, 1]
    with pytest.raises(MissingColumns, match="columns “c0”, “c1”"):
        lessons.places_in(["other"])


def test_the_later_verdict_on_a_row_counts_unless_people_judged_only_the_earlier():
    earlier = lessons_of([(ColumnType.NUMBER, [1, 2, 3, 4])], [True] * 4, judged=[0, 1])
    rows = lessons_of([(ColumnType.NUMBER, [1, 2, 3])], [False] * 3, judged=[0]).after(earlier.rows).rows
    assert dict(zip(rows.values[0], rows.outlier, strict=True)) == {1: False, 2: True, 3: False, 4: True}


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(10, 40_000), st.floats(0, 0.5), st.floats(0, 1), st.integers(0, 9))
def test_a_sample_is_small_keeps_rare_kinds_and_stands_for_all_the_rows(rows, share, judged, seed):
    rng = np.random.default_rng(seed + 1)
    weight, outlier, kind = rng.choice([1.0, 20.0], rows), rng.random(rows) < share, np.zeros(rows, int)
    kind[:OF_A_KIND] = 1
    kept = sample(weight, outlier, kind, rng.random(rows) < judged)
    assert np.count_nonzero(kept) < 1.1 * SAMPLE and kept[:OF_A_KIND].all()
    assert kept.sum() == pytest.approx(weight.sum(), rel=0.15)
    assert kept[outlier].sum() == pytest.approx(weight[outlier].sum(), rel=0.15)


def test_lessons_that_do_not_add_up_are_refused():
    lessons = lessons_of([(ColumnType.NUMBER, [1, 2])], [False, True])
    assert Lessons.from_json(lessons.as_json()) == lessons
    for wrong in ({"kind": [0, 2]}, {"outlier": [True]}, {"weight": [0, 0]}, {"values": [["1", 2.0]]}):
        with pytest.raises(ValueError):
            replace(lessons, rows=replace(lessons.rows, **wrong))
