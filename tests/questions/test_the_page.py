"""What the annotator's page refuses. How it behaves is tested in a browser."""

import pytest

from tests.support.people import People


@pytest.fixture(scope="module")
def people(server):
    people = People.start(server, method="hod")
    people.until_asking()
    return people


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
    sku, title, _ = option["values"]
    assert title in shown
    assert sku not in shown
    assert annotator.get(f"{whole}{question['target']['row']}").status_code == 422
    for path in (f"{whole}{option['row']}", f"{people.path}/work", f"{people.path}/work/recent"):
        assert stranger.get(path).status_code == 404
    assert people.path not in stranger.get("/").text
