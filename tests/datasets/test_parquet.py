import datetime
import io

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.datasets import parquet
from outsift.datasets.writing import encode
from tests.datasets.files import read


def exported(header, rows):
    return b"".join(encode(header, rows, "parquet"))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "-9223372036854775807"], [1, None, -9223372036854775807]),
        (["1", "12.50", "1e-05"], [1.0, 12.5, 1e-05]),
        (["TRUE", "false"], [True, False]),
        (["2024-03-05", ""], [datetime.date(2024, 3, 5), None]),
        (["2024-03-05 18:00:00"], [datetime.datetime(2024, 3, 5, 18)]),
        (["[0.5, 1e-9]", "", "[1,2]"], [[0.5, 1e-9], None, [1.0, 2.0]]),
        (["", ""], [None, None]),
        *(
            (cells, cells)
            for cells in (
                ["1", "007"],
                ["9223372036854775808"],
                ["1234567890123456789", "0.5"],
                ["1", "n/a"],
                ["12e45"],
                ["2024-02-31"],
                ["2024-03-05 18:00:00+02:00"],
                ["[1234567890123456789]"],
                ["[1,,2]"],
                ["=1+1"],
            )
        ),
    ],
)
def test_a_column_gets_a_type_only_if_no_cell_loses_by_it(cells, values, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 1)
    found = pl.read_parquet(exported(["x"], [[cell] for cell in cells]))["x"].to_list()
    assert [(value, type(value)) for value in found] == [(value, type(value)) for value in values]


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.text(), max_size=5))
def test_any_text_survives(texts):
    rows = [[text] for text in ["text", *texts]]
    assert read(exported(["x"], rows))[1] == rows


def test_a_file_with_no_rows_has_its_columns():
    assert pl.read_parquet(exported(["a", "b"], [])).columns == ["a", "b"]


def test_a_parquet_file_comes_out_as_it_went_in():
    moment = datetime.datetime(2024, 3, 5, 18, 0, 1, 500)
    frame = pl.DataFrame(
        {
            "count": [1, None],
            "share": [0.1 + 0.2, 1e20],
            "code": ["007", "8"],
            "ok": [True, None],
            "at": [moment, None],
            "instant": [moment.replace(tzinfo=datetime.UTC), None],
            "vector": [[0.1, -2.0], None],
        }
    )
    frame.write_parquet(file := io.BytesIO())
    source, rows = read(file.getvalue())
    back = pl.read_parquet(exported(source.names, rows))
    assert (back.schema, back.rows()) == (frame.schema, frame.rows())


def test_lists_of_floats_are_read_in_their_own_precision():
    vectors = pl.Series([[0.1, 2], None], dtype=pl.Array(pl.Float32, 2))
    pl.DataFrame({"fixed": vectors, "gap": [[0.5, None], []]}).write_parquet(file := io.BytesIO())
    assert read(file.getvalue())[1] == [["[0.1, 2.0]", "[0.5, null]"], ["", "[]"]]
