import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsift
from outsift.samples.collection import messages
from tests.scans.collection import as_csv

MESSAGES = list(messages())
COLUMNS = {"message": [one.text for one in MESSAGES], "queue": [one.folder for one in MESSAGES]}
MISFILED = {row for row, one in enumerate(MESSAGES) if one.topic not in (None, one.folder)}


def rows_of(found, type):
    return {row for row, its in enumerate(found["outsift_type"]) if its == type}


def test_importing_loads_no_library_and_a_client_no_numerical_one():
    script = """
import sys, outsift
assert not {"numpy", "pydantic", "httpx2", "narwhals"} & set(sys.modules)
outsift.Client("http://127.0.0.1:1", "token")
assert not {"numpy", "sqlalchemy", "fastapi"} & set(sys.modules)
sys.modules.update(pandas=None, polars=None, pyarrow=None)
texts = [f"{word} {n}" for word in ("oil price barrel", "goal match league") for n in range(5)]
assert outsift.scan({"text": texts, "folder": list("aaaaabbbbb")})["outsift_best_other_folder"] == list("bbbbbaaaaa")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert not done.returncode, done.stderr


@pytest.fixture(scope="module")
def from_the_command(install):
    machine = install("sqlite")
    (machine.folder / "desk.csv").write_bytes(as_csv(MESSAGES))
    return list(csv.DictReader(io.StringIO(machine.run("scan", "desk.csv", "--rows", "all").stdout)))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, dict])
def test_a_frame_gets_what_the_command_writes(make, from_the_command):
    frame = make(COLUMNS)
    found = outsift.scan(frame, text="message", folder="queue")
    assert type(found) is type(frame)
    assert list(frame if make is dict else frame.columns) == list(COLUMNS)
    assert list(found if make is dict else found.columns)[2:] == list(from_the_command[0])[3:]
    assert list(found["outsift_m_score"]) == [float(line["outsift_m_score"]) for line in from_the_command]
    assert rows_of(found, "M") == {row for row, line in enumerate(from_the_command) if line["outsift_type"] == "M"}
    assert rows_of(found, "M") == MISFILED


def test_the_index_the_types_and_the_folders_own_values_are_kept():
    numbers = {name: number for number, name in enumerate(sorted(set(COLUMNS["queue"])))}
    frame = pd.DataFrame({7: COLUMNS["message"], "label": [numbers[name] for name in COLUMNS["queue"]]})
    frame = frame.assign(outsift_type="earlier", day=pd.Timestamp("2024-03-05")).set_axis(["x"] * len(frame))
    found = outsift.scan(frame)
    pd.testing.assert_frame_equal(found[frame.columns].set_axis(frame.columns, axis=1), frame)
    misfiled = found[found["outsift_type_2"] == "M"]
    assert list(misfiled["outsift_suggested_folder_2"]) == [numbers[MESSAGES[row].topic] for row in sorted(MISFILED)]


def test_missing_cells_are_blank_and_not_the_word_nan():
    frame = pd.DataFrame(COLUMNS).astype("string")
    frame.loc[0, "message"] = frame.loc[1, "queue"] = pd.NA
    with pytest.warns(UserWarning, match=r"without a folder \(1\)"):
        found = outsift.scan(frame)
    assert found["outsift_phrases"][0] == ""
    assert found["outsift_suggested_folder"][1] == MESSAGES[1].topic


def telling_vectors():
    """Texts that say nothing, and vectors by which rows 0 and 199 are misfiled."""
    topics = np.arange(200) // 50
    folders = [f"f{topic}" for topic in [3, *topics[1:-1], 0]]
    vectors = (4 * np.eye(16)[topics] + 0.3 * np.random.default_rng(0).normal(size=(200, 16))).astype(np.float32)
    return {"text": [f"picture {n}" for n in np.random.default_rng(1).permutation(200)], "folder": folders}, vectors


@pytest.mark.parametrize("given", ["matrix", "file", "pandas arrays", "polars lists", "polars arrays", "printed"])
def test_own_vectors_are_the_embedding(given, tmp_path):
    columns, vectors = telling_vectors()
    np.save(tmp_path / "vectors.npy", np.asfortranarray(vectors))
    frame, options = {
        "matrix": (columns, {"vectors": vectors}),
        "file": (columns, {"vectors": tmp_path / "vectors.npy"}),
        "pandas arrays": (pd.DataFrame(columns | {"v": list(vectors)}), {}),
        "polars lists": (pl.DataFrame(columns | {"v": vectors.tolist()}), {"vectors": "v"}),
        "polars arrays": (pl.DataFrame(columns | {"v": vectors}), {}),
        "printed": (columns | {"v": list(map(str, vectors))}, {}),
    }[given]
    found = outsift.scan(frame, **options)
    assert rows_of(found, "M") == {0, 199}
    assert [found["outsift_suggested_folder"][row] for row in (0, 199)] == ["f0", "f3"]


@pytest.mark.filterwarnings("ignore:Only Type O")
def test_vectors_can_be_declined_and_incomplete_ones_are_left_with_a_warning():
    columns, vectors = telling_vectors()
    plain = outsift.scan(columns)["outsift_m_score"]
    assert outsift.scan(columns | {"v": vectors}, vectors=False)["outsift_m_score"] == plain
    with pytest.warns(UserWarning, match="not used.*row 200"):
        assert outsift.scan(columns | {"v": [*vectors[:-1], None]})["outsift_m_score"] == plain


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (COLUMNS, {"text": "body"}, "no column “body”"),
        (COLUMNS, {"vectors": "queue"}, "lists of numbers"),
        (COLUMNS, {"vectors": np.ones((3, 8))}, "3 vectors for"),
        (COLUMNS, {"k": 0}, "at least 1"),
        (COLUMNS, {"txet": "message"}, "“txet” is not a known field"),
        (COLUMNS, {"threshold": 50}, "between 0 and 1"),
        (pd.DataFrame(COLUMNS)[:0], {}, "no rows"),
        (pd.DataFrame([["a", "b"]], columns=["x", "x"]), {}, "same name"),
        ({"text": ["a"], "folder": []}, {}, "one length"),
    ],
)
def test_a_refusal_names_the_cause(frame, options, message):
    with pytest.raises(outsift.Refused, match=message):
        outsift.scan(frame, **options)


@pytest.mark.parametrize(("frame", "message"), [(pl.LazyFrame(COLUMNS), "collect"), ("desk.csv", "not str")])
def test_what_is_no_frame_is_a_type_error(frame, message):
    with pytest.raises(TypeError, match=message):
        outsift.scan(frame)
