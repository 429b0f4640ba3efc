"""A session in one week, and the next week's file checked by what it learned."""

from playwright.sync_api import expect

from tests.support import weeks
from tests.support.browser import assert_accessible
from tests.support.people import People
from tests.support.weeks import FIRST, FOREIGN, SECOND, as_csv, week


def upload(page, name, content):
    page.get_by_label("File", exact=True).set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Upload").click()


def test_two_weeks_in_a_row(server, visit):
    first = weeks.start(server, week(1, FIRST), name="Week 1", meaning="The same sort of product", votes=1)
    first.play()
    weeks.name_kinds(first, tyre="Tyres", novel="Novels")
    page = visit(server, server.admin, first.path)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    assert download.value.suggested_filename == "Week 1.outsift"

    rows = week(2, SECOND)
    page.get_by_role("link", name="Check a new file").click()
    upload(page, "no prices.csv", as_csv(rows, ("sku", "title")))
    expect(page.get_by_text("The file lacks the column “price”")).to_be_visible()
    page.get_by_role("link", name="Choose another file").click()
    expect(page.get_by_role("link", name="no prices.csv")).to_be_visible()
    assert_accessible(page)
    upload(page, "week 2.csv", as_csv(rows, ("price", "title", "sku")))
    page.get_by_label("Session name").fill("Week 2")
    expect(page.get_by_label(first.annotators[0].name)).to_be_checked()
    assert_accessible(page)
    page.get_by_role("button", name="Start the session").click()

    expect(page.get_by_text("This session builds on earlier batches")).to_be_visible()
    second = People(
        server.admin, first.annotators, int(page.url.rpartition("/")[2]), [r["kind"] for r in rows], FOREIGN
    )
    assert second.session()["outliers"] >= SECOND["tyre"]
    annotator = visit(server, first.annotators[0], f"{second.path}/work")
    expect(annotator.get_by_text("The same sort of product").first).to_be_visible()
    annotator.close()
    second.play()
    assert second.outliers() == second.true_outliers

    page.goto(second.path)
    page.get_by_role("link", name="See the series").click()
    batches, kinds = (
        page.get_by_role("group", name=name, exact=True).get_by_role("row") for name in ("Batches", "Kinds")
    )
    expect(batches.filter(has_text="Week 1")).to_contain_text("9.1%")
    expect(batches.filter(has_text="Week 2")).to_contain_text("17.6%")
    expect(kinds.filter(has_text="Tyres")).to_contain_text("Growing")
    expect(kinds.filter(has_text="Novels")).to_contain_text("Gone")
    expect(kinds.filter(has=page.get_by_text("New", exact=True))).to_contain_text("Outliers")
    assert_accessible(page)

    page.goto(f"{first.path}/settings")
    page.get_by_role("button", name="Delete the session").click()
    expect(page.get_by_role("dialog")).to_contain_text("stay in the later session “Week 2”")
