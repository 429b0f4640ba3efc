"""The annotator's page over HTTP. Its keys and layout are tested in a browser."""

import pytest

from tests.support.people import People


@pytest.fixture(scope="module")
def people(server):
    people = People.start(server, method="hod")
    people.until_asking()
    return people


def test_answering_and_undoing_each_reply_with_a_question(people):
    annotator, work = people.annotators[1], f"{people.path}/work"
    assert "Before your first question" in annotator.get(work).text
    assert "0 answered · 10 waiting" in annotator.post(f"{work}/start").text
    asked = people.next(annotator)["id"]
    assert "1 answered · 9 waiting" in annotator.post(f"{work}/{asked}/answer", data={"none": "true"}).text
    assert "You ticked none" in annotator.get(f"{work}/recent").text
    assert f'data-question="{asked}"' in annotator.post(f"{work}/{asked}/undo").text
    assert people.session()["answers"] == 0


@pytest.mark.parametrize("both", [False, True])
def test_an_answer_needs_either_ticks_or_none_of_these(people, both):
    question = people.next(people.annotators[0])
    data = {"same": question["options"][0]["row"], "none": "true"} if both else {}
    assert people.annotators[0].post(f"{people.path}/work/{question['id']}/answer", data=data).status_code == 422
    assert people.session()["answers"] == 0


def test_rows_are_shown_only_to_the_session_s_annotators_and_only_from_its_questions(server, people):
    annotator, stranger = people.annotators[0], server.person()
    question = people.next(annotator)
    whole = f"{people.path}/work/{question['id']}/whole?order="
    option = question["options"][0]

    shown = annotator.get(f"{whole}{option['row']}").text
    assert option["values"][1] in shown
    assert f"{option['row']:05}" not in shown
    assert annotator.get(f"{whole}{question['target']['row']}").status_code == 422
    for path in (f"{whole}{option['row']}", f"{people.path}/work", f"{people.path}/work/recent"):
        assert stranger.get(path).status_code == 404
    assert people.path not in stranger.get("/").text
