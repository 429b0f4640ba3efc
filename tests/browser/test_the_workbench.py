"""An admin's own work on the rows: browsing, marking, naming kinds, and working alone."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.people import STRAYS, People, catalogue


@pytest.fixture
def people(server):
    finished = People.start(server, team=1, votes=1)
    finished.play()
    return finished


def marked(people):
    rows = people.admin.api("GET", f"{people.path}/rows?view=marked&limit=100")["rows"]
    return {row["row"]: row["verdict"] for row in rows}


def rows_of(people, kind):
    return [row for row, own in enumerate(people.kinds) if own == kind]


def press(page, key):
    with page.expect_event("load"):
        page.keyboard.press(key)


def is_stray(element):
    return any(stray in element.text_content() for stray in STRAYS)


def test_an_admin_works_alone_from_upload_to_export(server, visit):
    content, kinds = catalogue()
    page = visit(server, server.admin, "/datasets")
    page.get_by_label("File").first.set_input_files({"name": "shop.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Start a session").click()
    page.get_by_label("I work alone").check()
    expect(page.get_by_label("New annotators")).to_be_hidden()
    page.get_by_role("button", name="Start the session").click()
    page.get_by_role("link", name="Review the kinds").click()
    page.get_by_role("button", name="Confirm").wait_for()
    for card in page.locator(".kind").all():
        card.get_by_role("checkbox").first.set_checked(not is_stray(card.locator("tbody tr").first))
    page.get_by_role("button", name="Confirm").click()

    page.get_by_role("link", name="Mark the rows").click()
    save, results = page.get_by_role("button", name="Save"), page.get_by_role("link", name="See the results")
    save.wait_for()
    assert_accessible(page)
    audited = False
    while save.count():
        audited |= page.get_by_text("The audit is under way").is_visible()
        for row in page.locator(".judged").all():
            page.keyboard.press("j")
            if is_stray(row):
                page.keyboard.press("x")
        press(page, "Enter")
        save.or_(results).wait_for()
        page.wait_for_load_state()
    results.click()

    expect(page.get_by_text("assumes that you can tell an outlier")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the outliers").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as exported:
        lines = list(csv.DictReader(exported))
    assert audited and [int(line["sku"]) for line in lines] == [row for row, kind in enumerate(kinds) if kind in STRAYS]
    assert all(line["outsift_reason"] for line in lines)


def test_a_whole_search_is_marked_and_undone(people, server, visit):
    page = visit(server, server.admin, f"{people.path}/results")
    expect(page.locator(".judged").first.locator(".odd").first).to_be_visible()
    expect(page.locator(".reason").first).to_contain_text("similar rows have")
    page.get_by_role("searchbox").fill("blender")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="See 40 matches among all rows").click()
    page.get_by_label("All 40 that match").check()
    expect(page.get_by_text("40 rows selected")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Mark as outliers").click()

    expect(page.get_by_text("40 rows marked as outliers")).to_be_in_viewport()
    assert marked(people) == dict.fromkeys(rows_of(people, "blender"), "outlier")
    with page.expect_event("load"):
        page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("The verdicts are being updated")).to_have_count(0)
    assert (marked(people), people.session()["status"], people.outliers()) == ({}, "done", people.true_outliers)


def test_rows_are_selected_marked_and_followed_by_keyboard(people, server, visit):
    page = visit(server, server.admin, f"{people.path}/results?view=all")
    for key in "jxjjJ":
        page.keyboard.press(key)
    press(page, "b")
    assert marked(people) == dict.fromkeys([0, 2, 3], "inlier")
    expect(page.get_by_label("Select row 4", exact=True)).to_be_focused()
    page.keyboard.press("j")
    press(page, "o")
    assert marked(people)[4] == "outlier"
    press(page, "u")
    assert 4 not in marked(people)

    press(page, "m")
    expect(page.get_by_text("Most like row 5")).to_be_visible()
    expect(page.locator(".judged").first).to_contain_text(people.kinds[4])


def test_rows_are_filtered_by_a_column_s_values_and_sorted(people, server, visit):
    page = visit(server, server.admin, f"{people.path}/results?view=all&search=tyre")
    prices = sorted((line["price"] for line in people.export() if "tyre" in line["title"]), key=float)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Column", exact=True).select_option("price")
    expect(page.get_by_text(f"4 values among the rows listed, from {prices[0]} to {prices[-1]}")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Test", exact=True).select_option("is at least")
    page.get_by_label("Value", exact=True).fill(prices[1])
    page.get_by_role("button", name="Apply the filters").click()
    expect(page.locator(".judged")).to_have_count(3)
    page.get_by_role("link", name="price", exact=True).click()
    expect(page.locator(".judged tr:first-child td:last-child")).to_have_text(prices[1:])
    page.get_by_role("link", name="Remove the filter: price is at least").click()
    expect(page.locator(".judged")).to_have_count(4)


def test_a_lasso_on_the_map_marks_the_rows_inside(people, server, visit):
    page = visit(server, server.admin, f"{people.path}/map")
    canvas = page.locator("canvas")
    expect(canvas).to_have_attribute("data-zoomed", "1")
    data = people.admin.get(f"{people.path}/map/points").content
    xs = [int.from_bytes(data[4 * row : 4 * row + 2], "little") for row in range(len(people.kinds))]
    page.get_by_role("button", name="Lasso").click()
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    left, top, middle, bottom = box["x"] + 3, box["y"] + 3, box["x"] + box["width"] / 2, box["y"] + box["height"] - 3
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in [(middle, top), (middle, bottom), (left, bottom)]:
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    inside = [row for row, x in enumerate(xs) if x < 2**15]
    expect(page.get_by_text(f"{len(inside)} rows selected")).to_be_visible()

    page.get_by_role("button", name="Mark as belonging").click()

    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    assert marked(people) == dict.fromkeys(inside, "inlier")


def test_a_kind_under_review_is_looked_into_renamed_and_opened(server, visit):
    people = People.start(server)
    people.session()
    kind = people.admin.api("GET", f"{people.path}/kinds")["kinds"][0]
    page = visit(server, server.admin, f"{people.path}/kinds")
    card = page.locator(".kind").first
    expect(card.get_by_role("list", name="What sets it apart")).to_contain_text(kind["traits"][0]["text"])
    card.get_by_role("checkbox").first.uncheck()
    for button, rows in [("More rows", 5), ("Show more still", min(10, kind["size"] - 3)), ("Random rows", 5)]:
        card.get_by_role("button", name=button).click()
        expect(card.locator("tbody tr")).to_have_count(3 + rows)
    card.get_by_text("Rename").click()
    card.get_by_role("textbox").fill("<b>Small</b> appliances")
    assert_accessible(page)
    page.keyboard.press("Enter")

    expect(card.get_by_role("heading")).to_contain_text("<b>Small</b> appliances")
    expect(card.get_by_role("checkbox").first).not_to_be_checked()
    assert people.session()["pending_kinds"]
    card.get_by_role("link", name="Open its rows").click()
    expect(page.get_by_role("link", name=f"All rows {kind['size']}")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("Remove the filter: Kind: <b>Small"))).to_be_visible()


def test_an_admin_with_nobody_to_answer_goes_on_alone_and_later_hands_over(server, visit):
    people = People.start(server, team=1, votes=1)
    people.until_asking()
    people.admin.api("PATCH", f"{people.path}/annotators/{people.annotators[0].user_id}", {"set_aside": True})
    page = visit(server, server.admin, people.path)
    page.get_by_role("button", name="Work alone").click()
    page.get_by_role("dialog").get_by_role("button", name="Work alone").click()
    expect(page.get_by_role("link", name="Mark the rows")).to_be_visible()

    page.get_by_role("link", name="Annotators").click()
    expect(page.get_by_text("You are working alone")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("New annotators").fill(f"Helper for {people.session_id}")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Continue to the session").click()
    expect(page.get_by_text("You are working alone")).to_have_count(0)
    assert people.session()["status"] == "asking"
