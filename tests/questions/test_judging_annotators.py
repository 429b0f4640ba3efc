import pytest


def annotators(people):
    listed = people.admin.api("GET", f"{people.path}/annotators")
    by_id = {each["id"]: each for each in listed["annotators"]}
    return [by_id[annotator.user_id] for annotator in people.annotators], listed["krippendorff_alpha"]


def test_agreement_and_alpha_match_a_worked_example(stage):
    people = stage(questions=1)
    for annotator, same in zip(people.annotators, ([1, 2], [1, 2], [1]), strict=True):
        people.answer(annotator, people.next(annotator), same)

    listed, alpha = annotators(people)

    assert [each["agreement"] for each in listed] == [0.9, 0.9, 0.8]
    # 15 values, 5 of them ticks, and one box split two to one: 1 − 14 × 1 / (5 × 10).
    assert alpha == pytest.approx(0.72)
    assert all(each["answers"] == 1 and each["median_seconds"] > 0 for each in listed)
    assert people.admin.api("GET", f"{people.path}/unsettled")["questions"][0]["ticks"] == [3, 2, 0, 0, 0]


def test_someone_who_never_ticks_is_flagged_although_they_agree_on_most_boxes(stage):
    people = stage(questions=22)
    for annotator in people.annotators:
        while question := people.next(annotator):
            people.answer(
                annotator, question, [] if annotator is people.annotators[0] else [question["target"]["row"] + 1]
            )

    listed, _ = annotators(people)

    assert listed[0]["agreement"] == 0.8
    assert [each["carelessness"] for each in listed] == [
        "Left 100% of the boxes blank that the others all ticked.",
        None,
        None,
    ]
    assert "Careless?" in people.admin.get(f"{people.path}/annotators").text


def test_votes_set_aside_reopen_their_questions_and_count_again_in_place_of_their_replacements(stage):
    people = stage(team=4)
    ada, ben, cy, dee = people.annotators
    for annotator in (ada, ben, cy) * 2:
        people.answer_next(annotator)
    theirs = f"{people.path}/annotators/{ada.user_id}"

    session = people.admin.api("PATCH", theirs, {"set_aside": True})

    assert (session["open_questions"], session["answers"]) == (2, 4)
    assert people.export("pair-labels.csv") == []
    assert ada.post(f"/api/v1{people.path}/next").status_code == 404

    people.answer_next(dee)
    session = people.admin.api("PATCH", theirs, {"set_aside": False})

    assert (session["open_questions"], session["answers"]) == (0, 6)
    assert {line["annotator"] for line in people.export("answers.csv") if line["counted"] == "0"} == {dee.name}
    assert people.admin.get(f"{people.path}/annotators").text.count("1 answer does not count") == 1


def test_a_displaced_answer_takes_the_next_place_that_comes_free(stage):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators

    def set_aside(annotator, aside):
        return people.admin.api("PATCH", f"{people.path}/annotators/{annotator.user_id}", {"set_aside": aside})

    people.answer(ada, people.next(ada), [1])
    set_aside(ada, True)
    people.answer(ben, people.next(ben), [2])
    set_aside(ada, False)
    assert people.tallies()[0].ticks == (1, 0, 0, 0, 0)

    assert set_aside(ada, True)["open_questions"] == 0
    assert people.tallies()[0].ticks == (0, 1, 0, 0, 0)


def test_settling_a_split_vote_replaces_the_majority_and_keeps_the_answers(stage):
    people = stage()
    for annotator, same in zip(people.annotators, ([1], [1], [2]), strict=True):
        question = people.next(annotator)
        people.answer(annotator, question, same)
    assert f"Question {question['id']}" in people.admin.get(f"{people.path}/unsettled").text

    people.admin.api("POST", f"/questions/{question['id']}/settle", {"same": [2]})

    assert [line["option_row"] for line in people.export("pair-labels.csv") if line["same"] == "1"] == ["2"]
    assert len(people.export("answers.csv")) == 15
    assert people.admin.api("GET", f"{people.path}/unsettled")["total"] == 0
    assert people.session()["status"] == "computing"


def test_an_annotator_can_be_removed_only_while_enough_remain(stage):
    people = stage(team=4)
    ada, ben, *_ = people.annotators
    people.answer_next(ada)

    assert people.admin.api("DELETE", f"{people.path}/annotators/{ada.user_id}")["answers"] == 1
    assert ada.post(f"/api/v1{people.path}/next").status_code == 404
    refusal = people.admin.delete(f"/api/v1{people.path}/annotators/{ben.user_id}")
    assert "needs 3 votes" in refusal.json()["detail"]
    assert people.next(ben)
