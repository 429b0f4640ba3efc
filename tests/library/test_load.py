import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsift
from outsift.batches import model_file
from outsift.batches.checking import judge, open_model
from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import Lessons, Rows, TaughtKind
from outsift.core.step import Decider
from outsift.core.table import ColumnType

NEW = {"note": ["a", "b", "c"], "Depot": [123, 123, 900], "weight": [1.234, 9.125, 1.234]}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Taught on a file with decimal commas and leading zeros: heavy parcels and one depot do not belong."""
    weights = (np.r_[np.ones(200), np.full(20, 9), np.ones(20)] + np.random.default_rng(0).random(240) / 2).tolist()
    depots, kind = ["00123"] * 220 + ["00900"] * 20, [0] * 200 + [1] * 20 + [2] * 20
    rows = Rows([weights, depots], [""] * 240, [k > 0 for k in kind], kind, [int(Decider.MODEL)] * 240, [1.0] * 240)
    columns = [KnownColumn("weight", ColumnType.NUMBER, ","), KnownColumn("depot", ColumnType.CATEGORY)]
    kinds = [TaughtKind(name, name == "parcel", True) for name in ("parcel", "freight", "returns")]
    path = tmp_path_factory.mktemp("model") / "parcels.outsift"
    path.write_bytes(model_file.write(Lessons(columns, None, kinds, rows)))
    return path


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, dict])
def test_a_frame_is_judged_as_the_file_that_it_was_read_from(path, make):
    lines = [["1,234", "00123"], ["9,125", "00123"], ["1,234", "00900"]]
    (as_file,) = judge(open_model(path), ["weight", "depot"], lines)
    detector, frame = outsift.load(path), make(NEW)
    assert detector.predict(frame).tolist() == [0, 1, 1]
    assert detector.decision_function(frame) == pytest.approx(as_file.score)
    assert detector.predict_proba(frame) == pytest.approx(np.column_stack([1 - as_file.score, as_file.score]))
    checked = detector.check(frame)
    assert type(checked) is type(frame)
    assert list(checked["note"]) == NEW["note"]
    assert list(checked["outsift_verdict"]) == ["inlier", "outlier", "outlier"]
    assert list(checked["outsift_kind_name"]) == ["parcel", "freight", "returns"]


def test_check_gives_what_the_command_writes(path, install):
    machine = install("sqlite")
    pd.DataFrame({"weight": [1.25, 9.5, 70.0], "depot": "00123"}).to_csv(
        file := machine.folder / "new.csv", index=False
    )
    written = pd.read_csv(io.StringIO(machine.run("check", file, "--model", path, "--rows", "all").stdout))
    checked = outsift.load(path).check(pd.read_csv(file)).replace({"": np.nan})
    pd.testing.assert_frame_equal(checked, written.drop(columns="outsift_row"), atol=1e-4, check_dtype=False)


def test_a_matrix_has_the_models_columns_in_order(path):
    detector = outsift.load(str(path))
    assert detector.feature_names_in_ == ["weight", "depot"]
    assert detector.predict(np.array([[1.234, 123], [9.125, 123]])).tolist() == [0, 1]
    with pytest.raises(ValueError, match="needs these columns: weight, depot"):
        detector.predict(np.ones((2, 3)))


def test_no_rows_give_no_verdicts(path):
    assert outsift.load(path).predict(pd.DataFrame(NEW)[:0]).shape == (0,)
    assert outsift.load(path).check(pl.DataFrame(NEW)[:0]).shape == (0, 8)


def test_a_missing_column_and_a_foreign_file_are_named(path):
    with pytest.raises(outsift.Refused, match="frame lacks the column “depot”"):
        outsift.load(path).predict({"weight": [1.0]})
    with pytest.raises(outsift.Refused, match="not an Outsift model"):
        outsift.load(__file__)
