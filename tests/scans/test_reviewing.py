import html
import json
import re

import pytest

from tests.scans.collection import CHOIR_ROW, DOCUMENTS, FOLDERS, HOSTILE_ROW, UNFILED_ROW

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
    assert f"#row-{first}" in reply and "Accept: move to" in reply


def test_counts_folders_and_filters_follow_decisions(own_scan):
    before, (rejected, redirected, *others) = own_scan.get()["type_m"], own_scan.rows()
    to = next(name for name in FOLDERS if name not in (DOCUMENTS[redirected].folder, DOCUMENTS[redirected].topic))
    own_scan.decide(rejected, "rejected")
    own_scan.decide(redirected, "redirected", folder=to)
    overview = own_scan.get("/overview")
    assert own_scan.get()["type_m"] == sum(leak["documents"] for leak in overview["leaks"]) == before - 1
    folder = overview["folders"][FOLDERS.index(to)]
    assert folder["after_moves"] == folder["documents"] + 1
    assert redirected in own_scan.rows(suggested=folder["id"], standing=True)
    assert own_scan.rows(decision="rejected") == [rejected]
    assert own_scan.rows(decision="none") == others
    assert own_scan.rows(after=redirected) == own_scan.rows(decision="none")


def test_a_topic_is_moved_to_a_new_folder_in_one_action(own_scan):
    members, path = own_scan.get("/overview")["topics"][0]["documents"], f"{own_scan.path}/topics/0/decision"
    own_scan.admin.api("PUT", path, json={"folder": "Music"})
    assert [row for row, line in enumerate(own_scan.export()) if line["outsift_final_folder"] == "Music"] == sorted(
        members
    )
    new = own_scan.get("/overview")["folders"][-1]
    assert (new["name"], new["documents"], new["after_moves"]) == ("Music", 0, len(members))
    assert ">Undo<" in own_scan.admin.get(f"{own_scan.path}/topics").text
    own_scan.admin.api("DELETE", path)
    assert own_scan.rows(list="out-of-place", decision="redirected") == []


def test_decisions_teach_the_scan_and_leave_the_admin_s_page_as_it_is(own_scan):
    def page(number):
        text = own_scan.admin.get(f"{own_scan.path}?more=true&page={number}").text
        view = json.loads(html.unescape(re.search('hx-vals:inherited="(.*?)"', text)[1]))
        return view, re.findall(r'id="row-(\d+)"', text)

    (_, first), (view, second) = page(1), page(2)
    before, expected = own_scan.listed(more=True, limit=1000), own_scan.get("/overview")["remaining"]["type_m"]
    for row in second[:10]:
        fields = view | {"decision": "accepted", "type": "M"}
        assert own_scan.admin.post(f"{own_scan.path}/documents/{row}/decide", data=fields).status_code == 200
    after = own_scan.listed(more=True, limit=1000)
    assert (page(1)[1], page(2)[1]) == (first, second)
    assert [entry["type"] for entry in after[:50]] == [entry["type"] for entry in before[:50]]
    assert [entry["row"] for entry in after[50:]] != [entry["row"] for entry in before[50:]]
    assert sum(entry["m_score"] for entry in after[50:]) > 2 * sum(entry["m_score"] for entry in before[50:])
    assert own_scan.get("/overview")["remaining"]["type_m"] > expected
