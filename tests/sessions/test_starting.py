import re

import pytest

from tests.support.people import People, catalogue


@pytest.fixture(scope="module")
def request_of(server):
    dataset = server.admin.upload(catalogue()[0])
    return {"dataset_id": dataset["id"], "annotators": [each.user_id for each in server.annotators(3)]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"votes": 5}, "needs 5 votes from different annotators, but the session would have only 3"),
        ({"annotators": []}, "at least one annotator"),
        ({"votes": 2}, "must be odd"),
        ({"k": 10}, "k"),
        ({"group_column": "shelf"}, "no column “shelf”"),
        ({"method": "hod", "budget": 10}, "adaptive method only"),
        ({"method": "hod", "recall": 0.9}, "adaptive method only"),
        ({"recall": 0.49}, "at least 0.5"),
        ({"recall": 1}, "at most 0.99"),
        ({"meaning": " \n "}, "only spaces"),
        ({"bugdet": 10}, "“bugdet” is not a known field"),
        ({"detectors": ["IForest"]}, "hod method only"),
        ({"method": "hod", "detectors": ["AutoEncoder"]}, "must each be one of IForest"),
    ],
)
def test_a_session_that_cannot_work_is_refused_with_the_reason(admin, request_of, change, cause):
    before = admin.api("GET", "/sessions")["sessions"]
    reply = admin.post("/api/v1/sessions", json=request_of | change)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert len(admin.api("GET", "/sessions")["sessions"]) == len(before)


def test_further_detectors_are_named_in_any_case_and_the_session_runs_with_them(server):
    people = People.start(server, team=1, votes=1, method="hod", detectors=["ecod", "IForest", "LOF", "ECOD"])
    assert people.play()["settings"]["detectors"] == ["IForest", "ECOD"]
    assert people.outliers() == people.true_outliers


def test_one_person_named_three_times_is_one_annotator(admin, request_of):
    reply = admin.post("/api/v1/sessions", json=request_of | {"annotators": request_of["annotators"][:1] * 3})
    assert "only 1" in reply.json()["detail"]


def test_a_table_with_nothing_to_compare_is_refused(admin, request_of):
    dataset = admin.upload(b"note\na\nb\nc\nd\n")
    admin.api("PATCH", f"/datasets/{dataset['id']}", {"types": {"note": "ignored"}})
    reply = admin.post("/api/v1/sessions", json=request_of | {"dataset_id": dataset["id"]})
    assert "No column is left" in reply.json()["detail"]


def test_annotators_added_on_the_spot_count_and_get_links(server, admin, request_of):
    known = server.person()
    form = {"dataset_id": request_of["dataset_id"], "budget": "", "recall": "", "group_column": ""}
    form |= {"meaning": "The same product.", "shown_columns": ["title"]}
    page = admin.post(
        "/sessions", data=form | {"new_annotators": f"{known.name}-a\r\n\r\n{known.name}-b\r\n{known.name}"}
    ).text

    secrets = re.findall(r"/join#(\w+)", page)
    assert len(secrets) == 2
    browser = server.client()
    browser.post("/join", data={"secret": secrets[0]})
    assert browser.get(re.search(r"/sessions/\d+", page)[0] + "/work").status_code == 200


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"shown_columns": []}, "at least one column"), ({"meaning": "  "}, "only spaces"), ({"meaning": ""}, "Say what")],
)
def test_the_page_refuses_a_session_that_leaves_annotators_nothing_to_go_by(admin, request_of, change, cause):
    form = request_of | {"meaning": "The same product.", "shown_columns": ["title"]}
    reply = admin.post("/sessions", data=form | change)
    assert reply.status_code == 422
    assert cause in reply.text


def test_a_session_can_be_reworded_and_deleted_and_its_dataset_stays(admin, request_of):
    path = f"/sessions/{admin.api('POST', '/sessions', request_of | {'meaning': 'Old'})['id']}"
    admin.post(f"{path}/settings", data={"name": "Kitchen", "meaning": ""})
    session = admin.api("GET", path)
    assert (session["name"], session["meaning"]) == ("Kitchen", "")

    admin.api("DELETE", path)

    assert admin.get(f"/api/v1{path}").status_code == 404
    assert admin.api("GET", f"/datasets/{request_of['dataset_id']}")["status"] == "ready"
