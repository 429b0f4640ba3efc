import pytest

from outsift.scans.corrections import new_path
from tests.scans.collection import CHOIR_ROW, DOCUMENTS, EMPTY_ROW, HOSTILE_ROW, UNFILED_ROW, Scanned, as_zip, sheet_of
from tests.support.people import table


def test_the_export_is_the_file_as_it_came_and_then_the_findings(scanned):
    lines = scanned.export()
    assert list(lines[0])[:8] == [
        *("ticket", "message", "queue", "outsift_type", "outsift_suggested_folder"),
        *("outsift_o_score", "outsift_m_score", "outsift_phrases"),
    ]
    assert [line["ticket"] for line in lines] == [f"{row:04}" for row in range(len(DOCUMENTS))]
    assert all(0 <= float(line[f"outsift_{kind}_score"]) <= 1 for line in lines for kind in "om")
    for entry in scanned.listed() + scanned.listed(list="out-of-place"):
        line = lines[entry["row"]]
        assert (line["outsift_type"], line["outsift_phrases"]) == (entry["type"], "; ".join(entry["phrases"]))
        assert line["outsift_suggested_folder"] == (entry["suggested_folder"] if entry["type"] == "M" else "")
        assert line["outsift_final_folder"] == line["queue"]
        assert line["outsift_best_other_folder"] == entry["suggested_folder"]
    assert scanned.export("outliers") == [line for line in lines if line["outsift_type"]]


def test_an_unflagged_document_keeps_its_folder_and_has_a_best_other_one(scanned):
    lines = scanned.export()
    final = [(line["outsift_type"], line["outsift_final_type"], line["outsift_final_folder"]) for line in lines]
    assert final[EMPTY_ROW] == ("", "empty", "Billing")
    assert final[UNFILED_ROW] == ("", "inlier", "")
    assert lines[UNFILED_ROW]["outsift_suggested_folder"] == "Delivery"
    assert all(line["outsift_best_other_folder"] not in ("", line["queue"]) for line in lines[:EMPTY_ROW])
    assert {line["outsift_decided_by"] for line in lines} == {"model"}


def test_a_formula_stays_text_in_csv(scanned):
    assert scanned.export()[HOSTILE_ROW]["message"] == "'" + DOCUMENTS[HOSTILE_ROW].text


def test_the_workbook_has_the_same_findings_with_scores_as_numbers(scanned):
    content = scanned.admin.get(f"/api/v1{scanned.path}/export.xlsx").content
    header, *rows = sheet_of(content)
    lines = scanned.export("outliers")
    assert header == list(lines[0])
    assert [(row[0], row[6]) for row in rows] == [(line["ticket"], float(line["outsift_m_score"])) for line in lines]


def test_the_corrected_file_has_only_the_moves_that_people_made(own_scan):
    accepted, rejected, *_ = (row for row in own_scan.rows() if row != HOSTILE_ROW)
    own_scan.decide(accepted, "accepted")
    own_scan.decide(rejected, "rejected")
    own_scan.decide(CHOIR_ROW, "redirected", folder="Music")
    own_scan.decide(next(row for row in own_scan.rows(list="out-of-place") if row != CHOIR_ROW), "accepted")
    moved = {accepted: DOCUMENTS[accepted].topic, CHOIR_ROW: "Music"}
    lines = table(own_scan.admin, f"{own_scan.path}/corrected.csv")
    assert list(lines[0]) == ["ticket", "message", "queue"]
    assert [line["queue"] for line in lines] == [moved.get(row, one.folder) for row, one in enumerate(DOCUMENTS)]
    moves = table(own_scan.admin, f"{own_scan.path}/moves.csv")
    assert {int(line["row"]) - 1: line["to_folder"] for line in moves} == moved


def test_a_zip_s_moves_have_paths_and_replace_no_file(server):
    dataset = server.admin.api(
        "POST", "/datasets", files={"file": ("desk.zip", as_zip({"Billing/x.txt": "fee", "Repairs/X.txt": "crack"}))}
    )
    server.admin.wait(f"/datasets/{dataset['id']}", "ready")
    scan = Scanned.start(server.admin, dataset["id"], text_column="text", folder_column="folder").done()
    scan.decide([line["path"] for line in scan.export()].index("Billing/x.txt"), "redirected", folder="repairs")
    [move] = table(server.admin, f"{scan.path}/moves.csv")
    assert list(move.values()) == ["Billing/x.txt", "Repairs/x (2).txt", "Billing", "Repairs", "admin"]


@pytest.mark.parametrize(
    ("path", "folder", "to", "column", "moved"),
    [
        ("all/World/a.txt", "World", "Sports/old", "folder", "all/Sports/old/a.txt"),
        ("World/2020/a.txt", "World/2020", "Sports", "top_folder", "Sports/2020/a.txt"),
        ("all/a.txt", "(top level)", "World", "folder", "all/World/a.txt"),
        ("all/World/a.txt", "World", "(top level)", "folder", "all/a.txt"),
        ("World/a.txt", "World", "/../New", "folder", "New/a.txt"),
    ],
)
def test_a_file_s_new_path(path, folder, to, column, moved):
    assert str(new_path(path, folder, to, column)) == moved


def test_two_scans_of_one_file_differ_in_name_and_in_their_exports(scanned, own_scan):
    assert scanned.get()["name"] != own_scan.get()["name"]
    for scan in (scanned, own_scan):
        assert f"scan {scan.id} " in scan.admin.get(f"/api/v1{scan.path}/export.csv").headers["content-disposition"]
