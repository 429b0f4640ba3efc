import pytest

from tests.datasets.files import as_csv, as_workbook, as_zip

HEADER = ["sku", "<b>label</b>", "price"]
ROWS = [["00123", "<script>alert(1)</script>\0", "1,5"], ["9007199254740993123", "two\nlines", "NA"]]
ROWS += [[f"A{i}", f"steel kettle {i}", f"{i},25"] for i in range(20)]
CONTENT = as_csv([HEADER, *ROWS]).encode()


@pytest.fixture
def path(admin):
    return f"/datasets/{admin.upload(CONTENT, '<i>stock.csv')['id']}"


def cells(admin, path, query=""):
    return [row["values"] for row in admin.api("GET", f"{path}/rows{query}")["rows"]]


def test_cells_are_kept_as_typed(admin, path):
    dataset = admin.api("GET", path)
    assert [(column["name"], column["type"]) for column in dataset["columns"]] == [
        *zip(HEADER, ["id", "text", "number"], strict=True)
    ]
    assert cells(admin, path) == ROWS
    assert admin.api("GET", f"{path}/rows?offset=21&limit=5") == {"rows": [{"row": 21, "values": ROWS[21]}]}


def test_markup_stays_text_on_the_pages(admin, path):
    page = admin.get(path).text
    assert "&lt;script&gt;alert(1)" in page
    assert not any(markup in page + admin.get("/datasets").text for markup in ("<script>alert", "<b>label", "<i>stock"))


def test_name_and_types_can_be_corrected(admin, path):
    changed = admin.api("PATCH", path, {"name": "Stock", "types": {"sku": "number"}})
    assert (changed["name"], changed["columns"][0]["type"]) == ("Stock", "number")
    assert changed["columns"][0]["profile"]["misfit"] == "A0"
    assert admin.post(f"{path}/columns/2", data={"type": "category"}).is_success
    assert admin.api("GET", path)["columns"][2]["type"] == "category"
    assert admin.patch(f"/api/v1{path}", json={"types": {"absent": "text"}}).status_code == 422


def test_a_failed_file_can_be_read_another_way(admin):
    created = admin.api("POST", "/datasets", files={"file": b"a,b\n1,2\n3,4,5\n6,7\n"})
    path = f"/datasets/{created['id']}"
    assert admin.wait(path, "failed")["error"].startswith("Line 3 has 3 cells")
    assert "Line 3 has 3 cells" in admin.get(path).text
    assert admin.get(f"/api/v1{path}/rows").status_code == 409
    admin.post(f"{path}/layout", data={"separator": "\t", "encoding": "", "header_row": ""})
    assert admin.wait(path, "ready")["layout"]["separator"] == "\t"
    assert cells(admin, path) == [["1,2"], ["3,4,5"], ["6,7"]]


def test_another_sheet_can_be_chosen(admin):
    dataset = admin.upload(as_workbook(New=[HEADER, *ROWS[1:]], Old=[["a", "b"], [1, 2]]), "stock.xlsx")
    path = f"/datasets/{dataset['id']}"
    assert (dataset["sheets"], cells(admin, path)) == (["New", "Old"], ROWS[1:])
    admin.api("PUT", f"{path}/layout", {"sheet": "Old"})
    admin.wait(path, "ready")
    assert cells(admin, path) == [["1", "2"]]


def test_an_archive_lists_what_it_left_out(admin):
    path = f"/datasets/{admin.upload(as_zip({'a/1.txt': 'One', 'b/2.txt': 'Two', 'b/3.jpg': 'x'}), 'all.zip')['id']}"
    assert cells(admin, path) == [["a/1.txt", "a", "One"], ["b/2.txt", "b", "Two"]]
    assert "b/3.jpg" in admin.get(path).text
    assert "b/3.jpg,Files of this type" in admin.get(f"/api/v1{path}/unreadable.csv").text


def test_a_deleted_dataset_is_gone(admin, path):
    admin.api("DELETE", path)
    assert admin.get(f"/api/v1{path}").status_code == 404


def test_a_dataset_lists_its_sessions_and_scans_and_keeps_its_rows_until_they_are_gone(server, admin):
    rows = [[f"steel kettle {n} litres", "ab"[n % 2], f"{n + 1},250"] for n in range(22)]
    dataset = admin.upload(as_csv([["text", "folder", "price"], *rows]).encode())
    path, annotators = f"/datasets/{dataset['id']}", [annotator.user_id for annotator in server.annotators(3)]
    session = admin.api("POST", "/sessions", {"dataset_id": dataset["id"], "annotators": annotators})
    scan = admin.api("POST", "/scans", {"dataset_id": dataset["id"], "text_column": "text", "folder_column": "folder"})
    for use in (f"/sessions/{session['id']}", f"/scans/{scan['id']}"):
        assert f'href="{use}"' in admin.get(path).text
        assert "sessions or scans" in admin.delete(f"/api/v1{path}").json()["detail"]
        assert admin.put(f"/api/v1{path}/layout", json={"header_row": 0}).status_code == 409
        assert admin.patch(f"/api/v1{path}", json={"spellings": {"price": "decimal_comma"}}).status_code == 409
        assert cells(admin, path) == rows
        admin.api("DELETE", use)
    assert not admin.api("PUT", f"{path}/layout", {"header_row": 0})["in_use"]
    assert admin.wait(path, "ready")["rows"] == 23


def test_an_assumed_spelling_can_be_changed(admin):
    dataset = admin.upload(b"day;price\n01/02/2024;1,250\n03/04/2024;2,500\n")
    path = f"/datasets/{dataset['id']}"
    changed = admin.api("PATCH", path, {"spellings": {"day": "month_first", "price": "decimal_comma"}})
    day, price = (column["profile"] for column in changed["columns"])
    assert (day["day_first"], day["doubt"], price["quantiles"][0], price["doubt"]) == (False, None, 1.25, None)
    assert admin.patch(f"/api/v1{path}", json={"spellings": {"price": "day_first"}}).status_code == 422


def test_a_total_can_be_put_back(admin):
    dataset = admin.upload(CONTENT + b"Total,,99\n")
    path = f"/datasets/{dataset['id']}"
    assert (dataset["rows"], dataset["notes"]) == (22, ["Totals were left out: line 25."])
    admin.post(f"{path}/layout", data={"keep_summaries": "true", "header_lines": ""})
    assert admin.wait(path, "ready")["rows"] == 23
