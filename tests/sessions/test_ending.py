"""The bound on missed outliers, why a session ended, and the admin's say in when it does."""

import html

import pytest

from outsift.core.step import Ending, Kind, Missed, Progress, Question
from tests.support.people import People


def text_of(people, page=""):
    reply = people.admin.get(f"{people.path}{page}")
    assert reply.status_code == 200
    return " ".join(html.unescape(reply.text).split())


def end(staged, ending=Ending.AUDITED, missed=None):
    staged.step(progress=Progress.FINISHED, ending=ending, missed=missed or Missed(2, 31, 84, [(0.9, 47)]))


def least_recall(session):
    return session["outliers"] / (session["outliers"] + session["missed"]["at_most"])


def test_the_bound_is_in_the_api_and_on_the_pages_with_what_it_assumes(stage):
    staged = stage(questions=0)
    assert (staged.session()["missed"], staged.session()["ending"]) == (None, None)
    end(staged)

    session = staged.session()
    assert (session["missed"], session["ending"]) == ({"estimate": 2, "at_most": 31}, "audited")
    assert (session["audited_rows"], session["recall_prices"]) == (84, [{"recall": 0.9, "questions": 47}])
    for page in ("", "/results"):
        assert "About 2, and at most 31" in text_of(staged, page)
        assert "84 unflagged rows, and assumes that annotators can tell an outlier" in text_of(staged, page)
    assert "About 47 more questions" in text_of(staged)


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (Ending.BUDGET, "The budget ran out"),
        (Ending.CALLBACKS, "called back"),
        (Ending.NO_MATCHES, "cannot be trusted"),
        (Ending.NOTHING_TO_COMPARE, "nothing to compare with"),
    ],
)
def test_an_ending_that_falls_short_never_reads_as_success(stage, ending, words):
    staged = stage(questions=0)
    end(staged, ending)
    for page in ("", "/results", "/exports"):
        text = text_of(staged, page)
        assert words in text
        assert not any(success in text for success in ("Finished:", "No outliers found", "notice accent"))
    assert (staged.session()["missed"] is None) == (ending is Ending.NOTHING_TO_COMPARE)


def test_asking_for_a_recall_does_not_widen_the_search(stage):
    staged = stage(questions=0)
    for wish, extensions in [({"recall": 0.9}, 0), ({}, 1), ({"recall": 0.95}, 1), ({"recall": 0.95}, 2)]:
        end(staged)
        session = staged.admin.api("POST", f"{staged.path}/keep-looking", wish)
        assert (session["settings"]["recall"], session["ending"]) == (wish.get("recall", 0.9), None)
        assert staged.read().evidence.extensions == extensions


def test_a_session_audits_to_the_recall_asked_for_and_corrections_bring_no_questions(server):
    people = People.start(server, team=1, votes=1)
    first = people.play()
    assert first["ending"] == "audited"
    assert least_recall(first) < 0.9
    assert 0.9 in [price["recall"] for price in first["recall_prices"]]

    people.admin.api("POST", f"{people.path}/keep-looking", {"recall": 0.9})

    second = people.play()
    assert (second["ending"], people.outliers()) == ("recall", people.true_outliers)
    assert least_recall(second) >= 0.9
    assert "Your correction" not in text_of(people)
    people.admin.api("PUT", f"{people.path}/rows/{min(people.true_outliers)}", {"belongs": True})
    assert (people.session()["status"], people.session()["questions"]) == ("done", second["questions"])
    assert "Your correction is in the verdicts" in text_of(people, "/results")


