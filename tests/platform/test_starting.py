"""The first start, and the commands that let people in."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
from sqlalchemy import text

from outsift.storage.db import reading, writing

PASSWORD = "a long enough password"


def secrets_in(printed):
    return re.findall(r"/join#(\w+)", printed)


def join(server, secret, **fields):
    client = server.client()
    client.post("/join", data={"secret": secret, "password": PASSWORD, **fields})
    return client


def test_the_first_start_prints_a_link_that_creates_the_admin(private_server):
    server = private_server("--no-worker", log_level="debug")
    (secret,) = secrets_in(server.log)
    assert join(server, secret, name="Ada").get("/people").is_success
    assert join(server, secret, name="Bo").get("/people").is_redirect

    server.restart()
    assert server.log.count(secret) == len(secrets_in(server.log)) == 1
    assert PASSWORD not in server.log
    entries = [json.loads(line) for line in server.log.splitlines() if not line.startswith(("Outsift is", "Create"))]
    assert {"event": "request", "method": "POST", "path": "/join"}.items() <= {
        item for entry in entries for item in entry.items()
    }


def test_people_can_be_added_and_let_back_in_from_the_command_line(sqlite_server):
    server = sqlite_server
    printed = server.run("user", "add", "Root of all", "--admin", "--token").stdout
    assert server.client(printed.split()[-1]).get("/api/v1/users").is_success
    (secret,) = secrets_in(server.run("user", "link", "root of all").stdout)
    assert join(server, secret).get("/people").is_success

    refused = server.run("user", "add", "Root of all", check=False)
    assert (refused.returncode, refused.stderr) == (1, "Someone is already called “Root of all”.\n")


def test_a_wrong_setting_ends_the_start_with_a_sentence(install):
    refused = install("sqlite", hold_seconds="soon").run("serve", check=False)
    assert (refused.returncode, refused.stderr) == (1, "OUTSIFT_HOLD_SECONDS must be a number.\n")


def test_a_database_out_of_reach_ends_the_start_without_showing_its_password(install):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://outsift:hush@127.0.0.1:{deaf.getsockname()[1]}/outsift"
        refused = install("sqlite", database_url=url).run("serve", check=False)
    assert refused.returncode == 1
    assert "Cannot use the database" in refused.stderr
    assert "hush" not in refused.stderr
    assert "Traceback" not in refused.stderr


def test_a_second_server_on_the_same_port_says_so_and_prints_no_link(sqlite_server, install):
    refused = install("sqlite").run("serve", "--port", sqlite_server.port, check=False)
    assert refused.returncode == 1
    assert "already in use" in refused.stderr
    assert not refused.stdout


def test_data_from_a_later_release_is_left_alone(install):
    installation = install("sqlite")
    installation.run("user", "add", "Ada")
    with installation.in_process(), writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = 'future'"))
    assert "later release" in installation.run("serve", "--no-worker", check=False).stderr


def test_postgres_compiles_no_query_even_after_a_rollback(install):
    with install("postgres").in_process():
        for _ in range(2):
            with reading() as db:
                assert db.scalar(text("SHOW jit")) == "off"


def test_the_web_process_loads_no_heavy_library(install):
    code = "import sys, outsift.server.serving, outsift.server.application as a; a.create_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=install("sqlite").env, text=True).split()
    assert not {"sklearn", "scipy", "pyod", "faiss", "onnxruntime"} & set(loaded)


def test_a_worker_loads_pyod_only_for_a_job_that_needs_it():
    code = "import sys, outsift.worker.preloading; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "outsift.core.hod.detectors" in loaded
    assert not {"pyod", "numba", "matplotlib"} & loaded


@pytest.mark.parametrize(("platform", "expected"), [("darwin", "TRUE 1"), ("linux", "None None")])
def test_importing_outsift_guards_against_two_openmp_runtimes_on_macos_alone(platform, expected):
    names = ("KMP_DUPLICATE_LIB_OK", "OMP_NUM_THREADS")
    code = f"import os, sys; sys.platform = {platform!r}; import outsift; print(*map(os.environ.get, {names}))"
    env = {name: value for name, value in os.environ.items() if name not in names}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip() == expected


def test_the_data_folder_may_have_any_name(install, launch, tmp_path):
    server = launch(install("sqlite", data_dir=tmp_path / "what? 100%20 #é"))
    assert server.admin.upload(b"price\n1\n2\n3\n")["rows"] == 3
    assert len(list(tmp_path.iterdir())) == 1
