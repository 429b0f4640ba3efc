import numpy as np
import pytest

from outsift.core.explain.fields import Field
from outsift.core.explain.kinds import Describer
from outsift.core.table import ColumnType
from tests.core.explain.made_up import FIELDS, spoilt


def described(fault, fields):
    inliers, outliers, _ = spoilt(0, [fault] * 20)
    sample = [*inliers.values(), *outliers.values()]
    return Describer(fields, sample).describe(list(outliers.values()), np.arange(len(sample)) >= len(inliers))


@pytest.mark.parametrize(
    ("fault", "name"),
    [("a foreign title", "tyre, radial"), ("no stock", "stock 0"), ("a blank price", "price blank")],
)
def test_a_kind_is_named_for_what_sets_it_apart(fault, name):
    found = described(fault, FIELDS)
    assert found.name == name
    assert (found.traits[0].share, found.traits[0].elsewhere) == (1, 0)


def test_stop_words_and_codes_name_nothing():
    sample = [[f"kettle {row}"] for row in range(50)] + [["The hose for the X200"]] * 5
    found = Describer([Field(0, "title", ColumnType.TEXT)], sample).describe(sample[50:], np.arange(55) >= 50)
    assert found.name == "hose"


def test_a_kind_like_all_other_rows_has_no_name():
    sample = [["red"]] * 20
    assert Describer([Field(0, "colour", ColumnType.CATEGORY)], sample).describe(sample, np.arange(20) < 5).name == ""
