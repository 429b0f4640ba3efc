"""This release opens its own data and that of each earlier release, and finishes every session in it."""

from pathlib import Path

import pytest

from outsift.accounts import credentials, service
from outsift.accounts.models import Purpose
from outsift.storage.db import writing
from tests.platform import release_data
from tests.support.people import People, catalogue

KEPT = sorted(Path(__file__).with_name("releases").glob("*.backup"))


@pytest.fixture(scope="module", params=[None, *KEPT], ids=lambda path: path.stem if path else "present")
def data(request, tmp_path_factory):
    if request.param:
        return request.param
    path = tmp_path_factory.mktemp("release") / "present.backup"
    release_data.write(path)
    return path


def test_every_session_can_be_finished(data, install, launch):
    installation = install("postgres")
    installation.run("restore", data)
    with installation.in_process(), writing() as db:
        people = sorted(service.people(db), key=lambda user: not user.is_admin)
        tokens = [credentials.issue(db, user, Purpose.TOKEN) for user in people]
    admin, *annotators = map(launch(installation).client, tokens)

    sessions = admin.api("GET", "/sessions")["sessions"]
    assert {session["status"] for session in sessions} >= {"asking", "reviewing", "paused", "failed", "done"}
    for session in sessions:
        people = People(admin, annotators, session["id"], catalogue()[1])
        if session["status"] == "failed":
            admin.api("POST", f"{people.path}/retry")
        admin.api("PATCH", people.path, {"paused": False})
        people.play()
        assert people.outliers() == people.true_outliers
