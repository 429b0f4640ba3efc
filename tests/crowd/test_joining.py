from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts

from outsift.crowd.models import CrowdLink
from outsift.server.application import create_app
from outsift.storage.db import now
from tests.support.crowd import Worker, crowded, workers


def test_a_session_has_no_link_until_the_admin_makes_one(stage):
    people = stage()
    assert people.admin.api("GET", f"{people.path}/crowd") == {"link": None, "workers": []}
    assert (
        people.server.client().post(f"/crowd/{people.session_id}", data={"key": "x", "worker_id": "a"}).status_code
        == 404
    )


@pytest.mark.parametrize(
    ("query", "shown"),
    [("PROLIFIC_PID=5f1a", "5f1a"), ("workerId=A3X&hitId=9", "A3X"), ("PROLIFIC_PID={{%25PROLIFIC_PID%25}}", None)],
)
def test_opening_the_link_reads_the_id_and_takes_no_place(stage, query, shown):
    people = crowded(stage)
    page = people.server.client().get(f"{people.link['url']}&{query}").text
    assert f'value="{shown}"' in page if shown else "Your worker id or name" in page
    assert workers(people) == {}


def test_an_id_joins_once_and_opens_its_account_only_in_its_own_browser(stage):
    people = crowded(stage)
    ada, address = Worker(people, "ada"), f"{people.link['url']}&workerId=ADA"

    again = Worker(people, "ADA")

    assert again.joining.status_code == 409 and not again.asked
    assert again.client.get(address).status_code == 409
    assert ada.client.get(address).headers["location"] == ada.work
    assert list(workers(people)) == ["ada"]


def test_a_worker_reaches_only_their_own_questions(stage):
    people, other = crowded(stage), crowded(stage)
    ada, ben = Worker(people, "ada"), Worker(people, "ben")
    [secret] = ada.client.cookies.values()
    elsewhere = people.server.client(secret)
    elsewhere.headers["Cookie"] = f"outsift={secret}; outsift_crowd={secret}"

    assert elsewhere.post(f"/api/v1{people.path}/next").status_code == 401
    del elsewhere.headers["Authorization"]
    assert elsewhere.get("/account").status_code == 303
    for route in iter_route_contexts(create_app().routes):
        if route.path.startswith("/crowd/{session_id}/work"):
            path = route.path.format(session_id=other.session_id, question_id=ada.asked)
            reply = elsewhere.request(*route.methods, path, params={"order": 1}, data={"none": "true"})
            assert reply.status_code == 404 or reply.text == "0", path
    assert ada.client.post(f"{ada.work}/{ben.asked}/answer", data={"none": "true"}).status_code == 404

    guest = workers(people)["ada"]["annotator_id"]
    assert guest not in [user["id"] for user in people.admin.api("GET", "/users")["users"]]
    assert people.admin.post(f"/api/v1/users/{guest}/link").status_code == 409
    assert people.admin.post(f"/api/v1{other.path}/annotators", json={"annotators": [guest]}).status_code == 409


def test_the_cap_holds_when_many_come_at_once(stage):
    people = crowded(stage, places=3)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda number: Worker(people, f"w{number}").joining.status_code, range(8)))
    assert sorted(replies) == [303] * 3 + [409] * 5


def test_an_expired_or_revoked_link_admits_nobody_but_lets_workers_finish(stage):
    people = crowded(stage, share=5)
    ada = Worker(people, "ada")
    with people.changing() as (db, _):
        db.get(CrowdLink, people.session_id).expires_at = now() - timedelta(seconds=1)
    assert "expired" in Worker(people, "ben").joining.text

    people.admin.api("DELETE", f"{people.path}/crowd/link")
    assert "withdrawn" in Worker(people, "ben").joining.text
    assert people.link["completion_code"] in ada.answer_all()

    assert people.admin.api("PUT", f"{people.path}/crowd/link", {})["url"] != people.link["url"]
    assert "withdrawn" in Worker(people, "ben").joining.text


def test_a_session_waits_for_its_crowd_only_while_someone_can_still_come(stage):
    people = crowded(stage, decided=False, places=1, share=5)
    assert people.session()["status"] == "asking"
    assert people.admin.api("GET", f"{people.path}/unsettled?why=referred")["total"] == 0
    ada = Worker(people, "ada")
    assert people.session()["status"] == "asking"
    ada.answer_all()
    assert people.session()["status"] == "reviewing"


def test_only_a_web_address_is_taken_as_the_place_to_go_on_to(stage):
    people = stage()
    assert (
        people.admin.put(f"/api/v1{people.path}/crowd/link", json={"completion_url": "javascript:1"}).status_code == 422
    )
