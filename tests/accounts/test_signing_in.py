import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from outsift.accounts.models import Credential
from outsift.accounts.signing_in import TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS
from outsift.storage import db
from tests.support.waiting import wait_for

PASSWORD = "correct horse battery"


def join(server, link, **fields):
    browser = server.client()
    return browser, browser.post("/join", data={"secret": link.partition("#")[2], **fields})


def sign_in(server, name, password=PASSWORD, **fields):
    browser = server.client()
    return browser, browser.post("/sign-in", data={"name": name, "password": password, **fields})


def is_signed_in(client):
    return client.get("/account").status_code == 200


@pytest.fixture
def person(server):
    """An annotator with a password, signed in at `person.browser`."""
    person = server.person()
    person.browser, _ = join(server, person.invite_url, password=PASSWORD)
    return person


def test_the_first_start_prints_a_link_that_creates_one_admin(private_server):
    server = private_server("--no-worker")
    link = wait_for(lambda: re.search(r"http\S+/join#\w+", server.log))[0]

    assert join(server, link, name="Ada", password="short")[1].status_code == 422
    browser, _ = join(server, link, name="Ada", password=PASSWORD)

    assert browser.get("/people").status_code == 200
    assert join(server, link, name="Eve", password=PASSWORD)[1].status_code == 404


def test_a_link_works_once_even_when_used_twice_at_the_same_moment(server):
    link = server.person().invite_url
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: join(server, link)[1].status_code, range(4)))
    assert sorted(replies) == [303, 404, 404, 404]
    assert link.partition("#")[2] not in server.log


def test_opening_a_link_does_not_use_it_up(server):
    person = server.person()
    form = server.client().post("/join/form", data={"secret": person.invite_url.partition("#")[2]})
    assert person.name in form.text
    assert is_signed_in(join(server, person.invite_url)[0])


def test_an_expired_link_or_sign_in_is_refused(server, admin, person):
    link = admin.api("POST", f"/users/{person.user_id}/link")["invite_url"]
    with server.in_process(), db.writing() as transaction:
        expiring = update(Credential).where(Credential.user_id == person.user_id, Credential.expires_at.is_not(None))
        transaction.execute(expiring.values(expires_at=db.now() - timedelta(seconds=1)))

    assert "expired" in join(server, link, password=PASSWORD)[1].text
    assert not is_signed_in(person.browser)


def test_a_password_signs_in_whatever_the_case_of_the_name(server, person):
    browser, reply = sign_in(server, f" {person.name.upper()} ")
    cookie = reply.headers["set-cookie"].lower()
    assert is_signed_in(browser)
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie


def test_the_cookie_is_secure_behind_https(server, person):
    data = {"name": person.name, "password": PASSWORD}
    reply = server.client().post("/sign-in", data=data, headers={"X-Forwarded-Proto": "https"})
    assert "secure" in reply.headers["set-cookie"].lower()


def test_someone_without_a_password_cannot_sign_in_with_an_empty_one(server):
    assert sign_in(server, server.person().name, "")[1].status_code == 422


def test_signing_in_leads_only_to_our_own_pages(server, person):
    for wanted, given in [
        ("/account?changed=1",) * 2,
        ("//else.example", "/"),
        ("/\\else.example", "/"),
        ("https://a", "/"),
    ]:
        assert sign_in(server, person.name, then=wanted)[1].headers["location"] == given


def test_guessing_is_throttled_for_that_name_only(server, person):
    guessed = server.person().name
    replies = [sign_in(server, guessed, "wrong")[1].status_code for _ in range(TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS + 1)]
    assert replies == [422] * TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS + [429]
    assert is_signed_in(sign_in(server, person.name)[0])


def test_a_reset_link_replaces_the_password_and_ends_other_sign_ins(server, admin, person):
    link = admin.api("POST", f"/users/{person.user_id}/link")["invite_url"]
    assert join(server, link)[1].status_code == 422
    join(server, link, password="another long password")

    assert not is_signed_in(person.browser)
    assert not is_signed_in(sign_in(server, person.name)[0])
    assert is_signed_in(sign_in(server, person.name, "another long password")[0])


def test_changing_a_password_takes_the_current_one(server, person):
    change = {"new": "another long password"}
    assert person.browser.post("/account/password", data=change | {"current": "wrong"}).status_code == 422
    person.browser.post("/account/password", data=change | {"current": PASSWORD})
    assert is_signed_in(person.browser)
    assert is_signed_in(sign_in(server, person.name, change["new"])[0])


def test_signing_out_ends_the_sign_in_on_the_server(server, person):
    copied = server.client()
    copied.cookies.update(person.browser.cookies)
    person.browser.post("/sign-out")
    assert not is_signed_in(copied)


def test_deactivation_stops_sign_ins_tokens_and_links_at_once(server, admin, person):
    link = admin.api("POST", f"/users/{person.user_id}/link")["invite_url"]
    admin.api("PATCH", f"/users/{person.user_id}", {"active": False})

    assert not is_signed_in(person.browser)
    assert person.get("/api/v1/tokens").status_code == 401
    assert join(server, link, password=PASSWORD)[1].status_code == 404
    assert not is_signed_in(sign_in(server, person.name)[0])

    admin.api("PATCH", f"/users/{person.user_id}", {"active": True})
    assert is_signed_in(sign_in(server, person.name)[0])
    assert person.get("/api/v1/tokens").status_code == 401


def test_only_the_right_password_shows_that_an_account_is_deactivated(server, admin, person):
    admin.api("PATCH", f"/users/{person.user_id}", {"active": False})
    assert "deactivated" in sign_in(server, person.name)[1].text
    assert "deactivated" not in sign_in(server, person.name, "wrong")[1].text


def test_a_first_invitation_leaves_the_token_that_came_with_the_account(person):
    assert person.get("/api/v1/tokens").status_code == 200


def test_a_link_for_a_second_device_works_once_and_sets_no_password(server, person):
    assert person.browser.post("/account/device").status_code == 409
    newcomer = server.person()
    first, _ = join(server, newcomer.invite_url)
    link = re.search(r"http\S+/join#\w+", first.post("/account/device").text)[0]

    second, _ = join(server, link, password=PASSWORD)

    assert is_signed_in(first) and is_signed_in(second)
    assert join(server, link)[1].status_code == 404
    assert not is_signed_in(sign_in(server, newcomer.name)[0])
