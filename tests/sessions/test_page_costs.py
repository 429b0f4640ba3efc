"""A page makes the same number of queries however much it shows."""

import sqlalchemy as sa
from fastapi.testclient import TestClient

from outsift.core.step import Decider, Kind, Verdict
from outsift.server.application import create_app
from outsift.sessions import transition
from outsift.storage.db import engine

PAGES = [
    "",
    "/kinds",
    "/results",
    "/results?view=all",
    "/marking",
    "/rows/1",
    "/annotators",
    "/unsettled",
    "/map",
    "/exports",
    "/settings",
]


def queries_by_page(stage, size):
    people = stage(questions=size + 1, team=size + 1)
    for _ in range(size):
        for annotator, ticks in zip(people.annotators, (0, 1, 2), strict=False):
            question = people.next(annotator)
            people.answer(annotator, question, [option["row"] for option in question["options"][:ticks]])
    people.admin.api("PUT", f"{people.path}/rows/0", {"belongs": False})
    outcome = people.outcome(kinds=[Kind(kind, (50 + kind,), 9, belongs=kind > 0) for kind in range(size)])
    outcome.verdicts.verdict[:size], outcome.verdicts.decided_by[:size] = Verdict.OUTLIER, Decider.MODEL
    found = people.read()

    with people.server.in_process():
        transition.commit(found, outcome)
        queries, counts = [], {}
        sa.event.listen(engine(), "before_cursor_execute", lambda *details: queries.append(details))
        visits = [(people.admin, people.path + page) for page in PAGES] + [
            (people.admin, "/"),
            (people.admin, "/people"),
        ]
        visits += [(people.annotators[0], path) for path in ("/", f"{people.path}/work/recent")]
        client = TestClient(create_app())
        for number, (person, path) in enumerate(visits):
            queries.clear()
            assert client.get(path, headers=person.headers).status_code == 200
            counts[number] = len(queries)
    return counts


def test_more_rows_kinds_answers_and_people_take_no_more_queries(stage):
    queries_by_page(stage, 2)  # what the process keeps of the shared dataset is read only the first time
    few, many = queries_by_page(stage, 2), queries_by_page(stage, 15)
    assert few == many
    assert all(0 < count < 30 for count in many.values())
