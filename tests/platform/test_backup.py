"""Backups, taken and restored with the real commands."""

import pytest
from sqlalchemy import select

from outsift.accounts import service
from outsift.accounts.models import Role
from outsift.base.errors import Conflict, NotFound, Refused
from outsift.storage import backup, jobs
from outsift.storage.db import reading, writing
from outsift.storage.schema import all_models, migrate
from tests.support.people import People


def contents():
    with reading() as db:
        tables = (table for table in all_models().sorted_tables if table.name != "workers")
        return {table.name: db.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


def on(server, people):
    admin, *annotators = (server.client(person.token) for person in (people.admin, *people.annotators))
    return People(admin, annotators, people.session_id, people.kinds)


def test_a_session_backed_up_half_way_is_finished_on_the_other_database(backend, install, launch, tmp_path):
    source = launch(install(backend))
    people = People.start(source, method="hod")
    people.play(until=lambda session: session["answers"] > 40 and session["status"] == "asking")
    people.answer_next(people.annotators[0])
    people.session()
    source.run("backup", tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0

    target = install("postgres" if backend == "sqlite" else "sqlite")
    target.run("restore", tmp_path / "backup")
    with source.in_process():
        original = contents()
    with target.in_process():
        assert contents() == original

    moved = on(launch(target), people)
    assert moved.play()["questions"] == people.play()["questions"]
    assert moved.export() == people.export()
    assert moved.admin.upload(b"a,b\n1,2\n")["id"] == 2


def test_a_running_server_can_be_taken_back_to_a_backup(private_server, tmp_path):
    server = private_server()
    people = People.start(server, method="hod")
    before = people.until_asking()
    server.run("backup", tmp_path / "backup")
    people.play()
    verdicts, later = people.export(), server.person()

    assert "--replace" in server.run("restore", tmp_path / "backup", check=False).stderr
    server.run("restore", tmp_path / "backup", "--replace")
    assert people.session() == before
    assert later.get("/api/v1/tokens").status_code == 401
    people.play()
    assert people.export() == verdicts


def test_unfinished_jobs_are_restored_in_place_of_the_present_ones(database, tmp_path):
    with writing() as db:
        jobs.enqueue(db, jobs.Job.IMPORT, 7)
    backup.back_up(tmp_path / "backup")
    with writing() as db:
        jobs.enqueue(db, jobs.Job.SCAN, 8)
    backup.restore(tmp_path / "backup", replace=False)
    with reading() as db:
        assert jobs.unfinished(db) == [(jobs.Job.IMPORT, 7)]


def test_the_id_of_something_deleted_does_not_come_back_after_a_restore(database, tmp_path):
    with writing() as db:
        db.delete(deleted := service.add_user(db, "Ada", Role.ADMIN))
    backup.back_up(tmp_path / "backup")
    backup.restore(tmp_path / "backup", replace=True)
    with writing() as db:
        assert service.add_user(db, "Ben", Role.ADMIN).id > deleted.id


def test_a_backup_is_of_one_instant(database, tmp_path, monkeypatch):
    copy = backup._copy

    def copy_after_a_change(*arguments):
        with writing() as db:
            service.add_user(db, "Latecomer", Role.ADMIN)
        copy(*arguments)

    before = contents()
    with monkeypatch.context() as patch:
        patch.setattr(backup, "_copy", copy_after_a_change)
        backup.back_up(tmp_path / "backup")
    backup.restore(tmp_path / "backup", replace=True)
    assert contents() == before


def test_a_restore_that_fails_changes_nothing(database, tmp_path, monkeypatch):
    backup.back_up(tmp_path / "backup")
    with writing() as db:
        service.add_user(db, "Ada", Role.ADMIN)
    before, whole = contents(), (tmp_path / "backup").read_bytes()

    for content in (b"", b"name,price\n" * 100, whole[: len(whole) // 2]):
        (tmp_path / "other").write_bytes(content)
        with pytest.raises(Refused, match="not a whole backup"):
            backup.restore(tmp_path / "other", replace=True)
    monkeypatch.setattr(backup, "_copy", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        backup.restore(tmp_path / "backup", replace=True)
    assert contents() == before


def test_a_restore_waits_for_no_job_to_be_running(scripted, launch, backend, tmp_path):
    scripts = scripted(backend)
    server = launch(scripts.installation)
    job = scripts.queue("wait")
    job.until("started")
    server.run("backup", tmp_path / "backup")
    assert "middle of a job" in server.run("restore", tmp_path / "backup", check=False).stderr
    job.tell("succeed")
    job.until("done")


def test_a_backup_overwrites_nothing_and_is_never_empty_by_mistake(install, tmp_path):
    with install("sqlite").in_process():
        with pytest.raises(NotFound, match="nothing to back up"):
            backup.back_up(tmp_path / "backup")
        assert not list(tmp_path.iterdir())
        migrate()
        backup.back_up(tmp_path / "backup")
        with pytest.raises(Conflict, match="exists already"):
            backup.back_up(tmp_path / "backup")
