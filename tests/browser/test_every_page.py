"""Follows every link, and checks one page of each sort with axe-core in both themes and at 390 px."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from outsift.samples.service import Sample, as_csv
from tests.support.browser import assert_accessible
from tests.support.people import People


def sort_of(path):
    return re.sub(r"\d+", "N", urlsplit(path).path)


def crawl(page, paths):
    """Returns the sorts of page seen. Those in `paths` are taken first."""
    waiting, seen = list(paths), set()
    while waiting:
        if (sort := sort_of(path := waiting.pop(0))) in seen or sort.startswith("/api/"):
            continue
        seen.add(sort)
        assert page.goto(path).ok, path
        # A page that is being computed, as the map is at first, reloads itself when it is ready.
        page.locator("main:not(:has(.empty.busy))").wait_for()
        page.wait_for_load_state()
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert_accessible(page)
        waiting += page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.getAttribute('href'))")
    return seen


def test_the_pages_of_a_finished_session_and_scan(server, visit):
    people = People.start(server)
    people.play()
    columns = {"text_column": "text", "folder_column": "folder"}
    collection = server.admin.upload(as_csv(Sample.COLLECTION))["id"]
    scan = f"/scans/{server.admin.api('POST', '/scans', {'dataset_id': collection, **columns})['id']}"
    server.admin.wait(scan, "done")

    seen = crawl(visit(server, server.admin), [people.path, scan, f"/datasets/{collection}", "/"])

    assert seen >= {"/people", "/account", "/sessions/new", "/sessions/N/map", "/sessions/N/rows/N", "/scans/new"}


def test_the_pages_of_a_session_that_waits_for_its_admin(server, visit):
    people = People.start(server, method="hod")
    people.until_asking()
    people.annotators[0].api("POST", f"/questions/{people.next(people.annotators[0])['id']}/skip")
    page = visit(server, server.admin, f"{people.path}/unsettled")
    expect(page.get_by_role("button", name="Settle")).to_be_visible()
    assert_accessible(page)
    page.goto(people.path)
    assert_accessible(page)

    people = People.start(server)
    people.play(until=lambda session: session["pending_kinds"])
    page.goto(f"{people.path}/kinds")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible()
    assert_accessible(page)


def test_the_pages_for_someone_who_is_lost(server, visit):
    page = visit(server, None)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert_accessible(page)

    page = visit(server, server.person())
    expect(page.get_by_role("heading", name="Nothing for you yet")).to_be_visible()
    assert_accessible(page)
    page.expected_errors.append("403")
    page.goto("/people")
    expect(page.get_by_text("Only an admin can do this.")).to_be_visible()
    assert_accessible(page)


def test_a_refused_form_says_why_and_keeps_what_was_typed(server, visit):
    page = visit(server, server.admin, "/people")
    page.expected_errors.append("409")
    page.get_by_label("Name").fill(server.admin.name)
    page.keyboard.press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("already called")
    expect(page.get_by_label("Name")).to_have_value(server.admin.name)
    assert_accessible(page)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_be_empty()


def test_deleting_asks_first(server, visit):
    people = People.start(server)
    page = visit(server, server.admin, f"{people.path}/settings")
    dialog, delete = page.get_by_role("dialog"), page.get_by_role("main").get_by_role("button", name="Delete")

    delete.click()
    assert_accessible(page)
    dialog.get_by_role("button", name="Cancel").click()
    assert server.admin.get(people.path).status_code == 200

    delete.click()
    with page.expect_navigation():
        dialog.get_by_role("button", name="Delete").click()
    assert server.admin.get(people.path).status_code == 404
