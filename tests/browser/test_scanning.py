"""An admin's way from a ZIP of documents to reviewed, verified and exported findings."""

import csv

import pytest
from playwright.sync_api import expect

from outsift.datasets import importing
from outsift.scans import running
from tests.scans.collection import EMPTY_ROW, Scanned, as_csv, as_zip
from tests.support.browser import PHONE, assert_accessible


@pytest.fixture
def scan(server):
    return Scanned.start(server.admin).done()


def tab(page, name):
    page.get_by_role("navigation", name="Parts of the scan").get_by_role("link", name=name).click()
    expect(page.locator(".tabs [aria-current]")).to_contain_text(name)


def test_a_zip_is_uploaded_and_scanned_and_its_findings_are_explained(server, visit):
    page = visit(server, server.admin, "/datasets")
    page.get_by_label("File").set_input_files({"name": "desk.zip", "mimeType": "application/zip", "buffer": as_zip()})
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name="Start a scan").click()
    expect(page.get_by_label("Folder column")).to_have_value("folder")
    page.get_by_text("Advanced").click()
    assert_accessible(page)
    page.get_by_role("button", name="Start the scan").click()

    entries = page.locator(".entry")
    expect(entries.first).to_contain_text("Type M")
    assert_accessible(page)
    flagged = entries.count()
    page.get_by_role("link", name="Show more").click()
    expect(page.locator("#below + .entry")).to_contain_text("Not flagged")
    page.get_by_role("link", name="Clear").click()
    expect(entries).to_have_count(flagged)
    page.get_by_label("Folder", exact=True).select_option("Repairs")
    page.get_by_role("button", name="Filter").click()
    expect(entries).not_to_have_count(flagged)

    entries.first.get_by_role("link", name="Repairs/").click()
    expect(page.locator("article mark").first).to_be_visible()
    expect(page.get_by_role("region", name="Scores by folder")).to_contain_text("Repairs (filed here)")
    expect(page.get_by_role("region", name="Nearest documents").get_by_role("link")).not_to_have_count(0)
    assert_accessible(page)

    tab(page, "Folders")
    assert_accessible(page)
    page.locator(".leaks svg a").first.press("Enter")
    expect(page.get_by_role("search")).to_contain_text("Suggested:")
    tab(page, "Unreadable")
    expect(page.get_by_role("table")).to_contain_text("Repairs/broken.pdf")
    assert_accessible(page)


def test_findings_are_reviewed_by_keyboard_alone_and_exported(server, visit, scan):
    page = visit(server, server.admin, scan.path)
    entries, rows = page.locator(".entry"), scan.rows()
    page.keyboard.type("jarfMusic\n")
    expect(entries.nth(2)).to_contain_text("belongs in the new folder Music")
    expect(page.locator("#folder-names option[value=Music]")).to_have_count(1)
    expect(entries.nth(3)).to_be_focused()
    page.keyboard.type("au")
    expect(entries.nth(3)).to_be_focused()
    expect(entries.nth(3).get_by_role("button", name="Accept")).to_be_visible()
    expect(page.locator("#reviewed")).to_contain_text(f"decided 3 of {len(rows)}")
    expect(page.locator("#count-misfiled")).to_have_text(str(len(rows) - 2))
    assert scan.rows() == rows
    page.expected_errors.append("422")
    page.keyboard.type(f"f{scan.listed()[3]['folder']}\n")
    expect(page.get_by_role("alert")).to_contain_text("already")
    expect(entries.nth(3)).to_be_focused()
    page.keyboard.type("f")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.type("o")
    page.wait_for_url(f"**/documents/{rows[3]}?*")
    page.keyboard.type("r")
    expect(page.locator("article")).to_contain_text("Rejected")

    page.get_by_role("button", name="Export").press("Enter")
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="All documents as CSV").press("Enter")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    decisions = [lines[row]["outsift_decision"] for row in rows[:5]]
    assert decisions == ["accepted", "rejected", "redirected", "rejected", ""]


def test_findings_are_verified_by_annotators(server, visit, scan):
    annotators = server.annotators()
    page = visit(server, server.admin, scan.path)
    page.get_by_role("link", name="Verify with annotators").click()
    for annotator in annotators:
        page.get_by_label(annotator.name).check()
    assert_accessible(page)
    page.get_by_role("button", name="Start verifying").click()
    page.wait_for_url("**/sessions/*")
    scan.people(annotators).play()

    page.goto(scan.path)
    first = scan.listed()[0]
    expect(page.locator(".entry").first).to_contain_text(
        f"Annotators found that it belongs in {first['suggested_folder']}"
    )
    tab(page, "Verification")
    expect(page.get_by_role("region", name="What annotators have verified")).to_contain_text("Done")
    assert_accessible(page)


def test_on_a_phone_a_topic_is_reviewed_and_the_scan_renamed_and_deleted(server, visit, scan):
    page = visit(server, server.admin, scan.path, PHONE)
    tab(page, "Empty")
    expect(page.locator(f"#row-{EMPTY_ROW}")).to_be_visible()
    tab(page, "Topics")
    assert_accessible(page)
    page.get_by_label("Folder for this topic").first.fill("Music")
    page.get_by_role("button", name="Move").first.click()
    expect(page.get_by_text("to Music")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("to Music")).to_have_count(0)
    page.get_by_role("link", name="Review").first.click()
    page.get_by_role("button", name="Accept").first.click()
    expect(page.locator(".entry").first).to_contain_text("It fits no folder")

    page.get_by_role("button", name="Settings").click()
    assert_accessible(page)
    page.get_by_label("Name").fill("Spring clean")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Spring clean")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Delete this scan").click()
    page.locator("#confirm").get_by_role("button", name="Delete this scan").click()
    page.wait_for_url(f"{server.url}/")
    assert server.admin.get(scan.path).status_code == 404


def test_a_running_scan_shows_its_progress_and_a_failed_one_can_be_retried(launch, install, visit):
    server = launch(install("sqlite"), "serve", "--no-worker")
    dataset_id = server.admin.api("POST", "/datasets", files={"file": ("desk.csv", as_csv())})["id"]
    with server.in_process():
        importing.run(dataset_id)
    scan = Scanned.start(server.admin, dataset_id)
    page = visit(server, server.admin, scan.path)
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert_accessible(page)
    with server.in_process():
        running.fail(scan.id, "The worker ran out of memory.")
    expect(page.get_by_text("The worker ran out of memory.")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    with server.in_process():
        running.run(scan.id)
    expect(page.locator(".entry").first).to_contain_text("Type M")
