import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.explain.fields import Field
from outsift.core.explain.reasons import Explainer
from outsift.core.table import ColumnType
from tests.core.explain.made_up import FAULTS, FIELDS, spoilt


def named_first(inliers, outliers, fields=FIELDS):
    found = Explainer(fields, inliers, outliers.values()).explain(outliers)
    return {row: reason.findings[0] for row, reason in found.items()}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_spoilt_cell_comes_first(fault):
    inliers, outliers, columns = spoilt(100, [fault] * 30)
    assert sum(finding.column == columns[row] for row, finding in named_first(inliers, outliers).items()) >= 27


def test_each_of_many_different_faults_is_told_apart():
    inliers, outliers, columns = spoilt(101, list(FAULTS) * 5)
    assert sum(finding.column == columns[row] for row, finding in named_first(inliers, outliers).items()) >= 45


def test_what_the_outliers_share_comes_before_what_is_merely_extreme():
    inliers, outliers, _ = spoilt(102, ["no stock"] * 20)
    outliers[600][2] = str(1.3 * max(float(row[2]) for row in inliers.values() if row[1] == outliers[600][1]))
    assert named_first(inliers, outliers)[600].column == 4
    outliers[600][4] = "3"
    assert named_first(inliers, outliers)[600].column == 2


def test_the_usual_range_is_that_of_similar_rows_as_typed():
    chance = random.Random(0)
    fields = [Field(0, "vehicle", ColumnType.CATEGORY), Field(1, "km", ColumnType.NUMBER)]
    inliers = {row: ["bike", f"{chance.uniform(1, 5):.1f}"] for row in range(50)}
    inliers |= {row: ["lorry", f"{chance.uniform(200, 900):.1f}"] for row in range(50, 100)}
    finding = named_first(inliers, {100: ["lorry", "0.0"]}, fields)[100]
    start, high = finding.text.split(" to ")
    assert finding.stands_out and start.startswith("km 0.0; similar rows have ")
    assert 200 <= float(start.split()[-1]) < float(high) <= 900


def test_few_inliers_have_a_cell_that_stands_out():
    inliers, outliers, _ = spoilt(103, list(FAULTS))
    found = Explainer(FIELDS, inliers, outliers.values()).explain(inliers)
    assert sum(reason.findings[0].stands_out for reason in found.values()) < 0.05 * len(inliers)


CELL = st.sampled_from(["", " ", "0", "-1", "1e308", "-1e308", "n/a", "2024-01-31", "a; b", "茶壺", "\0", "x" * 900])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(CELL, min_size=8, max_size=8), min_size=1, max_size=15))
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # other tests' garbage may be collected here
def test_any_cells_give_short_printable_reasons_whatever_is_explained_beside_them(rows):
    rows = dict(enumerate(rows))
    explainer = Explainer(FIELDS, {row: rows[row] for row in list(rows)[1:]}, [rows[0]], list(rows)[1:])
    for row, reason in explainer.explain(rows).items():
        assert reason == explainer.explain({row: rows[row]})[row]
        assert bool(reason.findings) == (len(rows) > 2) and row not in reason.nearest
        assert all(finding.text.isprintable() and len(finding.text) < 400 for finding in reason.findings)
