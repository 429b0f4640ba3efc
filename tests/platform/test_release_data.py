"""What each earlier release stored is restored, upgraded and carried on. release_data.py wrote the backups."""

import json
import lzma
from pathlib import Path

import pytest

from tests.support.people import People, table
from tests.support.server import Server

RELEASES = Path(__file__).with_name("releases")
NAMES = sorted(path.name.removesuffix(".backup.xz") for path in RELEASES.glob("*.backup.xz"))


class Restored:
    def __init__(self, server, facts):
        self.facts = facts
        self.admin, *self.annotators = map(server.client, facts["tokens"])

    def people(self, session):
        return People(self.admin, self.annotators, session["id"], self.facts["truths"][str(session["dataset_id"])])


@pytest.fixture(scope="module", params=NAMES)
def restored(request, install, backend):
    """Shared by the tests, so no two of them may play one session."""
    installation = install(backend)
    backup = installation.folder / "backup"
    backup.write_bytes(lzma.decompress((RELEASES / f"{request.param}.backup.xz").read_bytes()))
    installation.run("restore", backup)
    server = Server(installation)
    try:
        yield Restored(
            server.start(), json.loads(lzma.decompress((RELEASES / f"{request.param}.json.xz").read_bytes()))
        )
    finally:
        server.kill()


def assert_exports_kept(restored, owner):
    """A later release may add columns."""
    kept = {path: lines for path, lines in restored.facts["exports"].items() if path.startswith(f"{owner}/")}
    assert kept
    for path, old in kept.items():
        names = old[0] if old else ()
        assert [{name: line[name] for name in names} for line in table(restored.admin, path)] == old, path


def assert_corrections_hold_and_only_looking_further_brings_a_bound(people):
    admin, path, before, questions = people.admin, people.path, people.export(), people.session()["questions"]

    def changed():
        session = people.session()
        assert (session["status"], session["questions"]) == ("done", questions)
        assert (session["missed"], session["ending"]) == (None, None)
        assert "No random sample was audited" in admin.get(path).text
        pairs = enumerate(zip(before, people.export(), strict=True))
        return {row for row, (old, new) in pairs if old["outsift_verdict"] != new["outsift_verdict"]}

    assert not changed()
    kind = admin.api("GET", f"{path}/kinds")["kinds"][0]
    admin.api("POST", f"{path}/kinds", {"decisions": [{"id": kind["id"], "belongs": not kind["belongs"]}]})
    assert changed() >= {row for row, line in enumerate(before) if line["outsift_kind"] == str(kind["id"])}
    admin.api("POST", f"{path}/kinds", {"decisions": [{"id": kind["id"], "belongs": kind["belongs"]}]})
    assert not changed()
    stray = min(people.true_outliers)
    admin.api("PUT", f"{path}/rows/{stray}", {"belongs": True})
    assert {row for row in changed() if row == stray or before[row]["outsift_decided_by"] != "model"} == {stray}
    admin.api("PUT", f"{path}/rows/{stray}", {"belongs": None})

    admin.api("POST", f"{path}/keep-looking", {})
    assert people.play()["missed"] is not None
    assert people.outliers() == people.true_outliers


@pytest.mark.parametrize("grouped", [False, True], ids=["plain", "grouped"])
@pytest.mark.parametrize("method", ["adaptive", "hod"])
def test_a_session_at_any_stage_keeps_its_exports_and_finds_the_outliers(restored, method, grouped):
    plain_id, grouped_id, _ = map(int, restored.facts["truths"])
    wanted = (method, grouped_id if grouped else plain_id)
    stored = [each for each in restored.facts["sessions"] if (each["settings"]["method"], each["dataset_id"]) == wanted]
    assert {each["status"] for each in stored} >= {"computing", "asking", "done"}

    for session in stored:
        people = restored.people(session)
        if session["status"] == "failed":
            restored.admin.api("POST", f"{people.path}/retry")
        status = people.session()["status"]
        if session["status"] in ("paused", "done"):
            assert status == session["status"]
        assert_exports_kept(restored, people.path)
        restored.admin.api("PATCH", people.path, {"paused": False})
        people.play()
        assert people.outliers() == people.true_outliers, f"stored {session['status']} at {session['stage']}"
        if (method, session["status"]) == ("adaptive", "done"):
            assert_corrections_hold_and_only_looking_further_brings_a_bound(people)


def test_a_scan_keeps_its_findings_and_its_verification_puts_them_right(restored):
    scan = restored.facts["scan"]
    path = f"/scans/{scan['id']}"
    people = restored.people(next(each for each in restored.facts["sessions"] if each["id"] == scan["session_id"]))
    assert_exports_kept(restored, people.path)
    stored = restored.facts["exports"][f"{path}/export.csv?rows=all"]
    verification = ("outsift_verified", "outsift_final", "outsift_decided_by")
    findings = [name for name in stored[0] if not name.startswith(verification)]
    lines = table(restored.admin, f"{path}/export.csv?rows=all")
    assert [[line[name] for name in findings] for line in lines] == [[old[name] for name in findings] for old in stored]

    people.play()  # from the first vote on, the scan learns

    lines = table(restored.admin, f"{path}/export.csv?rows=all")
    flagged = [row for row, line in enumerate(stored) if line["outsift_type"] in ("M", "O")]
    assert flagged
    for row in flagged:
        truth = people.kinds[row]
        assert lines[row]["outsift_final_folder"] == ("" if truth.startswith("stray") else truth)
        assert lines[row]["outsift_decided_by"] == (
            "admin" if stored[row]["outsift_decided_by"] == "admin" else "annotators"
        )
