"""The first five minutes."""

import re

from playwright.sync_api import expect

from tests.support import annotating
from tests.support.people import table as download


def open_sample(server, visit, name, address):
    page = visit(server, server.person("admin"))
    if (folded := page.get_by_text("Made-up samples")).count():
        folded.click()
    page.get_by_role("button", name=name).click()
    page.wait_for_url(re.compile(address))
    expect(page.locator(".page-header")).to_contain_text("made-up sample")
    return page, page.url.removeprefix(server.url)


def test_a_newcomer_finishes_the_sample_session_alone(server, visit):
    page, path = open_sample(server, visit, "Try the sample table", r"/sessions/\d+$")

    decisions, answers = annotating.finish(server, path, page, [page])

    # Five minutes, at a minute for reading, 4 s for a kind and 8 s for a question.
    assert 60 + 4 * decisions + 8 * answers < 300
    assert {
        line["id"] for line in download(server.admin, f"{path}/export.csv?rows=outliers")
    } == annotating.TRUE_OUTLIERS
    page.goto(f"{path}/work")
    page.get_by_role("link", name="See the results").click()
    expect(page.get_by_text("garden hose").filter(visible=True).first).to_be_visible()
    page.get_by_role("link", name="Annotators").click()
    expect(page.get_by_role("row").filter(has_text="simulated")).to_have_count(2)


def test_the_sample_collection_is_scanned_with_one_click(server, visit):
    page, _ = open_sample(server, visit, "Try the sample collection", r"/scans/\d+$")
    expect(page.get_by_role("button", name="Accept").first).to_be_visible()
