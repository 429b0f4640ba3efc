from dataclasses import replace

from outsift.sessions.models import Session
from outsift.storage.db import reading
from tests.scans.collection import DOCUMENTS, FOLDERS, HOSTILE_ROW, UNFILED_ROW, Scanned, as_csv
from tests.support.people import table
from tests.support.waiting import wait_for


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
        assert own_scan.get(f"/documents/{row}")["verified"] == {"type": type, "folder": folder, "by_admin": False}
        for column in ("verified", "final"):
            assert (lines[row][f"outsift_{column}_type"], lines[row][f"outsift_{column}_folder"]) == (
                type,
                folder or "",
            )
        assert lines[row]["outsift_decided_by"] == "annotators"
    assert lines[decided]["outsift_verified_type"] == ""
    assert "Annotators found that it stays where it is" in own_scan.admin.get(own_scan.path).text
    assert "What annotators have verified" in own_scan.admin.get(f"{own_scan.path}/verification").text

    assert own_scan.rows(verdict="inlier", flagged=True) == [at_home]
    assert (
        "list=misfiled&amp;flagged=true&amp;verdict=inlier" in own_scan.admin.get(f"{own_scan.path}/verification").text
    )
    assert "Accept: fits no folder" in own_scan.admin.get(f"{own_scan.path}?verdict=O").text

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


def assert_one_story(scan, people):
    session, counted = people.session(), scan.get()
    final = [(line["outsift_final_type"] in ("M", "O"), line["outsift_decided_by"]) for line in scan.export()]
    final[UNFILED_ROW] = (False, final[UNFILED_ROW][1])  # Giving it a folder does not make it misfiled.
    assert [(line["outsift_verdict"] == "outlier", line["outsift_decided_by"]) for line in people.export()] == final
    listed = scan.admin.api("GET", f"{people.path}/outliers")
    assert session["outliers"] == listed["total"] == counted["type_m"] + counted["type_o"]
    home = scan.admin.get("/").text
    assert f"Scan {scan.id} · {len(DOCUMENTS)} documents · {counted['type_m']} in the wrong folder" in home
    assert f"{session['outliers']} outliers" in home.split(f'id="session-{people.session_id}"')[1].split("</li>")[0]
    return final


def test_a_scan_and_its_session_agree_whoever_spoke_last_and_wherever(server, own_scan):
    before, after, rejected, at_home, *_ = own_scan.rows()
    topics = [one.topic for one in DOCUMENTS]
    topics[at_home] = DOCUMENTS[at_home].folder
    own_scan.decide(before, "accepted")
    annotators = server.annotators(1)
    verify(own_scan, annotators, votes=1)
    people = own_scan.people(annotators, topics)
    own_scan.decide(after, "accepted")
    assert_one_story(own_scan, people)
    missed = people.play()["missed"]
    assert_one_story(own_scan, people)
    own_scan.decide(rejected, "rejected")
    final = assert_one_story(own_scan, people)
    assert [final[row] for row in (before, after, rejected)] == [(True, "admin"), (True, "admin"), (False, "admin")]
    assert final[at_home] == (False, "annotators")

    tab = server.admin.get(f"{own_scan.path}/verification").text
    assert (f"at most {missed['at_most']}" if missed["at_most"] else "<b>None</b>") in tab
    for page in ("", "/results", "/exports"):
        assert f"/api/v1{own_scan.path}/corrected.csv" in server.admin.get(people.path + page).text

    server.admin.api("PUT", f"{people.path}/rows/{before}", {"belongs": True})
    assert assert_one_story(own_scan, people)[before] == (False, "admin")
    own_scan.decide(before, "accepted")
    assert assert_one_story(own_scan, people)[before] == (True, "admin")


def test_when_annotators_refuse_everything_the_tab_says_why_it_ended(server, own_scan):
    annotators, found = server.annotators(1), len(own_scan.export("outliers"))
    verify(own_scan, annotators, votes=1)
    people = own_scan.people(annotators, [None] * len(DOCUMENTS))
    session = people.play()
    assert session["ending"] == "no_matches"
    assert "annotators matched almost no rows" in server.admin.get(f"{own_scan.path}/verification").text
    assert_one_story(own_scan, people)
    assert session["outliers"] == found
    assert not table(server.admin, f"{own_scan.path}/moves.csv")


def test_a_verification_compares_the_text_alone(server):
    header, *lines = as_csv().split(b"\r\n")[:-1]
    content = b"\r\n".join([header + b",hours", *(line + b",%d.5" % (row % 7) for row, line in enumerate(lines))])
    scan = Scanned.start(server.admin, server.admin.upload(content)["id"]).done()
    session_id = verify(scan, server.annotators()).json()["id"]
    with server.in_process(), reading() as db:
        assert db.get(Session, session_id).columns_compared == [1]


def test_a_blank_meaning_and_unknown_fields_are_refused(server, own_scan):
    api, row = f"/api/v1{own_scan.path}", own_scan.rows()[0]
    new = {"dataset_id": own_scan.dataset_id, "text_column": "message", "folder_column": "queue"}
    assert "only spaces" in verify(own_scan, server.annotators(), meaning="  ").text
    for reply in [
        verify(own_scan, server.annotators(), slip=1),
        server.admin.post("/api/v1/scans", json=new | {"slip": 1}),
        server.admin.patch(api, json={"name": "New", "slip": 1}),
        own_scan.decide(row, "accepted", slip=1),
        server.admin.put(f"{api}/topics/0/decision", json={"folder": "Music", "slip": 1}),
    ]:
        assert (reply.status_code, "slip" in reply.text) == (422, True)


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


def test_accept_takes_the_verified_folder_in_one_spelling_and_an_overrule_is_the_admin_s(server):
    documents = [replace(one, folder=one.folder.lower()) if row % 3 == 0 else one for row, one in enumerate(DOCUMENTS)]
    scan = Scanned.start(server.admin, server.admin.upload(as_csv(documents))["id"]).done()
    stray, overruled = scan.listed(list="out-of-place")[0], scan.rows()[0]
    topics = [one.topic for one in documents]
    topics[stray["row"]] = stray["suggested_folder"]
    annotators = server.annotators(1)
    session = f"/sessions/{verify(scan, annotators, votes=1).json()['id']}"
    scan.people(annotators, topics).play()
    assert {line["outsift_final_folder"] for line in scan.export()} == {"", *FOLDERS}
    page = server.admin.get(f"{scan.path}/documents/{stray['row']}?list=out-of-place").text
    assert f"Accept: move to <bdi>{stray['suggested_folder']}<" in page
    scan.decide(stray["row"], "accepted")
    assert scan.export()[stray["row"]]["outsift_final_folder"] == stray["suggested_folder"]

    server.admin.api("PUT", f"{session}/rows/{overruled}", json={"belongs": True})
    wait_for(lambda: scan.rows(verdict="overruled") == [overruled], "the overrule")
    assert scan.export()[overruled]["outsift_decided_by"] == "admin"
