import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.provider import Provider
from tests.support.server import Server


@pytest.fixture(scope="module")
def provider():
    started = Provider()
    yield started
    started.kill()


def company(install, backend, provider, **more):
    given = {"oidc_name": "Acme", "oidc_domains": "acme.test, Acme.example", "oidc_groups": "labelers"}
    installation = install(backend, **provider.settings, **given, oidc_admin_groups="data-leads", **more)
    installation.env["NO_PROXY"] = "*"
    return Server(installation, "--no-worker").start()


@pytest.fixture(scope="module")
def server(install, backend, provider):
    started = company(install, backend, provider)
    yield started
    started.kill()


@pytest.fixture
def arrive(server, provider, visit):
    """`arrive(**claims)` signs in through the provider in a new browser, as a new subject unless one is given."""

    def sign_in(subject=None, *, server=server, person=None, path="/account", button="Authorize", **claims):
        subject = subject or uuid.uuid4().hex
        provider.describe(subject, **claims)
        page = visit(server, person, path)
        page.expected_errors += [provider.url, "status of 40", "status of 502"]
        page.get_by_role("button", name="Connect this account" if person else "Continue with Acme").click()
        page.get_by_label("Subject").fill(subject)
        page.get_by_role("button", name=button, exact=True).click()
        page.wait_for_url(f"{server.url}/**")
        page.subject = subject
        return page

    yield sign_in
    provider.go_wrong(None)


def user_of(server, page):
    name = page.get_by_role("heading", level=1).text_content()
    return next(user for user in server.admin.api("GET", "/users")["users"] if user["name"] == name)


STAFF = {"email": "ada@acme.example", "email_verified": True}


def test_someone_new_arrives_as_an_annotator_at_the_page_they_wanted(server, arrive, visit):
    assert_accessible(visit(server, None))
    page = arrive(name="Ada Lovelace", **STAFF)

    expect(page).to_have_url(f"{server.url}/account")
    assert user_of(server, page) | {"id": 0} == {"id": 0, "name": "Ada Lovelace", "role": "annotator", "active": True}
    expect(page.get_by_label("New password")).to_have_count(0)
    assert page.request.post("/account/password", form={"new": "a long enough password"}).status == 403
    assert_accessible(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_people_are_known_by_subject_and_never_by_name_or_address(server, arrive):
    first = arrive(name=server.admin.name, **STAFF)
    namesake = arrive(name=server.admin.name, **STAFF)
    renamed = arrive(first.subject, name="Another name", groups=["labelers"])

    assert len({server.admin.user_id, user_of(server, first)["id"], user_of(server, namesake)["id"]}) == 3
    assert user_of(server, renamed) == user_of(server, first)


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ({"email": "eve@acme.example.test", "email_verified": True, "groups": ["sales"]}, "not in a domain or a group"),
        ({"email": "eve@acme.example", "email_verified": False}, "has not verified"),
        ({"email": "eve@acme.example"}, "has not verified"),
    ],
)
def test_only_allowed_domains_and_groups_get_in(server, arrive, claims, message):
    before = server.admin.api("GET", "/users")
    expect(arrive(**claims).get_by_text(message)).to_be_visible()
    assert server.admin.api("GET", "/users") == before


def test_the_role_and_the_welcome_follow_the_claims(server, arrive):
    page = arrive(groups=["data-leads"])
    assert user_of(server, page)["role"] == "admin"
    user = user_of(server, arrive(page.subject, groups=["labelers"]))
    assert user["role"] == "annotator"
    expect(arrive(page.subject, groups=[]).get_by_text("not in a domain or a group")).to_be_visible()

    server.admin.api("PATCH", f"/users/{user['id']}", {"active": False})
    expect(arrive(page.subject, groups=["labelers"]).get_by_text("deactivated")).to_be_visible()


def test_someone_signed_in_connects_the_account_that_they_have(server, arrive):
    person = server.person("admin")
    page = arrive(person=person, **STAFF)
    expect(page.get_by_text("You sign in with Acme.")).to_be_visible()
    user = user_of(server, arrive(page.subject, **STAFF))
    assert (user["id"], user["role"]) == (person.user_id, "admin")

    expect(arrive(page.subject, person=server.person(), **STAFF).get_by_text("already has an account")).to_be_visible()


@pytest.mark.parametrize(
    ("how", "message"),
    [("refuse", "did not let you in"), ("fail", "failed"), ("forge", "could not be verified"), ("hang", "in time")],
)
def test_a_provider_that_goes_wrong_signs_nobody_in_and_another_try_works(server, provider, arrive, how, message):
    provider.go_wrong(how)
    page = arrive(button="Deny" if how == "refuse" else "Authorize", **STAFF)
    expect(page.locator("main p")).to_contain_text(message)
    if how == "refuse":
        assert_accessible(page)
    assert page.request.get("/api/v1/tokens").status == 401

    provider.go_wrong(None)
    page.get_by_role("link", name="Try again").click()
    page.get_by_role("button", name="Continue with Acme").click()
    page.get_by_label("Subject").fill(page.subject)
    page.get_by_role("button", name="Authorize").click()
    expect(page).to_have_url(f"{server.url}/account")


@pytest.mark.parametrize("wrong", [{"aud": "another"}, {"iss": "another"}, {"nonce": "another"}, {"exp": 1}], ids=str)
def test_an_id_token_that_was_not_made_for_this_sign_in_is_refused(server, provider, wrong):
    provider.describe("grace", **STAFF)
    provider.go_wrong(wrong)
    browser = server.client()
    authorize = browser.post("/sign-in/provider").headers["location"]
    reply = browser.get(provider.client.post(authorize, data={"sub": "grace"}).headers["location"])
    provider.go_wrong(None)
    assert (reply.status_code, browser.get("/api/v1/tokens").status_code) == (502, 401)


def test_a_reply_counts_only_once_and_in_the_browser_that_asked(server, provider):
    provider.describe("grace", **STAFF)
    asker, other = server.client(), server.client()
    other.post("/sign-in/provider")
    authorize = asker.post("/sign-in/provider").headers["location"]
    assert "code_challenge_method=S256" in authorize
    callback = provider.client.post(authorize, data={"sub": "grace"}).headers["location"]

    assert [client.get(callback).status_code for client in (other, asker, asker)] == [422, 303, 422]


def test_with_passwords_off_and_the_provider_down_the_command_lets_an_admin_in(install, backend, provider, visit):
    server = company(install, backend, provider, password_sign_in="false")
    try:
        provider.go_wrong("fail", "/.well-known/openid-configuration")
        page = visit(server, None)
        page.expected_errors.append("502")
        expect(page.get_by_label("Password")).to_have_count(0)
        assert server.client().post("/sign-in", data={"name": "a", "password": "b"}).status_code == 403
        page.get_by_role("button", name="Continue with Acme").click()
        expect(page.get_by_role("alert")).to_contain_text("provider failed")

        link = server.run("user", "link", server.admin.name).stdout
        page.goto(f"/join#{link.strip().partition('#')[2]}")
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("link", name="People")).to_be_visible()
    finally:
        provider.go_wrong(None)
        server.kill()
