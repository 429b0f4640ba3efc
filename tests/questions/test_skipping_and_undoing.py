from outsift.core.step import Question


def test_a_skip_is_no_vote_and_goes_to_someone_else(stage):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    question = people.next(ada)
    ada.api("POST", f"/questions/{question['id']}/skip")

    assert people.next(ada) is None
    assert people.next(ben)["id"] == question["id"]
    assert people.session()["answers"] == 0
    assert people.admin.api("GET", f"{people.path}/unsettled?why=referred")["total"] == 0


def test_a_question_that_too_few_can_answer_goes_to_the_admin(stage):
    people = stage(questions=1)
    ada, ben, cy = people.annotators
    question = people.answer_next(ada)
    people.answer_next(ben)
    cy.api("POST", f"/questions/{question['id']}/skip")

    assert people.session()["status"] == "reviewing"
    referred = people.admin.api("GET", f"{people.path}/unsettled?why=referred")["questions"]
    assert [each["id"] for each in referred] == [question["id"]]

    people.admin.post(f"/questions/{question['id']}/settle", data={"same": [4]})

    [tally] = people.tallies()
    assert (tally.closed, tally.ticks) == (True, (0, 0, 0, 3, 0))
    assert {line["decided_by"] for line in people.export("pair-labels.csv")} == {"admin"}
    assert people.session()["status"] == "computing"


def test_a_new_annotator_takes_a_referred_question_off_the_admin(stage):
    people = stage(questions=1, team=1, votes=1)
    [ada] = people.annotators
    ada.api("POST", f"/questions/{people.next(ada)['id']}/skip")
    added = people.admin.api("POST", f"{people.path}/annotators", {"annotators": [people.server.person().user_id]})
    assert added["status"] == "asking"


def test_undo_reopens_the_question_and_holds_it(stage):
    people = stage(team=2, votes=1)
    ada, ben = people.annotators
    question = people.answer_next(ada)

    assert ada.api("POST", f"/questions/{question['id']}/undo") == question

    session = people.session()
    assert (session["answers"], session["open_questions"]) == (0, 2)
    assert people.export("pair-labels.csv") == people.export("answers.csv") == []
    assert people.next(ben)["id"] != question["id"]
    assert people.next(ada) == question


def test_a_skip_can_be_undone_until_others_finish_the_question(stage):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    path = f"/questions/{people.next(ada)['id']}"
    ada.api("POST", f"{path}/skip")
    assert ada.api("POST", f"{path}/undo") == people.next(ada)
    ada.api("POST", f"{path}/skip")
    people.answer_next(ben)
    assert ada.post(f"/api/v1{path}/undo").status_code == 409


def test_an_answer_can_be_undone_while_its_stage_still_waits(stage):
    people = stage(questions=1, team=1, votes=1)
    [ada] = people.annotators
    people.answer_next(ada)
    people.step(ask=[Question(row, (9,), one_off=True) for row in (7, 8)])
    training = people.answer_next(ada)
    people.step()
    assert ada.api("POST", f"/questions/{training['id']}/undo") == training


def test_an_answer_that_a_finished_stage_rests_on_stays(stage):
    people = stage(questions=1, team=1, votes=1)
    [ada] = people.annotators
    people.answer_next(ada)
    people.step(ask=[Question(7, (8, 9), one_off=True)])
    training = people.next(ada)
    people.answer(ada, training, [8])
    people.step(ask=[Question(10, (11,))])

    assert ada.post(f"/api/v1/questions/{training['id']}/undo").status_code == 409
    assert people.answer(ada, training, [9]).status_code == 409
    assert people.answer(ada, training, [8]).status_code == 200

    people.admin.api("PATCH", f"{people.path}/annotators/{ada.user_id}", {"set_aside": True})
    assert [tally.closed for tally in people.tallies()] == [False, True, False]
