from tests.scans.collection import DOCUMENTS, HOSTILE_ROW


def verify(scan, annotators, **settings):
    request = {"annotators": [annotator.user_id for annotator in annotators]} | settings
    return scan.admin.post(f"/api/v1{scan.path}/verification", json=request)


def test_annotators_confirm_and_overturn_findings_in_the_view_and_the_export(server, own_scan):
    confirmed, at_home, in_neither, decided, *_ = own_scan.rows()
    stray = own_scan.rows(list="out-of-place")[0]
    topics = [one.topic for one in DOCUMENTS]
    topics[at_home], topics[in_neither] = DOCUMENTS[at_home].folder, None
    own_scan.decide(decided, "rejected")
    annotators = server.annotators()
    assert verify(own_scan, annotators).json()["id"] == own_scan.get()["session_id"]
    assert all(entry["verified"] is None for entry in own_scan.listed())

    assert own_scan.people(annotators, topics).play()["status"] == "done"
    lines = own_scan.export()
    for row, type, folder in [
        (confirmed, "M", topics[confirmed]),
        (at_home, "inlier", topics[at_home]),
        (in_neither, "O", None),
        (stray, "O", None),
    ]:
        assert own_scan.get(f"/documents/{row}")["verified"] == {"type": type, "folder": folder}
        for column in ("verified", "final"):
            assert (lines[row][f"outsift_{column}_type"], lines[row][f"outsift_{column}_folder"]) == (
                type,
                folder or "",
            )
        assert lines[row]["outsift_decided_by"] == "annotators"
    assert lines[decided]["outsift_verified_type"] == ""
    assert "The session found that it stays where it is" in own_scan.admin.get(own_scan.path).text
    assert "What annotators have verified" in own_scan.admin.get(f"{own_scan.path}/verification").text

    own_scan.decide(at_home, "accepted")
    line = own_scan.export()[at_home]
    assert (line["outsift_verified_type"], line["outsift_final_type"]) == ("inlier", "M")


def test_only_the_chosen_type_is_verified_and_the_session_outlives_the_scan(server, own_scan):
    annotators = server.annotators(1)
    verify(own_scan, annotators, types=["M"], votes=1)
    people = own_scan.people(annotators)
    people.play()
    assert all(entry["verified"] for entry in own_scan.listed())
    assert not any(entry["verified"] for entry in own_scan.listed(list="out-of-place"))
    own_scan.admin.api("DELETE", own_scan.path)
    assert HOSTILE_ROW in people.outliers()


def test_a_scan_has_one_verification_until_that_session_is_deleted(server, own_scan):
    assert "at least one annotator" in verify(own_scan, []).text
    assert "3 votes" in verify(own_scan, server.annotators(2)).text
    annotators = server.annotators()
    assert "odd" in verify(own_scan, annotators, votes=2).text
    no_type = {"annotators": [annotator.user_id for annotator in annotators]}
    assert "Choose a type" in own_scan.admin.post(f"{own_scan.path}/verification", data=no_type).text
    session_id = verify(own_scan, annotators).json()["id"]
    assert verify(own_scan, annotators).status_code == 409
    own_scan.admin.api("DELETE", f"/sessions/{session_id}")
    assert own_scan.get()["session_id"] is None
    for row in own_scan.rows():
        own_scan.decide(row, "accepted")
    assert "No finding" in verify(own_scan, annotators, types=["M"]).text
    assert verify(own_scan, annotators).status_code == 200
