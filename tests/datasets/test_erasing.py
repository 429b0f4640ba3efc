"""A deleted dataset leaves SQLite's files, and they shrink."""

import io
import sqlite3
from contextlib import closing

import pytest

from outsift.datasets import erasing, importing, service
from outsift.storage.db import engine, writing
from outsift.storage.schema import migrate
from tests.support.waiting import wait_for

SECRET = b"confidential"
CONTENT = b"n,%b\n" % SECRET + b"".join(b"%d,%b note %d\n" % (n, SECRET, n) for n in range(40_000))


def stored(installation):
    files = (installation.folder / "data" / name for name in ("outsift.db", "outsift.db-wal"))
    return b"".join(file.read_bytes() for file in files if file.exists())


def test_a_deleted_dataset_is_erased_and_its_space_given_back(install, launch):
    server = launch(install("sqlite"))
    kept = server.admin.upload(b"a,b\n1,2\n")["id"]
    dataset = server.admin.upload(CONTENT)["id"]
    assert stored(server.installation).count(SECRET) > 70_000

    server.admin.api("DELETE", f"/datasets/{dataset}")

    wait_for(lambda: SECRET not in (left := stored(server.installation)) and len(left) < len(CONTENT))
    assert server.admin.api("GET", f"/datasets/{kept}/rows")["rows"] == [{"row": 0, "values": ["1", "2"]}]


@pytest.fixture
def as_released(install):
    """A database that cannot shrink, with one dataset in it and the remains of something deleted."""
    installation = install("sqlite")
    with installation.in_process():
        migrate()
        importing.run(service.create("data", io.BytesIO(CONTENT)))
        engine().dispose()
        with closing(sqlite3.connect(installation.folder / "data/outsift.db")) as connection:
            connection.executescript("""
                PRAGMA auto_vacuum=NONE; VACUUM; PRAGMA secure_delete=OFF;
                INSERT INTO workers VALUES (hex(zeroblob(50000)) || 'deleted long ago', '');
                DELETE FROM workers;
            """)
        assert b"deleted long ago" in (installation.folder / "data/outsift.db").read_bytes()
        yield installation


def test_an_earlier_release_s_file_loses_what_was_deleted_and_can_shrink(as_released):
    migrate()
    assert b"deleted long ago" not in stored(as_released)
    assert SECRET in stored(as_released)
    with writing() as db:
        service.delete(db, 1)
    erasing.run(1)
    assert SECRET not in stored(as_released)
    assert len(stored(as_released)) < len(CONTENT)


def test_with_no_room_for_the_rewrite_the_start_goes_on_and_deleting_still_erases(as_released, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 1000}))
    migrate()
    with writing() as db:
        service.delete(db, 1)
    erasing.run(1)
    assert SECRET not in stored(as_released)
    assert len(stored(as_released)) > len(CONTENT)
