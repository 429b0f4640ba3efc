"""From the first start to the exported outliers, with one admin and three annotators."""

import csv
import re

from playwright.sync_api import expect

from outsift.samples import table
from outsift.samples.service import Sample, as_csv
from tests.support import annotating
from tests.support.browser import assert_accessible
from tests.support.waiting import wait_for

NAMES = ["Ana", "Bo", "Chidi"]


def test_an_admin_and_three_annotators_find_the_outliers(launch, install, visit):
    server = launch(install("sqlite"))
    first_link = wait_for(lambda: re.search(r"one-time link: (\S+)", server.log))[1]
    admin = visit(server, None, first_link)
    admin.get_by_label("Name").fill("Mira")
    admin.get_by_label("Password").fill("a long enough password")
    assert_accessible(admin)
    admin.get_by_role("button", name="Create the account").click()
    expect(admin.get_by_role("button", name="Try the sample table")).to_be_visible()
    assert_accessible(admin)

    admin.get_by_role("link", name="Upload a file").click()
    file = {"name": "shop.csv", "mimeType": "text/csv", "buffer": as_csv(Sample.TABLE)}
    admin.locator("[name=file]").set_input_files(file)
    admin.get_by_role("button", name="Upload").click()
    expect(admin.get_by_text(table.rows()[1][1]).last).to_be_visible()
    admin.get_by_role("combobox", name="price").select_option("ignored")
    expect(admin.get_by_text("Saved")).to_be_visible()

    admin.get_by_role("link", name="Start a session").click()
    admin.get_by_label("What “the same kind” means").fill(table.MEANING)
    admin.get_by_label("Mira (you)").uncheck()
    admin.get_by_label("New annotators").fill("\n".join(NAMES))
    admin.get_by_text("Advanced").click()
    admin.get_by_label("Method").select_option("hod")
    admin.get_by_role("button", name="Start the session").click()
    links = [admin.get_by_label(f"Link for {name}").input_value() for name in NAMES]
    assert_accessible(admin)
    admin.get_by_role("link", name="Continue to the session").click()
    expect(admin.get_by_role("heading", name="Waiting for Ana, Bo, Chidi")).to_be_visible()
    path = admin.url.removeprefix(server.url)

    annotators = [visit(server, None, link) for link in links]
    for page in annotators:
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("link", name="Answer").click()
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#question .target .name")).to_have_text(["name", "description"])
    decisions, answers = annotating.finish(server, path, admin, annotators)
    assert decisions > 0
    assert answers == 3 * server.admin.api("GET", path)["questions"]
    expect(annotators[-1].get_by_role("heading", name="All done")).to_be_visible()

    admin.goto(path)
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download the outliers").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as exported:
        assert {line["id"] for line in csv.DictReader(exported)} == annotating.TRUE_OUTLIERS
