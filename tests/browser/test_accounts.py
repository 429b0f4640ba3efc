"""Invitations, signing out, resets, and what each refusal says."""

import pytest
from playwright.sync_api import expect

from outsift.accounts.signing_in import TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS
from tests.support.browser import PHONE, assert_accessible

PASSWORD = "correct horse battery"


@pytest.fixture
def server(shared_server, backend):
    return shared_server(backend)


def accept(server, visit, link, password=None):
    page = visit(server, None, link)
    if password:
        page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("heading", name="Your sessions")).to_be_visible()
    return page


def sign_in(page, name, password):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def test_opening_a_used_invitation_while_signed_in_leads_home(server, visit):
    link = server.person().invite_url
    page = accept(server, visit, link)
    page.goto(link)
    expect(page.get_by_role("heading", name="Your sessions")).to_be_visible()


def test_someone_with_no_password_is_warned_before_signing_out_and_can_add_a_device(server, visit):
    person = server.person()
    page = accept(server, visit, person.invite_url)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_contain_text("no password")
    page.get_by_role("button", name="Cancel").click()

    page.get_by_role("link", name=person.name).click()
    page.get_by_role("button", name="Make a link for another device").click()
    other = accept(server, visit, page.get_by_label("Link for your other device").input_value())
    assert_accessible(page)

    other.get_by_role("button", name="Sign out").click()
    other.get_by_role("dialog").get_by_role("button", name="Sign out").click()
    expect(other.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto("/")
    expect(page.get_by_role("heading", name="Your sessions")).to_be_visible()


def test_a_reset_lifts_the_lockout_and_revokes_old_tokens(server, visit):
    person = server.person()
    accept(server, visit, person.invite_url, PASSWORD)
    for _ in range(TRIES_AT_ONE_NAME_FROM_ONE_ADDRESS + 1):
        reply = server.client().post("/sign-in", data={"name": person.name, "password": "wrong"})
    assert reply.status_code == 429

    link = server.admin.api("POST", f"/users/{person.user_id}/link")["invite_url"]
    page = accept(server, visit, link, "another long password")
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, person.name, "another long password")

    expect(page.get_by_role("heading", name="Your sessions")).to_be_visible()
    assert person.get("/api/v1/tokens").status_code == 401


def test_a_wrong_current_password_and_a_deactivated_account_are_each_named(server, visit):
    person = server.person()
    page = accept(server, visit, person.invite_url, PASSWORD)
    page.expected_errors += ["422", "403"]
    page.goto("/account")
    page.get_by_label("Current password").fill("wrong")
    page.get_by_label("New password").fill("another long password")
    page.get_by_role("button", name="Save the password").click()
    expect(page.get_by_role("alert")).to_contain_text("That is not your current password.")

    server.admin.api("PATCH", f"/users/{person.user_id}", {"active": False})
    page.goto("/")
    sign_in(page, person.name, PASSWORD)
    expect(page.get_by_role("alert")).to_contain_text("Your account has been deactivated.")


def test_a_long_name_leaves_the_buttons_on_a_phone_s_screen(server, visit):
    server.admin.api("POST", "/users", {"name": server.person().name + "W" * 150})
    page = visit(server, server.admin, "/people", PHONE)
    edges = page.eval_on_selector_all("td button", "all => all.map(button => button.getBoundingClientRect().right)")
    assert edges and max(edges) < PHONE["width"]
    assert_accessible(page)
