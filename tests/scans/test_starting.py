import re

import pytest

from outsift.core.table import Column, ColumnType
from outsift.scans.columns import guess
from tests.scans.collection import DOCUMENTS, MISFILED, STRAYS, Scanned, as_csv, as_zip

TEXTS = [f"A sentence about the number {number} and little else." for number in range(6)]


def test_a_scan_finds_misfiled_and_out_of_place_documents(scanned):
    scan = scanned.get()
    misfiled, out_of_place = scanned.listed(), scanned.rows(list="out-of-place")
    assert (scan["status"], scan["error"], scan["progress"], scan["embedding"]) == ("done", None, 1, "static")
    assert (scan["documents"], scan["type_m"], scan["type_o"]) == (len(DOCUMENTS), len(misfiled), len(out_of_place))
    right = {entry["row"] for entry in misfiled if entry["suggested_folder"] == DOCUMENTS[entry["row"]].topic}
    assert len(right & MISFILED) >= 0.7 * max(len(MISFILED), len(misfiled))
    assert len(STRAYS.intersection(out_of_place)) >= 3
    assert scan in scanned.admin.api("GET", "/scans")["scans"]


def test_the_published_method_takes_its_settings(scanned):
    scan = Scanned.start(scanned.admin, scanned.dataset_id, method="kjnn", k=10, j=5, p_star=0.8).done().get()
    assert (scan["method"], scan["k"], scan["j"]) == ("kjnn", 10, 5)
    assert scan["type_o"] / scan["documents"] == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"text_column": "body"}, 422, "no column “body”"),
        ({"folder_column": "a\0b"}, 422, "no column"),
        ({"folder_column": "message"}, 422, "different columns"),
        ({"method": "best"}, 422, "“method”"),
        ({"k": 0}, 422, "at least 1"),
        ({"p_star": 1.5}, 422, "at most 1"),
        ({"dataset_id": 2**30}, 404, "no dataset"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(scanned, change, status, words):
    request = {"dataset_id": scanned.dataset_id, "text_column": "message", "folder_column": "queue"}
    response = scanned.admin.post("/api/v1/scans", json=request | change)
    assert (response.status_code, words in response.json()["detail"]) == (status, True), response.text


def test_the_form_guesses_the_columns_and_starts_the_scan(scanned):
    form = scanned.admin.get(f"/scans/new?dataset={scanned.dataset_id}").text
    assert re.findall(r'<option value="(\w+)" selected', form) == ["message", "queue"]
    fields = {"dataset_id": scanned.dataset_id, "name": "", "text_column": "message", "folder_column": "queue"}
    path = scanned.admin.post("/scans", data=fields).headers["Location"]
    assert scanned.admin.wait(path, "done")["type_m"] == scanned.get()["type_m"]
    assert scanned.admin.get(f"{path}/progress", headers={"HX-Request": "true"}).headers["HX-Redirect"] == path


@pytest.mark.parametrize(
    ("others", "folder"),
    [
        ({"split": "aaabbb", "true_label": "xyzxyz"}, "true_label"),
        ({"language": "aaaaaa", "shelf": "xyzxyz", "serial": "123456"}, "shelf"),
        ({"type": "aaaaaa", "desk": "xyxyxy"}, "desk"),
        ({"folder": "aaaaaa", "desk": "xyxyxy"}, "folder"),
    ],
)
def test_the_folder_column_is_guessed_by_its_name_and_its_cells(others, folder):
    sample = [Column(name, ColumnType.CATEGORY, list(cells)) for name, cells in others.items()]
    sample += [Column("title", ColumnType.TEXT, [text[-22:] for text in TEXTS]), Column("body", ColumnType.TEXT, TEXTS)]
    assert guess(sample) == ("body", folder)


def test_a_table_of_one_column_is_refused(admin):
    dataset = admin.upload("\n".join(["text", *TEXTS]).encode())
    assert "only one column" in admin.get(f"/scans/new?dataset={dataset['id']}").text


def test_a_zip_is_scanned_by_its_folders_and_lists_what_was_left_out(admin):
    dataset = admin.upload(as_zip(), "desk.zip")
    scan = Scanned.start(admin, dataset["id"], text_column="text", folder_column="folder").done()
    assert all(entry["path"].startswith(entry["folder"] + "/") for entry in scan.listed()) and scan.listed()
    assert [entry["path"] for entry in scan.listed(list="empty")] == ["Billing/blank.txt"]
    page = admin.get(f"{scan.path}/unreadable").text
    assert "Repairs/broken.pdf" in page and "could not be read as .pdf" in page


def test_a_single_folder_gives_type_o_only_and_says_why(admin):
    documents = [type(one)("Billing", one.text, one.topic) for one in DOCUMENTS if one.topic in ("Billing", None)]
    scan = Scanned.start(admin, admin.upload(as_csv(documents))["id"]).done()
    assert scan.listed(more=True) == []
    [note] = scan.get("/overview")["notes"]
    assert "Type O" in note and note in admin.get(scan.path).text
    assert "no leak to draw" in admin.get(f"{scan.path}/folders").text
    assert "suggests no other folder" in scan.decide(0, "accepted", type="M").text


def test_a_scan_can_be_renamed_and_deleted_and_holds_its_dataset_until_then(admin):
    scan = Scanned.start(admin).done()
    assert admin.api("PATCH", scan.path, {"name": "Spring"})["name"] == "Spring"
    admin.post(f"{scan.path}/rename", data={"name": "Summer"})
    assert scan.get()["name"] == "Summer"
    assert admin.delete(f"/api/v1/datasets/{scan.dataset_id}").status_code == 409
    scan.decide(0, "rejected")
    admin.api("DELETE", scan.path)
    assert admin.get(scan.path).status_code == 404
    admin.api("DELETE", f"/datasets/{scan.dataset_id}")


def test_annotators_cannot_see_a_scan(server, scanned):
    annotator = server.person()
    for path in (scanned.path, f"{scanned.path}/documents/0", f"/api/v1{scanned.path}/export.csv", "/api/v1/scans"):
        assert annotator.get(path).status_code == 403
