"""What holds for every route."""

import http.client
import re

import pytest
from fastapi.routing import iter_route_contexts

from outsift.accounts import access
from outsift.crowd.pages import guest
from outsift.server.application import create_app
from outsift.server.security import MAX_BODY_MEGABYTES, MEGABYTE
from tests.scans.collection import Scanned
from tests.support.people import People

ROLES = (access.admin, access.claimed, guest, access.public)
OPEN_TO_ALL = {"/api/v1/openapi.json", "/static"}

NOTE_CONNECTIONS = """
import sys

def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("connection:", arguments[1] if event in ("socket.connect", "socket.sendto") else arguments[0], flush=True)

sys.addaudithook(note)
"""


def calls(dependant):
    return {dependant.call}.union(*map(calls, dependant.dependencies))


@pytest.fixture(scope="module")
def routes():
    """Each route's method and path, with the strictest role that it states."""
    return {
        (method, route.path): next((role for role in ROLES if role in calls(route.dependant)), None)
        for route in iter_route_contexts(create_app().routes)
        if route.path not in OPEN_TO_ALL
        for method in route.methods
    }


def call(client, method, path, **options):
    return client.request(method, re.sub(r"\{.*?}", "1", path), **options)


def test_every_route_states_a_role(routes):
    assert [route for route, role in routes.items() if role is None] == []


def test_only_the_ways_in_are_public(routes):
    public = {path for (_, path), role in routes.items() if role is access.public}
    by_provider_or_link = {"/sign-in/provider", "/sign-in/provider/callback", "/crowd/{session_id}"}
    assert public == {"/healthz", "/sign-in", "/sign-out", "/join", "/join/form", *by_provider_or_link}


def test_every_route_turns_away_those_without_its_role(routes, sqlite_server):
    nobody, annotator = sqlite_server.client(), sqlite_server.person()
    for (method, path), role in routes.items():
        if role is guest:
            assert {call(client, method, path).status_code for client in (nobody, annotator)} == {403}, (method, path)
        elif role is not access.public:
            response = call(nobody, method, path)
            if path.startswith("/api/"):
                assert response.status_code == 401, (method, path)
            else:
                assert response.headers.get("location", "").startswith("/sign-in"), (method, path)
        if role is access.admin:
            assert call(annotator, method, path).status_code == 403, (method, path)


def test_every_route_that_changes_something_refuses_another_site(routes, sqlite_server):
    for method, path in routes:
        if method != "GET":
            response = call(sqlite_server.admin, method, path, headers={"Sec-Fetch-Site": "cross-site"})
            assert "another site" in response.text, (method, path)


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, True),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "{url}"}, True),
        ({"Origin": "{url}0"}, False),
        ({"Origin": "https://elsewhere.example"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_the_browsers_word_on_a_posts_origin_decides(sqlite_server, headers, allowed):
    headers = {name: value.format(url=sqlite_server.url) for name, value in headers.items()}
    assert sqlite_server.client().post("/sign-out", headers=headers).status_code == (303 if allowed else 403)


@pytest.mark.parametrize("path", ["/sign-in", "/nowhere", "/api/v1/users", "/static/favicon.svg"])
def test_every_reply_carries_a_strict_policy(sqlite_server, path):
    headers = sqlite_server.client().get(path).headers
    policy = dict(directive.split(maxsplit=1) for directive in headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'"}
    assert headers["x-content-type-options"] == "nosniff"


def test_pages_are_compressed_and_never_stored_but_their_files_are_kept(sqlite_server):
    page = sqlite_server.admin.get("/people")
    assert (page.headers["content-encoding"], page.headers["cache-control"]) == ("gzip", "no-store")
    script = sqlite_server.client().get(re.search(r'src="([^"]*htmx[^"]*)"', page.text)[1])
    assert script.headers["content-encoding"] == "gzip"
    assert "immutable" in script.headers["cache-control"]


@pytest.mark.parametrize(
    ("role", "kind", "megabytes", "status"),
    [
        (None, "multipart/form-data; boundary=x", 100, 401),
        ("annotator", "multipart/form-data; boundary=x", 100, 403),
        ("admin", "multipart/form-data; boundary=x", 100_000, 413),
        ("admin", "application/json", 100, 413),
    ],
)
def test_a_large_body_is_refused_before_any_of_it_is_sent(sqlite_server, role, kind, megabytes, status):
    headers = {"Content-Type": kind, "Content-Length": str(megabytes * MEGABYTE)}
    if role:
        headers["Authorization"] = f"Bearer {sqlite_server.person(role).token}"
    connection = http.client.HTTPConnection("127.0.0.1", sqlite_server.port, timeout=120)
    connection.request("POST", "/api/v1/datasets", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(sqlite_server):
    chunks = (b" " * MEGABYTE for _ in range(MAX_BODY_MEGABYTES + 1))
    response = sqlite_server.client().post("/api/v1/users", content=chunks)
    assert (response.status_code, response.json()) == (413, {"detail": "This request is over the limit of 2 MB."})


def test_no_process_reaches_out_during_a_session_or_a_scan(install, launch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NOTE_CONNECTIONS)
    installation = install("sqlite")
    installation.env["PYTHONPATH"] = str(tmp_path)
    server = launch(installation)
    People.start(server).play()
    Scanned.start(server.admin).done()

    # The worker reaches its own processes through a socket file, which also shows that the hook is in place.
    targets = set(re.findall(r"^connection: (.*)", server.log, re.MULTILINE))
    assert targets
    assert all(target.startswith(("/", "\0", "127.0.0.1")) for target in targets), targets
