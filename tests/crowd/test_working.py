import re
from datetime import timedelta

import pytest

from outsift.core.step import Progress
from outsift.crowd.checks import ONE_IN, QUALIFYING
from outsift.crowd.models import CrowdWorker
from outsift.sessions.models import Member
from outsift.storage.db import now
from tests.support.crowd import Worker, crowded, workers


def nothing(page):
    return []


def everything(page):
    return re.findall(r'name="same" value="(\d+)"', page)


def test_checks_qualify_and_recur_and_none_becomes_evidence(stage):
    real = 2 * ONE_IN + 1
    people = crowded(stage, share=QUALIFYING + 2 + real, completion_code="C0DE")
    before = people.tallies()
    ada = Worker(people, "=ada")
    for _ in range(QUALIFYING):
        ada.answer()
    assert people.tallies() == before
    assert people.export("answers.csv") == []

    assert "C0DE" in ada.answer_all()

    assert [tally.answers for tally in people.tallies()] == [1] * real + [0] * (40 - real)
    [line] = people.export("workers.csv")
    assert float(line["seconds"]) > 0 and line["finished_at"]
    assert [line[name] for name in ("worker_id", "status", "answers", "checks", "accuracy")] == [
        "'=ada",
        "finished",
        str(QUALIFYING + 2 + real),
        str(QUALIFYING + 2),
        "1.0",
    ]


@pytest.mark.parametrize("ticks", [nothing, everything])
def test_a_careless_newcomer_never_gets_a_real_question_and_the_admin_is_told(stage, ticks):
    people = crowded(stage, completion_code="C0DE")
    last_page = Worker(people, "ada").answer_all(ticks)

    assert "no more questions" in last_page and "C0DE" not in last_page
    record = workers(people)["ada"]
    assert (record["status"], record["answers"], record["accuracy"]) == ("set aside", QUALIFYING, 0.5)
    assert people.export("answers.csv") == []
    assert "1 worker set aside" in people.admin.get("/").text


def test_someone_who_turns_careless_loses_their_votes_until_the_admin_takes_them_back(stage):
    people = crowded(stage, share=40, pass_mark=95)
    ada = Worker(people, "ada")
    for _ in range(QUALIFYING + 1):
        ada.answer()
    ada.answer_all(nothing)
    assert {line["counted"] for line in people.export("answers.csv")} == {"0"}
    assert people.session()["open_questions"] == 40

    people.admin.api(
        "PATCH", f"{people.path}/annotators/{workers(people)['ada']['annotator_id']}", {"set_aside": False}
    )
    ada.post("next")

    assert "All done" in ada.answer_all(nothing)
    assert {line["counted"] for line in people.export("answers.csv")} == {"1"}


def test_skipping_does_not_get_round_the_checks_and_a_repeated_request_counts_once(stage):
    people = crowded(stage)
    ada = Worker(people, "ada")
    for _ in range(QUALIFYING + 1):
        ada.post(f"{ada.asked}/skip")
    asked = ada.asked
    for _ in range(2):
        ada.post(f"{asked}/answer", none="true")
    record = workers(people)["ada"]
    assert (record["skips"], record["answers"], record["checks"]) == (QUALIFYING + 1, 1, 1)


def test_until_the_admin_has_decided_something_there_are_no_checks(stage):
    people = crowded(stage, decided=False)
    ada = Worker(people, "ada")
    ada.answer()
    assert people.session()["answers"] == 1
    assert "no check questions yet" in people.admin.get(f"{people.path}/crowd").text

    people.review()
    ada.answer()
    ada.answer()
    assert workers(people)["ada"]["checks"] == 1


@pytest.mark.parametrize("cause", ["a long wait", "the session's end"])
def test_a_worker_who_runs_out_of_questions_still_gets_the_code(stage, cause):
    people = crowded(stage, questions=2, pass_mark=0, completion_code="C0DE")
    ada = Worker(people, "ada")
    assert "C0DE" not in ada.answer_all()
    if cause == "a long wait":
        with people.changing() as (db, _):
            db.get(CrowdWorker, workers(people)["ada"]["annotator_id"]).idle_since -= timedelta(minutes=6)
    else:
        people.step(progress=Progress.FINISHED)
    ada.post("next", idle="computing")
    assert "C0DE" in ada.page


def test_a_worker_who_has_walked_away_is_not_waited_for(stage):
    people = crowded(stage, decided=False, places=1)
    Worker(people, "ada")
    with people.changing() as (db, _):
        member = db.get(Member, (people.session_id, workers(people)["ada"]["annotator_id"]))
        member.held_since = now() - timedelta(hours=1)
    assert people.session()["status"] == "reviewing"


def test_a_session_with_workers_can_be_deleted(stage):
    people = crowded(stage)
    ada = Worker(people, "ada")
    people.admin.api("DELETE", people.path)
    ada.answer()
    assert "has been deleted" in ada.page
