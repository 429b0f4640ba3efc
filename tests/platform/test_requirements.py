"""A database that will not do stops the start with one sentence."""

import sqlite3
import uuid

import psycopg
import pytest

from outsift.base.errors import Refused
from outsift.storage.schema import migrate
from tests.support.server import Installation
from tests.support.waiting import free_port


def refusal(folder, url):
    result = Installation(folder, url).run("serve", "--no-worker", "--port", free_port(), check=False)
    assert result.returncode == 1
    (sentence,) = result.stderr.splitlines()
    return sentence


def run_sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


def test_an_old_sqlite_is_named(install, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with install("sqlite").in_process(), pytest.raises(Refused, match=r"needs 3\.35"):
        migrate()


def test_a_postgres_url_must_name_a_database(postgres, tmp_path):
    server = postgres.new_database().rpartition("/")[0]
    assert "must name a database" in refusal(tmp_path, server)
    assert 'database "absent" does not exist' in refusal(tmp_path, f"{server}/absent")


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_postgres_database_must_be_in_utf8(postgres, tmp_path, encoding):
    url = postgres.new_database()
    run_sql(url, f"CREATE DATABASE {url.rpartition('/')[2]}_other ENCODING '{encoding}' TEMPLATE template0")
    assert f"is in {encoding}, and Outsift needs UTF-8" in refusal(tmp_path, f"{url}_other")


def test_a_postgres_role_is_told_the_grants_that_it_lacks(postgres, tmp_path):
    owner, role = postgres.new_database(), f"role_{uuid.uuid4().hex}"
    run_sql(owner, f"CREATE ROLE {role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    url = owner.replace("outsift@", f"{role}@")
    for lacking in ("the schema for the job queue", "tables"):
        sentence = refusal(tmp_path, url)
        assert f"may not create {lacking}" in sentence
        run_sql(owner, sentence[sentence.index("GRANT") : -1])
    assert "/join#" in Installation(tmp_path, url).run("user", "add", "Ada").stdout
