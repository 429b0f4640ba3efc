import io

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import assert_accessible

STOCK = "Stock list\nsku;label;price\n" + "".join(f"{n:03};Kessel Größe {n};{n},50\n" for n in range(40))


def test_an_admin_uploads_corrects_renames_and_deletes(server, visit):
    page = visit(server, server.admin, "/datasets")
    file = {"name": "stock.csv", "mimeType": "text/csv", "buffer": STOCK.encode("cp1252")}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("40 rows, 3 columns")).to_be_visible()
    expect(page.get_by_text("decimal commas")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("price").select_option("Category")
    expect(page.get_by_text("Saved")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("cell", name="Kessel Größe 15")).to_be_visible()
    page.reload()
    expect(page.get_by_label("price")).to_have_value("category")

    page.get_by_label("Header row").fill("1")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("Line 2 has 3 cells, but the table has 1 column")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Header row").fill("")
    page.get_by_label("Separator").select_option("Tab")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("41 rows, 1 column")).to_be_visible()

    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("Kettles in stock")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Kettles in stock")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Datasets")).to_be_visible()
    expect(page.get_by_text("Kettles in stock")).to_have_count(0)


def test_the_preview_says_what_is_not_compared_and_shows_only_choices_that_were_saved(server, visit):
    rows = "".join(f"{n + 1},0{n % 9 + 1}/0{n % 4 + 2}/2024,{n * n}g\n" for n in range(20))
    dataset = server.admin.upload(f"n,day,weight\n{rows}".encode())
    page = visit(server, server.admin, f"/datasets/{dataset['id']}")
    expect(page.get_by_text("Not compared: n.")).to_be_visible()
    page.get_by_label("Spelling of day").select_option("month_first")
    expect(page.get_by_text("month before day")).to_be_visible()
    expect(page.get_by_text("Assumed")).to_have_count(0)
    weight = page.get_by_label("weight")
    weight.select_option("Ignored")
    expect(page.get_by_text("Not compared: n, weight.")).to_be_visible()
    assert_accessible(page)

    page.expected_errors.append("404")
    server.admin.api("DELETE", f"/datasets/{dataset['id']}")
    weight.select_option("Text")
    expect(page.get_by_text("It may have been deleted")).to_be_visible()
    expect(weight).to_have_value("ignored")


def test_an_admin_brings_vectors_a_score_and_labels(server, visit):
    page = visit(server, server.admin, "/datasets")
    table = "title,suspicion,y\n" + "".join(
        f"Red kettle no. {n},0.{n:02},{n % 2 if n < 5 else ''}\n" for n in range(40)
    )
    np.save(vectors := io.BytesIO(), np.random.default_rng(0).normal(size=(40, 384)).astype(np.float32))
    page.get_by_label("File").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": table.encode()})
    page.get_by_text("Bring your own embedding").click()
    page.get_by_label("Vectors").set_input_files({"name": "a.npy", "mimeType": "", "buffer": vectors.getvalue()})
    assert_accessible(page)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("384 numbers each")).to_be_visible()

    page.expected_errors.append("422")
    page.get_by_label("title", exact=True).select_option("Known label")
    expect(page.get_by_text("“title” cannot hold labels")).to_be_visible()
    expect(page.get_by_label("title", exact=True)).to_have_value("text")
    page.get_by_label("suspicion", exact=True).select_option("Outlier score")
    expect(page.get_by_text("Joins the detectors")).to_be_visible()
    page.get_by_label("y", exact=True).select_option("Known label")
    expect(page.get_by_text("Nothing shows whether 1")).to_be_visible()
    page.get_by_label("Spelling of y").select_option("1, true or yes: outlier")
    expect(page.get_by_text("starts with 2 outliers and 3 inliers")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Start a session").click()
    page.get_by_text("the columns that annotators see").click()
    expect(page.locator("[name=shown_columns]")).to_have_count(3)
    expect(page.locator("[name=shown_columns]:checked")).to_have_value("title")
