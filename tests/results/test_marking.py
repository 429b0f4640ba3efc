"""Marking many rows, undoing it, and working alone."""

import numpy as np
import pytest

from outsift.core.step import Kind, Question
from outsift.sessions import transition
from tests.support.people import People, catalogue


def mark(people, belongs, **which):
    return people.admin.api("POST", f"{people.path}/marks", {"belongs": belongs, **which})


def to_mark(people):
    return [row["row"] for row in people.admin.api("GET", f"{people.path}/rows?view=to_mark&limit=100")["rows"]]


def start_alone(server, **settings):
    content, kinds = catalogue()
    request = {"dataset_id": server.admin.upload(content)["id"], "alone": True} | settings
    people = People(server.admin, [], server.admin.api("POST", "/sessions", request)["id"], kinds)
    people.session()
    people.review()
    return people


def mark_to_the_end(people):
    for _ in range(50):
        if (session := people.session())["status"] == "done":
            return session
        assert session["status"] == "reviewing" and not session["open_questions"]
        if session["pending_kinds"]:
            people.review()
            continue
        rows = to_mark(people)
        people.admin.post(
            f"{people.path}/marking", data={"shown": rows, "rows": list(people.true_outliers & set(rows))}
        )
    raise AssertionError("The session does not end.")


def test_a_search_is_marked_in_one_action_that_shows_at_once_and_is_undone_row_by_row(stage):
    staged = stage()
    first, second, *rest = (row for row, kind in enumerate(staged.kinds) if kind == "tyre")
    mark(staged, True, rows=[first])

    done = mark(staged, False, matching={"search": "tyre"}, expected=4)

    assert done["changed"] == 4 and staged.outliers() == {first, second, *rest}
    assert staged.read().evidence.rows == dict.fromkeys([first, second, *rest], False)
    assert mark(staged, False, rows=rest) == {"id": None, "changed": 0}
    mark(staged, True, rows=[second])
    staged.admin.api("DELETE", f"{staged.path}/marks/{done['id']}")
    assert staged.read().evidence.rows == {first: True, second: True}
    assert staged.admin.delete(f"/api/v1{staged.path}/marks/{done['id']}").status_code == 404

    done = mark(staged, None, matching={"view": "marked"})
    assert staged.read().evidence.rows == {}
    assert staged.admin.delete(f"/api/v1{stage().path}/marks/{done['id']}").status_code == 404


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"matching": {"search": "tyre"}, "expected": 3}, 409),
        ({"matching": {"serch": "tyre"}}, 422),
        ({"rows": [0, 999]}, 404),
        ({"rows": list(range(20_001))}, 422),
        ({"rows": [0], "matching": {}}, 422),
        ({}, 422),
    ],
)
def test_a_doubtful_request_marks_nothing(stage, body, status):
    staged = stage()
    assert staged.admin.post(f"/api/v1{staged.path}/marks", json={"belongs": False} | body).status_code == status
    assert staged.admin.api("GET", f"{staged.path}/rows?view=marked")["total"] == 0


def test_a_kind_that_comes_back_under_a_new_number_keeps_the_admin_s_name(stage):
    staged = stage()
    for id in (0, 1):
        with staged.changing() as (_, session):
            session.computing = True
        found, outcome = staged.read(), staged.outcome(kinds=[Kind(id, (staged.kinds.index("tyre"),), 4, False)])
        outcome.verdicts.kind[np.array(staged.kinds) == "tyre"] = id
        with staged.server.in_process():
            transition.commit(found, outcome)
        if id == 0:
            staged.admin.api("PATCH", f"{staged.path}/kinds/0", {"name": "Car parts"})
    [kind] = staged.admin.api("GET", f"{staged.path}/kinds")["kinds"]
    assert (kind["id"], kind["name"], kind["suggested_name"]) == (1, "Car parts", "winter, tyre")


def test_an_admin_alone_gets_the_outliers_and_a_bound_with_no_question(server):
    people = start_alone(server)
    session = mark_to_the_end(people)
    assert (session["questions"], session["ending"], people.outliers()) == (0, "audited", people.true_outliers)
    assert session["audited_rows"] > 0

    people.admin.api("POST", f"{people.path}/keep-looking", {"recall": 0.95})
    further = mark_to_the_end(people)
    assert further["ending"] == "recall" and further["missed"]["at_most"] < session["missed"]["at_most"]


def test_enough_annotators_take_over_from_an_admin_alone_who_can_take_it_back(server):
    people = start_alone(server)
    people.session()
    row = to_mark(people)[0]
    mark(people, row not in people.true_outliers, rows=[row])
    people.annotators = server.annotators(3)
    for annotator in people.annotators:
        assert people.session()["settings"]["alone"]
        people.admin.api("POST", f"{people.path}/annotators", {"annotators": [annotator.user_id]})

    assert people.until_asking()["settings"]["alone"] is False and to_mark(people) == []
    people.answer_next(people.annotators[0])
    people.admin.api("PUT", f"{people.path}/alone", {"alone": True})

    assert mark_to_the_end(people)["answers"] == 1
    assert people.outliers() == people.true_outliers
    assert people.admin.put(f"/api/v1{people.path}/alone", json={"alone": False, "votes": 1}).status_code == 409


def test_a_step_under_way_asks_nothing_of_a_session_taken_over_meanwhile(stage):
    staged = stage()
    with staged.changing() as (_, session):
        session.computing = True
    found = staged.read()
    staged.admin.api("PUT", f"{staged.path}/alone", {"alone": True})
    staged.commit(found, ask=[Question(9, (10,))])
    assert [staged.session()[name] for name in ("questions", "status")] == [0, "computing"]


def test_working_alone_is_refused_where_it_cannot_work(stage):
    staged = stage(method="hod")
    assert staged.admin.put(f"/api/v1{staged.path}/alone", json={"alone": True}).status_code == 422
    request = {"dataset_id": staged.session()["dataset_id"], "alone": True}
    for more in ({"method": "hod"}, {"annotators": [staged.annotators[0].user_id]}, {"alone": False}):
        assert staged.admin.post("/api/v1/sessions", json=request | more).status_code == 422
    alone = staged.admin.api("POST", "/sessions", request)["id"]
    assert staged.admin.put(f"/api/v1/sessions/{alone}/alone", json={"alone": False}).status_code == 422


def test_a_flip_on_a_finished_hod_session_asks_nothing_until_the_admin_keeps_looking(server):
    people = People.start(server, team=1, votes=1, method="hod")
    before = people.play()
    kind = people.admin.api("GET", f"{people.path}/kinds")["kinds"][0]

    people.admin.api("POST", f"{people.path}/kinds", {"decisions": [{"id": kind["id"], "belongs": False}]})

    after = people.session()
    assert (after["status"], after["questions"]) == ("done", before["questions"])
    assert after["outliers"] > before["outliers"] + kind["size"] / 2 and "keep looking" in after["advice"]
    assert "undecided" not in {line["outsift_verdict"] for line in people.export()}
    people.admin.api("POST", f"{people.path}/keep-looking")
    resumed = people.play()
    assert resumed["questions"] > before["questions"] and resumed["advice"] is None
