from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import update

from outsift.sessions.models import Member
from outsift.storage.db import now


def let_holds_run_out(people):
    with people.changing() as (db, session):
        db.execute(update(Member).filter_by(session_id=session.id).values(held_until=now()))


def test_each_box_gets_the_majority_as_its_pair_label(stage):
    people = stage(questions=1)
    for annotator, same in zip(people.annotators, ([1, 2], [1, 3], [1, 2]), strict=True):
        people.answer(annotator, people.next(annotator), same)

    labels = [(line["option_row"], line["same"], line["ticks"]) for line in people.export("pair-labels.csv")]
    assert labels == [("1", "1", "3"), ("2", "1", "2"), ("3", "0", "1"), ("4", "0", "0"), ("5", "0", "0")]


def test_an_annotator_keeps_the_same_question_and_order_until_they_answer(stage):
    people = stage()
    ada = people.annotators[0]
    first = people.next(ada)
    assert people.next(ada) == first
    people.answer(ada, first)
    assert people.next(ada)["id"] != first["id"]


def test_annotators_get_the_options_in_orders_of_their_own_and_see_no_votes(stage):
    people = stage(questions=1, team=7, votes=7)
    questions = [people.answer_next(annotator) for annotator in people.annotators]
    assert len({tuple(option["row"] for option in question["options"]) for question in questions}) > 1
    assert all(set(question) == {"id", "meaning", "target", "options"} for question in questions)


def test_a_double_submit_stores_one_answer(stage):
    people = stage()
    ada = people.annotators[0]
    question = people.next(ada)
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: people.answer(ada, question, [1]).status_code, range(6)))
    assert replies == [200] * 6
    assert people.session()["answers"] == 1
    assert len(people.export("answers.csv")) == 5


def test_eight_annotators_at_once_give_each_question_exactly_three_answers(stage):
    people = stage(questions=20, team=8)

    def work(annotator):
        while people.answer_next(annotator):
            pass

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, people.annotators))
    answers = {(line["question"], line["annotator_id"]) for line in people.export("answers.csv")}
    assert list(Counter(question for question, _ in answers).values()) == [3] * 20
    assert people.session()["open_questions"] == 0


def test_eight_who_answer_without_asking_first_get_three_places(stage):
    people = stage(questions=1, team=8)
    question = people.next(people.annotators[0])
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda annotator: people.answer(annotator, question).status_code, people.annotators))
    assert replies[0] == 200
    assert sorted(replies) == [200] * 3 + [409] * 5


def test_a_held_place_passes_to_someone_else_when_the_hold_runs_out(stage):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    question = people.next(ada)
    assert people.next(ben) is None

    let_holds_run_out(people)

    assert people.next(ben)["id"] == question["id"]
    assert people.answer(ada, question).status_code == 409
    assert people.next(ada) is None
    assert people.answer(ben, question).status_code == 200


def test_a_deactivated_annotator_holds_no_place(stage):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    people.next(ada)
    people.admin.api("PATCH", f"/users/{ada.user_id}", {"active": False})
    assert people.next(ben)


def test_columns_that_the_admin_hid_do_not_reach_annotators(stage):
    people = stage(shown_columns=["title"])
    question = people.next(people.annotators[0])
    assert all(
        list(map(bool, row["values"])) == [False, True, False] for row in [question["target"], *question["options"]]
    )


def test_ids_and_ignored_columns_do_not_reach_annotators_when_the_admin_chose_none(server):
    lines = [f"{row:05},person{row}@example.org,{row + 2} cup electric kettle" for row in range(60)]
    dataset = server.admin.upload("\n".join(["sku,email,title", *lines]).encode())["id"]
    server.admin.api("PATCH", f"/datasets/{dataset}", {"types": {"sku": "id", "email": "ignored"}})
    annotator = server.person()
    request = {"dataset_id": dataset, "annotators": [annotator.user_id], "votes": 1, "method": "hod"}
    path = f"/sessions/{server.admin.api('POST', '/sessions', request)['id']}"
    server.admin.wait(path, "asking")

    asked = annotator.api("POST", f"{path}/next")
    annotator.api("POST", f"/questions/{asked['id']}/skip")
    recent = annotator.get(f"{path}/work/recent").text
    undone = annotator.api("POST", f"/questions/{asked['id']}/undo")
    whole = annotator.get(f"{path}/work/{asked['id']}/whole?order={asked['options'][0]['row']}").text

    for row in [asked["target"], *asked["options"], undone["target"], *undone["options"]]:
        assert row["values"] == ["", "", f"{row['row'] + 2} cup electric kettle"]
    for page in (recent, whole, annotator.post(f"{path}/work/start").text):
        assert "kettle" in page and "example.org" not in page


def test_a_late_answer_counts_while_a_place_is_free(stage):
    people = stage(questions=1)
    question = people.next(people.annotators[0])
    let_holds_run_out(people)
    assert people.answer(people.annotators[0], question).status_code == 200


def test_the_session_page_names_who_is_awaited(stage):
    people = stage(questions=1)
    ada, ben, cy = people.annotators
    people.answer_next(ada)
    people.answer_next(ben)
    assert f"Waiting for {cy.name}</h2>" in people.admin.get(people.path).text


def test_a_different_repeat_replaces_the_answer_and_its_pair_labels(stage):
    people = stage(questions=1, team=1, votes=1)
    [ada] = people.annotators
    question = people.next(ada)
    people.answer(ada, question, [1])
    people.answer(ada, question, [2])
    for file in ("answers.csv", "pair-labels.csv"):
        assert [line["option_row"] for line in people.export(file) if line["same"] == "1"] == ["2"]


def test_a_row_that_is_no_option_is_refused(stage):
    people = stage()
    ada = people.annotators[0]
    assert people.answer(ada, people.next(ada), [0]).status_code == 422
    assert people.session()["answers"] == 0


def test_an_annotator_sees_only_their_own_sessions(stage):
    people, others = stage(), stage()
    stranger, question = others.annotators[0], people.next(people.annotators[0])
    assert stranger.post(f"/api/v1{people.path}/next").status_code == 404
    assert stranger.get(f"/api/v1{others.path}/export.csv").status_code == 403
    for action in ("answer", "skip", "undo"):
        assert stranger.post(f"/api/v1/questions/{question['id']}/{action}", json={"same": []}).status_code == 404


def test_the_third_vote_is_asked_only_on_disagreement_if_the_session_stops_at_agreement(stage):
    people = stage(stop_at_agreement=True)
    ada, ben, cy = people.annotators
    agreed = people.answer_next(ada)
    disputed = people.next(ada)
    people.answer(ada, disputed, [2])
    people.answer_next(ben)
    people.next(ben)
    assert people.next(cy) is None

    people.answer(ben, disputed, [3])

    assert people.answer_next(cy)["id"] == disputed["id"]
    assert [(t.id, t.answers, t.closed) for t in people.tallies()] == [
        (agreed["id"], 2, True),
        (disputed["id"], 3, True),
    ]


def test_a_paused_session_hands_out_nothing_but_keeps_an_answer_on_its_way(stage):
    people = stage()
    ada = people.annotators[0]
    question = people.next(ada)
    assert people.admin.api("PATCH", people.path, {"paused": True})["status"] == "paused"
    assert people.answer(ada, question).status_code == 200
    assert people.next(ada) is None
    people.admin.api("PATCH", people.path, {"paused": False})
    assert people.next(ada)