@pytest.mark.parametrize("method", ["adaptive", "hod"])
def test_a_session_finished_as_it_stands_keeps_its_votes_and_can_be_resumed(server, method):
    people = People.start(server, method=method, pruning="off")
    people.session()
    assert people.admin.post(f"/api/v1{people.path}/finish").status_code == 409
    people.play(until=lambda session: session["stage"] in ("rounds", "selection") and session["open_questions"] > 1)
    ada = people.annotators[0]
    answered, held, answers = people.answer_next(ada), people.next(ada), people.session()["answers"]

    people.admin.api("POST", f"{people.path}/finish")

    session = people.session()
    assert (session["status"], session["ending"], session["answers"]) == ("done", "stopped", answers)
    assert people.next(ada) is None
    assert people.answer(ada, held).status_code == 409
    assert str(answered["id"]) in {line["question"] for line in people.export("pair-labels.csv")}
    assert "Finished early" in text_of(people)
    people.admin.api("PUT", f"{people.path}/rows/0", {"belongs": 0 not in people.true_outliers})
    assert (people.session()["status"], people.session()["questions"]) == ("done", session["questions"])

    people.admin.api("POST", f"{people.path}/keep-looking")
    assert people.play()["ending"] == ("audited" if method == "adaptive" else None)
    assert people.outliers() == people.true_outliers


def test_a_step_that_was_under_way_asks_nothing_of_a_session_finished_meanwhile(stage):
    staged = stage()
    with staged.changing() as (_, session):
        session.computing = True
    found = staged.read()
    staged.admin.api("POST", f"{staged.path}/finish")

    staged.commit(found, ask=[Question(9, (10,))], kinds=[Kind(0, (0,), 1, True, pending=True)])

    assert [staged.session()[name] for name in ("questions", "pending_kinds", "status")] == [0, 0, "computing"]


def test_the_budget_changes_while_the_session_runs(stage):
    staged = stage(budget=10)
    path = f"/api/v1{staged.path}"
    assert staged.admin.api("PATCH", staged.path, {"name": "Kitchen"})["settings"]["budget"] == 10
    assert "at least 2" in staged.admin.patch(path, json={"budget": 1}).json()["detail"]
    assert staged.admin.api("PATCH", staged.path, {"budget": None})["settings"]["budget"] is None
    found = staged.read()

    staged.admin.post(f"{staged.path}/budget", data={"budget": "3"})

    staged.commit(found, ask=[Question(9, (10,)), Question(11, (12,))])
    assert (staged.session()["settings"]["budget"], staged.session()["questions"]) == (3, 3)
    end(staged)
    assert staged.admin.patch(path, json={"budget": 50}).status_code == 409
    assert staged.admin.patch(f"/api/v1{stage(method='hod').path}", json={"budget": 50}).status_code == 422


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PATCH", "", {"votes": 1}),
        ("POST", "/keep-looking", {"budget": 5}),
        ("POST", "/kinds", {"decisions": [{"id": 0, "belongs": True, "rows": []}]}),
        ("POST", "/annotators", {"annotator": 1}),
        ("PUT", "/rows/0", {"belongs": True, "kind": 1}),
    ],
)
def test_an_unknown_field_is_refused(stage, method, path, body):
    staged = stage()
    reply = staged.admin.request(method, f"/api/v1{staged.path}{path}", json=body)
    assert reply.status_code == 422
    assert "is not a known field" in reply.json()["detail"]


def test_an_exception_on_a_mixed_card_is_stored_with_its_kind_or_not_at_all(stage):
    staged = stage()
    staged.step(kinds=[Kind(id, (id, id + 2, id + 4), 9, True, pending=True) for id in (0, 1)])
    decisions = [{"id": 0, "belongs": True, "exceptions": [4]}, {"id": 1, "belongs": False, "exceptions": [999]}]
    assert staged.admin.post(f"/api/v1{staged.path}/kinds", json={"decisions": decisions}).status_code == 404
    assert staged.session()["pending_kinds"] == 2

    decisions[1]["exceptions"] = [3]
    staged.admin.api("POST", f"{staged.path}/kinds", {"decisions": decisions})

    evidence = staged.read().evidence
    assert (evidence.kinds, evidence.rows) == ({0: True, 1: False}, {3: True, 4: False})


def test_under_hod_a_refused_kind_says_why_its_rows_are_not_all_outliers(stage):
    staged = stage(method="hod")
    staged.step(kinds=[Kind(0, (0,), 16, False)])
    assert "The others match a kind that still belongs" in text_of(staged, "/kinds")
