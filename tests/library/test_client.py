import datetime
import io
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outsift
from outsift.base.errors import Forbidden, NotFound, SignInNeeded
from tests.library.test_scan import telling_vectors
from tests.support.people import STRAYS, People, catalogue


def test_a_session_is_played_from_upload_to_results(client):
    content, kinds = catalogue()
    frame = pl.read_csv(io.BytesIO(content), schema_overrides={"sku": pl.String})
    person = client.add_person(f"Simulated {uuid.uuid4().hex[:6]}")
    assert person.token not in repr(person)
    session = client.start(client.upload(frame), [person], votes=1)
    with outsift.Client(client.url, person.token) as annotator:
        while session.wait().status != "done":
            session.decide({k.id: kinds[k.examples[0].row] not in STRAYS for k in session.kinds(pending=True)})
            for question in annotator.questions(session):
                annotator.answer(question, [o for o in question.options if kinds[o.row] == kinds[question.target.row]])
        with pytest.raises(Forbidden):
            annotator.session(session.id).results()
    strays = [row for row, kind in enumerate(kinds) if kind in STRAYS]
    assert sorted(session.results()["outsift_row"]) == strays
    assert session.results("all").select(frame.columns).equals(frame)
    assert session.results("all").schema["outsift_score"] == pl.Float64
    session.overrule(strays[0], True)
    assert session.wait(until_done=True).outliers == len(strays) - 1
    assert len(client.session(session.id).results("cleaned", "pandas")) == len(kinds) - len(strays) + 1


def test_every_row_and_value_of_a_frame_arrives(client):
    frame = pd.DataFrame(
        {
            "name": ["name", None, "Größe", "Total"],
            0: [1, None, 3, 4],
            "share": np.array([0.1, np.nan, 1.234, 5], np.float32),
            "day": [datetime.date(2024, 3, 5), None, None, None],
            "tags": [["a", "b"], None, [], ["c"]],
        }
    )
    dataset = client.upload(frame, "Stock")
    assert (dataset.name, [column.name for column in dataset.columns]) == ("Stock", list(map(str, frame.columns)))
    assert [row["values"] for row in client.request("GET", f"/datasets/{dataset.id}/rows")["rows"]] == [
        ["name", "1", "0.1", "2024-03-05", '["a", "b"]'],
        ["", "", "", "", ""],
        ["Größe", "3", "1.234", "", "[]"],
        ["Total", "4", "5.0", "", '["c"]'],
    ]


def test_a_scan_on_the_server_takes_vectors_and_finds_what_a_local_one_does(client):
    columns, vectors = telling_vectors()
    found = client.start_scan(client.upload(columns, vectors=vectors), text="text", folder="folder").results("all")
    assert [row for row, type in enumerate(found["outsift_type"]) if type == "M"] == [0, 199]
    assert found["outsift_m_score"] == pytest.approx(
        outsift.scan(columns, vectors=vectors)["outsift_m_score"], abs=1e-4
    )
    assert np.array_equal(np.array(found["embedding"], np.float32), vectors)


def test_refusals_carry_the_servers_sentence_and_a_failed_upload_leaves_nothing(client, tmp_path):
    (path := tmp_path / f"{uuid.uuid4().hex}.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n")
    with pytest.raises(outsift.Refused, match="Line 4 has 3 cells"):
        client.upload(path)
    with pytest.raises(outsift.Refused, match="no column “b”"):
        client.upload({"a": [1, 2]}, path.name, types={"b": "score"})
    assert path.name not in [dataset["name"] for dataset in client.request("GET", "/datasets")["datasets"]]
    (kept := tmp_path / "kept").write_text("last week's")
    with pytest.raises(NotFound):
        client.download("/sessions/999999/export.csv", kept)
    assert (kept.read_text(), set(tmp_path.iterdir())) == ("last week's", {path, kept})
    with outsift.Client(client.url, "wrong") as stranger, pytest.raises(SignInNeeded):
        stranger.session(1).state()


def test_a_question_left_unanswered_is_an_error_and_a_skipped_one_is_not(client, server):
    people = People.start(server, team=1, votes=1)
    people.until_asking()
    with outsift.Client(client.url, people.annotators[0].token) as annotator:
        with pytest.raises(RuntimeError, match="Answer or skip"):
            list(annotator.questions(people.session_id))
        questions = annotator.questions(people.session_id)
        annotator.skip(first := next(questions))
        assert next(questions).id != first.id


def test_waiting_for_people_can_time_out(client):
    session = client.start(client.upload({"x": [1.5, 2.5, 9.5, 3.5]}), [f"Ada {uuid.uuid4().hex[:6]}"], votes=1)
    assert session.wait().status == "reviewing"
    with pytest.raises(TimeoutError, match="still reviewing"):
        session.wait(until_done=True, timeout=0.1)
