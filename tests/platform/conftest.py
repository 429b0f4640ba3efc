import itertools
import os
from pathlib import Path

import pytest

from outsift.storage.db import writing
from outsift.storage.jobs import Job, enqueue
from tests.support.waiting import wait_for


class ScriptedJob:
    def __init__(self, folder, id):
        self.id, self._script, self._notes = id, folder / f"{id}.script", folder / f"{id}.notes"
        self._notes.touch()

    def tell(self, script):
        self._script.write_text(script)

    def notes(self, word):
        """What followed this word, each time the job noted it."""
        lines = (line.partition(" ") for line in self._notes.read_text().splitlines())
        return [rest for first, _, rest in lines if first == word]

    def until(self, word, times=1):
        return wait_for(lambda: len(found := self.notes(word)) >= times and found, f"job {self.id} to note “{word}”")


class Scripts:
    """Replaces the jobs of an installation by those of scripted/sitecustomize.py. The worker itself is the real one."""

    def __init__(self, installation):
        self.installation, self._ids = installation, itertools.count(1)
        paths = [str(Path(__file__).with_name("scripted")), *filter(None, [os.environ.get("PYTHONPATH")])]
        installation.env |= {
            "PYTHONPATH": os.pathsep.join(paths),
            "SCRIPTED_JOBS": str(installation.folder),
            "SCRIPTED_MODULES": " ".join(Job),
        }

    def new(self, script):
        job = ScriptedJob(self.installation.folder, next(self._ids))
        job.tell(script)
        return job

    def queue(self, script, kind=Job.STEP):
        job = self.new(script)
        with self.installation.in_process(), writing() as db:
            enqueue(db, kind, job.id)
        return job


@pytest.fixture
def script_jobs():
    return Scripts


@pytest.fixture(scope="session")
def scripted(install):
    return lambda backend, **settings: Scripts(install(backend, **settings))
