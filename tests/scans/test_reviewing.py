import pytest

from tests.scans.collection import CHOIR_ROW, DOCUMENTS, HOSTILE_ROW, UNFILED_ROW

SAID = ("outsift_decision", "outsift_final_type", "outsift_final_folder", "outsift_decided_by")


@pytest.mark.parametrize(
    ("row", "decision", "details", "type", "folder"),
    [
        (HOSTILE_ROW, "accepted", {}, "M", "Billing"),
        (HOSTILE_ROW, "accepted", {"type": "O"}, "O", None),
        (HOSTILE_ROW, "rejected", {}, "inlier", "Repairs"),
        (HOSTILE_ROW, "redirected", {"folder": " signing IN "}, "M", "Signing in"),
        (CHOIR_ROW, "accepted", {}, "O", None),
        (CHOIR_ROW, "redirected", {"folder": "Music\0"}, "O", "Music\0"),
        (UNFILED_ROW, "accepted", {"type": "M"}, "M", "Delivery"),
    ],
)
def test_a_decision_shows_in_the_view_and_the_export_until_it_is_undone(scanned, row, decision, details, type, folder):
    before = scanned.export()
    scanned.decide(row, "rejected")
    assert scanned.decide(row, decision, **details).status_code == 204
    document, line = scanned.get(f"/documents/{row}"), scanned.export()[row]
    outliers = scanned.export("outliers")
    scanned.undo(row)
    assert document["decision"] == {"decision": decision, "type": type, "folder": folder}
    assert [line[name] for name in SAID] == [decision, type, folder or "", "admin"]
    assert line["outsift_type"] == before[row]["outsift_type"] and line in outliers
    assert scanned.export() == before


@pytest.mark.parametrize(
    ("row", "decision", "details", "words"),
    [
        (HOSTILE_ROW, "redirected", {}, "Name the folder"),
        (HOSTILE_ROW, "redirected", {"folder": "repairs"}, "already"),
        (UNFILED_ROW, "accepted", {}, "which type"),
        (len(DOCUMENTS), "rejected", {}, "no document"),
    ],
)
def test_a_decision_that_means_nothing_is_refused(scanned, row, decision, details, words):
    assert words in scanned.decide(row, decision, **details).json()["detail"]


def test_the_page_counts_decisions_and_offers_a_new_folder_again(own_scan):
    first, second, *_ = rows = own_scan.rows()
    fields = {"decision": "redirected", "folder": "<Legal>"}
    reply = own_scan.admin.post(f"{own_scan.path}/documents/{first}/decide?list=misfiled", data=fields).text
    assert f"decided 1 of {len(rows)}" in reply and f"#row-{second}" in reply and "<Legal>" not in reply
    assert '<option value="&lt;Legal&gt;">' in own_scan.admin.get(own_scan.path).text
    own_scan.decide(second, "redirected", folder="<legal>")
    assert own_scan.listed()[1]["decision"]["folder"] == "<Legal>"
    reply = own_scan.admin.post(f"{own_scan.path}/documents/{first}/undo?list=misfiled").text
    assert f"#row-{first}" in reply and ">Accept<" in reply
