"""Writes a small backup of made-up work, for later releases to prove that they open it.

At each release, run this in its checkout and keep the two files:  python -m tests.platform.release_data NAME
Beside the backup goes what a test must know of it: people's tokens, each row's truth, and the exports.
"""

import json
import lzma
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from outsift.core.step import Method
from outsift.sessions import transition
from outsift.storage import jobs
from outsift.storage.backup import back_up
from outsift.storage.db import writing
from outsift.storage.jobs import Job
from tests.scans.collection import DOCUMENTS, Scanned, as_csv
from tests.support.people import STRAYS, People, catalogue, table
from tests.support.server import Installation, Server

RELEASES = Path(__file__).with_name("releases")


class SteppedPeople(People):
    """They take each step themselves, with no worker, so they can also stop between two steps."""

    def session(self):
        return self.admin.api("GET", self.path)

    def play_to_somewhere_new(self, seen):
        """Stop at the first stage and status not yet in `seen`. False if the session has ended."""
        while (place := ((session := self.session())["stage"], session["status"])) in seen:
            if session["status"] == "computing":
                transition.run(self.session_id)
            elif session["pending_kinds"]:
                self.review()
            else:
                for annotator in self.annotators:
                    self.answer_next(annotator)
        seen.add(place)
        if session["status"] == "asking":  # leaves an answer given, and a place held
            self.answer_next(self.annotators[0])
            self.next(self.annotators[1])
        return session["status"] != "done"


def shelved_catalogue():
    """The catalogue with each product on a shelf of its own, and the strays among them."""
    content, kinds = catalogue()
    shelves = sorted(set(kinds) - STRAYS)
    cells = ["shelf", *(f"{shelves[row % 3] if kind in STRAYS else kind}s" for row, kind in enumerate(kinds))]
    return "\n".join(map(",".join, zip(content.decode().splitlines(), cells, strict=True))).encode(), kinds


def _fill(server):
    admin, annotators = server.admin, server.annotators()
    team, truths = {"annotators": [each.user_id for each in annotators]}, {}

    def upload(content, kinds):
        dataset_id = admin.api("POST", "/datasets", files={"file": ("made-up.csv", content)})["id"]
        import_module(Job.IMPORT).run(dataset_id)
        truths[dataset_id] = kinds
        return dataset_id

    def start(request):
        session = admin.api("POST", "/sessions", team | request)
        return SteppedPeople(admin, annotators, session["id"], truths[session["dataset_id"]])

    plain = {"dataset_id": upload(*catalogue())}
    grouped = {"dataset_id": upload(*shelved_catalogue()), "group_column": "shelf", "votes": 1}
    for request in (plain, grouped):
        for method in Method:
            seen = set()
            while start(request | {"method": method}).play_to_somewhere_new(seen):
                pass
    # On these tables, pruning leaves `hod` nothing for its last questions.
    unpruned = start(plain | {"method": Method.HOD, "pruning": "off"})
    unpruned.play_to_somewhere_new(seen)
    admin.api("PATCH", start(plain | {"votes": 1}).path, {"paused": True})
    transition.fail(start(plain | {"votes": 1}).session_id, "A made-up failure.")

    topics = [one.topic or f"stray {row}" for row, one in enumerate(DOCUMENTS)]
    scan = Scanned.start(admin, upload(as_csv(), topics))
    import_module(Job.SCAN).run(scan.id)
    scan.decide(scan.rows()[0], "accepted")
    verifiers = SteppedPeople(admin, annotators, admin.api("POST", f"{scan.path}/verification", team)["id"], topics)
    while verifiers.session()["status"] == "computing":
        transition.run(verifiers.session_id)
    for annotator in [*annotators, *annotators, annotators[0]]:
        verifiers.answer_next(annotator)

    _keep_one_step_a_session()
    sessions = admin.api("GET", "/sessions")["sessions"]
    paths = [f"/sessions/{each['id']}/{file}" for each in sessions for file in ("answers.csv", "pair-labels.csv")]
    paths += [f"/sessions/{each['id']}/export.csv?rows=all" for each in sessions if each["status"] == "done"]
    return {
        "tokens": [each.token for each in (admin, *annotators)],
        "truths": truths,
        "sessions": sessions,
        "scan": admin.api("GET", scan.path),
        "exports": {path: table(admin, path) for path in [*paths, f"{scan.path}/export.csv?rows=all"]},
    }


def _keep_one_step_a_session():
    """Most of the queued jobs have been run by hand."""
    with writing() as db:
        waiting = dict.fromkeys(jobs.unfinished(db))
        jobs.cancel_all(db)
        for job, id in waiting:
            if job is Job.STEP:
                jobs.enqueue(db, job, id)


def write(name):
    with tempfile.TemporaryDirectory() as folder:
        server, backup = Server(Installation(Path(folder), None), "--no-worker"), Path(folder, "backup")
        try:
            server.start()
            assert server.admin
            with server.in_process():
                facts = _fill(server)
                back_up(backup)
        finally:
            server.kill()
        (RELEASES / f"{name}.backup.xz").write_bytes(lzma.compress(backup.read_bytes()))
        (RELEASES / f"{name}.json.xz").write_bytes(lzma.compress(json.dumps(facts).encode()))


if __name__ == "__main__":
    write(sys.argv[1])
