"""Writes a small database with a session at every stage, as a backup, for later releases to prove that they open.

At each release, keep one:  python -m tests.platform.release_data tests/platform/releases/VERSION.backup
"""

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
from tests.support.people import People, catalogue
from tests.support.server import Installation, Server


class SteppedPeople(People):
    """They take each step themselves, with no worker, so they can also stop between two steps."""

    def session(self):
        return self.admin.api("GET", self.path)

    def play_to_somewhere_new(self, seen):
        """Stop at the first stage and status not yet in `seen`. False if the session ended without one."""
        while (place := ((session := self.session())["stage"], session["status"])) in seen:
            if session["status"] == "done":
                return False
            if session["status"] == "computing":
                transition.run(self.session_id)
            elif session["pending_kinds"]:
                self.review()
            else:
                for annotator in self.annotators:
                    self.answer_next(annotator)
        seen.add(place)
        if session["status"] == "asking":  # leaves one question part answered, and a place held on it
            self.answer_next(self.annotators[0])
            self.next(self.annotators[1])
        return session["status"] != "done"


def _fill(server):
    admin, annotators, (content, kinds) = server.admin, server.annotators(), catalogue()
    dataset_id = admin.api("POST", "/datasets", files={"file": ("catalogue.csv", content)})["id"]
    import_module(Job.IMPORT).run(dataset_id)

    def start(method):
        request = {"dataset_id": dataset_id, "annotators": [each.user_id for each in annotators], "method": method}
        return SteppedPeople(admin, annotators, admin.api("POST", "/sessions", request)["id"], kinds)

    for method in Method:
        seen = set()
        while start(method).play_to_somewhere_new(seen):
            pass
    admin.api("PATCH", start(Method.HOD).path, {"paused": True})
    transition.fail(start(Method.HOD).session_id, "A made-up failure.")

    with writing() as db:  # one job for each session is enough: most of them were run above
        waiting = dict.fromkeys(jobs.unfinished(db))
        jobs.cancel_all(db)
        for job, id in waiting:
            if job is Job.STEP:
                jobs.enqueue(db, job, id)


def write(path: Path):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Installation(Path(folder), None), "--no-worker")
        try:
            server.start()
            assert server.admin
            with server.in_process():
                _fill(server)
                back_up(path)
        finally:
            server.kill()


if __name__ == "__main__":
    write(Path(sys.argv[1]))
