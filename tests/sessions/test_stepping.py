"""The state machine: when a step is due, and what a transition may and may not do."""

import pytest

from outsift.core.step import Kind, Progress, Question
from outsift.sessions import transition


def close_next(people):
    for annotator in people.annotators:
        people.answer_next(annotator)


def test_a_step_is_queued_by_the_last_vote_on_the_last_open_question(stage):
    people = stage(method="hod")
    close_next(people)
    assert people.session()["status"] == "asking"
    close_next(people)
    assert people.session()["status"] == "computing"


@pytest.mark.parametrize(("method", "status"), [("adaptive", "computing"), ("hod", "asking")])
def test_an_annotator_who_runs_out_makes_only_an_adaptive_session_plan_ahead(stage, method, status):
    people = stage(questions=1, method=method)
    ada, ben, _ = people.annotators
    people.answer_next(ada)
    assert people.next(ada) is None
    assert people.session()["status"] == status
    assert people.next(ben)


def test_asking_again_with_no_new_evidence_queues_nothing(stage):
    people = stage(questions=1)
    people.answer_next(people.annotators[0])
    people.step()
    assert people.next(people.annotators[0]) is None
    assert people.session()["status"] == "asking"


def test_a_step_that_runs_twice_asks_its_questions_once(stage):
    people = stage(questions=1)
    close_next(people)
    first, second = people.read(), people.read()
    for found in (first, second):
        people.commit(found, ask=[Question(7, (8,))])
    assert people.session()["questions"] == 2
    assert people.read() is None


def test_an_answer_that_lands_mid_step_gets_a_step_of_its_own(stage):
    people = stage(questions=1)
    ada, ben, cy = people.annotators
    people.answer_next(ada)
    people.next(ada)
    found = people.read()
    people.answer_next(ben)
    people.answer_next(cy)

    people.commit(found, progress=Progress.FINISHED)

    assert people.session()["status"] == "computing"
    found = people.read()
    assert found.evidence.tallies[0].closed
    people.commit(found, progress=Progress.FINISHED)
    assert people.session()["status"] == "done"


def test_a_decision_that_lands_mid_step_is_not_asked_for_again(stage):
    people = stage(questions=1)
    kinds = [Kind(0, (1, 2, 3), 10, belongs=True, pending=True)]
    people.step(kinds=kinds)
    close_next(people)
    found = people.read()
    people.admin.api("POST", f"{people.path}/kinds", {"decisions": [{"id": 0, "belongs": False}]})

    people.commit(found, kinds=kinds)

    [kind] = people.admin.api("GET", f"{people.path}/kinds")["kinds"]
    assert (kind["pending"], kind["belongs"]) == (False, False)
    assert people.read().evidence.kinds == {0: False}


def test_a_decision_is_taken_on_a_merged_kind_but_not_on_one_that_never_was(stage):
    people = stage()
    people.step(kinds=[Kind(4, (1,), 10, belongs=True)])
    people.step(kinds=[])
    for kind, status in ((4, 200), (5, 404)):
        reply = people.admin.post(f"/api/v1{people.path}/kinds", json={"decisions": [{"id": kind, "belongs": True}]})
        assert reply.status_code == status


def test_only_a_question_that_nobody_answered_or_holds_is_withdrawn(stage):
    people = stage(questions=3)
    ada = people.annotators[0]
    answered, held = people.answer_next(ada), people.next(ada)
    ids = [tally.id for tally in people.tallies()]

    people.step(withdraw=ids)

    assert [tally.id for tally in people.tallies()] == [answered["id"], held["id"]]
    assert people.session()["open_questions"] == 2
    assert people.answer(ada, {"id": ids[2]}, []).status_code == 409


def test_a_finished_method_is_not_done_while_a_question_lacks_votes(stage):
    people = stage(questions=1)
    people.answer_next(people.annotators[0])
    people.step(progress=Progress.FINISHED)
    assert people.session()["status"] == "asking"


def test_a_method_that_waits_for_nothing_fails_rather_than_hangs(stage):
    people = stage(questions=1)
    close_next(people)
    with pytest.raises(RuntimeError, match="no question open"):
        people.commit(people.read())


def test_a_failed_stage_shows_its_cause_and_can_be_retried(stage):
    people = stage(questions=1)
    close_next(people)
    with people.server.in_process():
        transition.fail(people.session_id, "Out of <memory>.")

    page = people.admin.get(people.path).text
    assert people.session()["status"] == "failed"
    assert "Out of &lt;memory&gt;." in page and "Retry" in page

    assert people.admin.api("POST", f"{people.path}/retry")["status"] == "computing"
    assert people.read().evidence.tallies[0].closed
