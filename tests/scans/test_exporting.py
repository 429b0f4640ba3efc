from tests.scans.collection import DOCUMENTS, EMPTY_ROW, HOSTILE_ROW, UNFILED_ROW, sheet_of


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
        assert line["outsift_final_folder"] == line["outsift_suggested_folder"]
    assert scanned.export("outliers") == [line for line in lines if line["outsift_type"]]


def test_an_unflagged_document_keeps_its_folder_or_is_given_one(scanned):
    lines = scanned.export()
    final = [(line["outsift_type"], line["outsift_final_type"], line["outsift_final_folder"]) for line in lines]
    assert final[EMPTY_ROW] == ("", "empty", "Billing")
    assert final[UNFILED_ROW] == ("", "inlier", "Delivery")
    assert {line["outsift_decided_by"] for line in lines} == {"model"}


def test_a_formula_stays_text_in_csv(scanned):
    assert scanned.export()[HOSTILE_ROW]["message"] == "'" + DOCUMENTS[HOSTILE_ROW].text


def test_the_workbook_has_the_same_findings_with_scores_as_numbers(scanned):
    content = scanned.admin.get(f"/api/v1{scanned.path}/export.xlsx").content
    header, *rows = sheet_of(content)
    lines = scanned.export("outliers")
    assert header == list(lines[0])
    assert [(row[0], row[6]) for row in rows] == [(line["ticket"], float(line["outsift_m_score"])) for line in lines]
