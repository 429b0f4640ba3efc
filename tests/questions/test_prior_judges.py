"""A question goes to those who have not judged its rows before, as long as enough of them are at work."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from outsift.core.step import ADMIN, Question
from outsift.sessions.models import Member
from outsift.sessions.questions.queue import PRESENT_MINUTES
from outsift.storage.db import now


def at_work(stage, team=3, votes=1):
    people = stage(questions=team // votes, team=team, votes=votes)
    for annotator in people.annotators:
        people.answer_next(annotator)
    return people


def ask(people, *not_for):
    """One question for each list of annotators. Their targets are 10, 11 and so on."""
    ids = [frozenset({ADMIN, *(annotator.user_id for annotator in judges)}) for judges in not_for]
    people.step(ask=[Question(10 + n, (20, 21), not_for=judges) for n, judges in enumerate(ids)])


def target(people, annotator):
    question = people.next(annotator)
    return question and question["target"]["row"]


def waiting(people, annotator):
    return annotator.get(f"{people.path}/work/waiting").json()


def test_each_question_goes_to_someone_who_is_new_to_it(stage):
    people = at_work(stage)
    ada, ben, cy = people.annotators
    ask(people, [ada, ben], [ada], [])

    assert [waiting(people, each) for each in (ada, ben, cy)] == [1, 2, 3]
    assert people.answer_next(ada)["target"]["row"] == 12
    assert target(people, ada) is None
    assert (target(people, ben), target(people, cy)) == (11, 10)
    assert people.admin.api("GET", f"{people.path}/unsettled?why=referred")["total"] == 0


@pytest.mark.parametrize("how", ["removed", "set aside", "deactivated", "skips", "is away"])
def test_a_prior_judge_gets_the_question_when_nobody_else_will(stage, how):
    people = at_work(stage)
    ada, ben, cy = people.annotators
    ask(people, [ada, ben])
    assert target(people, ada) is None

    if how == "removed":
        people.admin.api("DELETE", f"{people.path}/annotators/{cy.user_id}")
    elif how == "set aside":
        people.admin.api("PATCH", f"{people.path}/annotators/{cy.user_id}", {"set_aside": True})
        assert people.answer_next(ada)["target"]["row"] == 2  # the one that Cy had answered
    elif how == "deactivated":
        people.admin.api("PATCH", f"/users/{cy.user_id}", {"active": False})
    elif how == "skips":
        cy.api("POST", f"/questions/{people.next(cy)['id']}/skip")
    else:
        with people.changing() as (db, _):
            long_ago = now() - timedelta(minutes=PRESENT_MINUTES)
            db.execute(update(Member).filter_by(user_id=cy.user_id).values(held_since=long_ago))

    assert people.admin.api("GET", f"{people.path}/unsettled?why=referred")["total"] == 0
    assert waiting(people, ada) == 1
    assert people.answer_next(ada)["target"]["row"] == 10
    assert people.session()["open_questions"] == 0


def test_a_team_of_prior_judges_answers_as_any_other(stage):
    people = at_work(stage)
    ask(people, people.annotators)
    assert people.session()["status"] == "asking"
    assert target(people, people.annotators[0]) == 10


def test_prior_judges_take_only_the_places_that_others_cannot_fill(stage):
    people = at_work(stage, team=6, votes=3)
    *judges, newcomer = people.annotators
    ask(people, judges)
    assert [target(people, judge) for judge in judges] == [10, 10, None, None, None]
    assert (target(people, newcomer), target(people, judges[0])) == (10, 10)
