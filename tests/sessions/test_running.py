"""Whole sessions, with a real worker."""

from collections import Counter
from dataclasses import replace

import pytest
from sqlalchemy import select

from outsift.core.stages import STAGES
from outsift.sessions.models import Transition
from outsift.storage import db
from tests.support.people import People


def voters(people):
    answers = {(line["question"], line["annotator_id"]) for line in people.export("answers.csv")}
    return set(Counter(question for question, _ in answers).values())


@pytest.mark.parametrize("method", ["adaptive", "hod"])
def test_a_session_finds_the_outliers_with_three_votes_on_each_question(server, method):
    people = People.start(server, method=method, pruning="off")
    session = people.play()

    assert people.outliers() == people.true_outliers
    assert (session["outliers"], session["answers"]) == (len(people.true_outliers), 3 * session["questions"])
    assert voters(people) == {3}
    with server.in_process(), db.reading() as transaction:
        stages = transaction.scalars(
            select(Transition.stage).filter_by(session_id=people.session_id).order_by("version")
        )
        assert list(dict.fromkeys(stages)) == list(STAGES[method])


def test_a_budget_caps_the_questions_and_keep_looking_goes_on(server):
    people = People.start(server, team=1, votes=1, budget=2)
    assert people.play()["questions"] <= 2

    people.admin.api("POST", f"{people.path}/keep-looking", {"more_questions": 3})

    assert 2 < people.play()["questions"] <= 5


def test_flipping_a_kind_updates_the_verdicts(server):
    people = People.start(server, team=1, votes=1)
    people.play()
    kinds = people.admin.api("GET", f"{people.path}/kinds")["kinds"]
    toasters = [kind["id"] for kind in kinds if people.kinds[kind["examples"][0]["row"]] == "toaster"]
    people.strays.add("toaster")

    people.admin.api(
        "POST", f"{people.path}/kinds", {"decisions": [{"id": kind, "belongs": False} for kind in toasters]}
    )

    people.play()
    assert people.outliers() == people.true_outliers


def test_setting_a_saboteur_aside_puts_the_verdicts_right(server):
    people = People.start(server, team=1, votes=1, method="hod", pruning="off")
    people.play(until=lambda session: session["stage"] == "selection" and session["status"] == "asking")
    [saboteur] = people.annotators
    replace(people, kinds=["all alike"] * len(people.kinds)).play()
    assert people.outliers() != people.true_outliers

    people.annotators = [server.person()]
    people.admin.api("POST", f"{people.path}/annotators", {"annotators": [people.annotators[0].user_id]})
    people.admin.api("PATCH", f"{people.path}/annotators/{saboteur.user_id}", {"set_aside": True})

    people.play()
    assert people.outliers() == people.true_outliers
