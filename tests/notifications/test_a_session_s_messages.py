"""With a real worker, from a session's start to its end."""

import json

from standardwebhooks import Webhook

from tests.support.people import PRODUCTS, People


def test_signed_messages_say_whose_turn_it_is_and_carry_no_row(private_server, receiver):
    server = private_server(webhook_private_networks="127.0.0.1")
    webhook = server.admin.api("POST", "/webhooks", {"url": f"{receiver.url}/hook?team=1"})
    people = People.start(server, name="Stock <!channel>")

    people.play(until=lambda session: session["pending_kinds"])
    assert receiver.wait("session.admin_needed")["data"]["url"] == f"{server.url}{people.path}/kinds"
    people.review()
    people.until_asking()
    receiver.wait("session.questions_waiting")
    outliers = people.play()["outliers"]
    finished = receiver.wait("session.finished", session_id=people.session_id)

    assert (
        finished["text"] == f"Stock ‹!channel›: Finished, with {outliers} outliers. {server.url}{people.path}/results"
    )
    for path, headers, body in receiver.requests:
        assert Webhook(webhook["secret"]).verify(body, headers) == json.loads(body)
        assert path == "/hook?team=1"
        assert not any(product in body.decode() for product in PRODUCTS)
    assert webhook["secret"] not in server.admin.get("/api/v1/webhooks").text + server.log
