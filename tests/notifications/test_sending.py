"""The worker's loop, turned by hand."""

import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from sqlalchemy import update

from outsift.core.step import Progress, Question
from outsift.notifications import sending, watching
from outsift.notifications.models import Announcement, Delivery
from outsift.sessions import transition
from outsift.storage.db import engine, now, writing
from tests.support.crowd import Worker, crowded
from tests.support.receiver import Receiver


def send_due():
    """On a thread of its own, as in the worker: Playwright may have an event loop on this one."""
    with ThreadPoolExecutor() as pool:
        pool.submit(sending.send_due).result()


class Hook:
    def __init__(self, server, receiver):
        self.server, self.receiver, self.paths = server, receiver, []

    def add(self, url=None, **rest):
        added = self.server.admin.api("POST", "/webhooks", {"url": url or self.receiver.url, **rest})
        self.paths.append(f"/webhooks/{added['id']}")
        return self

    def test(self):
        self.server.admin.api("POST", f"{self.paths[-1]}/test")

    def log(self):
        return self.server.admin.api("GET", f"{self.paths[-1]}/deliveries")["deliveries"]

    @contextmanager
    def as_worker(self, allowed="127.0.0.1"):
        with self.server.in_process(), mock.patch.dict("os.environ", OUTSIFT_WEBHOOK_PRIVATE_NETWORKS=allowed):
            yield

    def turn(self, allowed="127.0.0.1"):
        """Returns the types of the messages that arrived, with every retry due at once."""
        before = len(self.receiver.requests)
        with self.as_worker(allowed):
            with writing() as db:
                db.execute(update(Delivery).where(Delivery.next_attempt_at > now()).values(next_attempt_at=now()))
            watching.announce()
            send_due()
        return sorted(message["type"] for message in self.receiver.messages()[before:])


@pytest.fixture
def hook(stage, receiver):
    hook = Hook(stage().server, receiver)
    yield hook
    for path in hook.paths:
        hook.server.admin.api("DELETE", path)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_nothing_goes_to_a_private_address_unless_it_is_allowed(hook, receiver, host):
    hook.add(f"http://{host}:{receiver.server_port}").test()
    assert hook.turn(allowed="") == []
    [delivery] = hook.log()
    assert "private" in delivery["outcome"] and delivery["next_attempt_at"] is None


def test_an_allowed_name_is_kept_in_the_request(hook, receiver):
    hook.add(f"http://localhost:{receiver.server_port}").test()
    assert hook.turn() == ["test"]
    assert receiver.requests[0][1]["Host"] == f"localhost:{receiver.server_port}"


def test_the_certificate_must_be_for_the_name_although_the_address_is_pinned(hook, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure = Receiver(context)
    for host in ("localhost", "127.0.0.1"):
        hook.add(f"https://{host}:{secure.server_port}").test()

    with hook.as_worker(), mock.patch.dict("os.environ", SSL_CERT_FILE=str(certificate)):
        send_due()
    secure.close()

    assert [headers["Host"] for _, headers, _ in secure.requests] == [f"localhost:{secure.server_port}"]
    assert "certificate" in hook.log()[0]["outcome"]


def test_a_message_is_tried_again_under_one_id_and_follows_no_redirect(hook, receiver, monkeypatch):
    hook.add().test()
    receiver.replies = [500, 307, "hang"]
    outcomes = []
    for patience in (60, 60, 2, 60, 60):
        monkeypatch.setattr(sending, "PATIENCE_SECONDS", patience)
        hook.turn()
        outcomes.append(hook.log()[0]["outcome"])

    assert outcomes == ["HTTP 500", "HTTP 307", "No reply in 2 seconds", "HTTP 204", "HTTP 204"]
    assert [(path, headers["webhook-id"]) for path, headers, _ in receiver.requests] == [
        ("/", hook.log()[0]["message_id"])
    ] * 4
    assert "Delivered" in hook.server.admin.get("/notifications").text


def test_a_message_is_given_up_in_the_end(hook, receiver):
    hook.add().test()
    receiver.replies = [503] * 20
    for _ in range(len(sending.RETRY_SECONDS) + 2):
        hook.turn()
    [delivery] = hook.log()
    assert (delivery["attempts"], delivery["delivered"], delivery["next_attempt_at"]) == (7, False, None)


def test_each_change_is_told_once_and_what_came_before_is_no_news(hook, stage):
    assert hook.add().turn() == []
    people = stage(questions=1, team=1, votes=1)
    [ada] = people.annotators
    assert [hook.turn(), hook.turn()] == [["session.questions_waiting"], []]

    asked = people.next(ada)["id"]
    ada.api("POST", f"/questions/{asked}/skip")
    assert hook.turn() == ["session.admin_needed"]

    people.admin.api("POST", f"/questions/{asked}/settle", {"same": []})
    for _ in range(2):
        with people.server.in_process():
            transition.fail(people.session_id, "ValueError: a cell's text")
        assert hook.turn() == ["session.failed"]
        people.admin.api("POST", f"{people.path}/retry")
        assert hook.turn() == []
    people.step(progress=Progress.FINISHED)
    assert [hook.turn(), hook.turn()] == [["session.finished"], []]
    assert "cell" not in str(hook.receiver.requests)


def test_further_rounds_are_announced_only_after_a_quiet_time(hook, stage):
    people = stage(questions=1, team=1, votes=1)
    hook.add()
    people.answer_next(people.annotators[0])
    assert hook.turn() == []
    people.step(ask=[Question(7, (8,))])
    assert hook.turn() == []
    with people.changing() as (db, _):
        db.get(Announcement, f"sessions {people.session_id}").at -= timedelta(hours=1)
    assert [hook.turn(), hook.turn()] == [["session.questions_waiting"], []]


def test_several_workers_send_a_message_once(hook, stage, receiver):
    hook.add()
    stage()
    with hook.as_worker():
        engine()  # one for all the threads
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: (watching.announce(), sending.send_due()), range(4)))
    assert len(receiver.requests) == 1


def test_a_webhook_gets_only_its_own_events_such_as_a_failed_worker(hook, stage):
    hook.add(events=["worker_failed"])
    stage()
    Worker(crowded(stage), "ada").answer_all(lambda page: [])
    assert hook.turn() == ["session.worker_failed"]
