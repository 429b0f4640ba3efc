import csv
import io
import os
import pty
import subprocess

import pytest
from typer.testing import CliRunner

from outsift.cli import cli
from outsift.samples.collection import Message
from tests.scans.collection import DOCUMENTS, HOSTILE_ROW, Scanned, as_csv, as_files, as_zip, sheet_of


@pytest.fixture
def machine(install):
    installation = install("sqlite")
    (installation.folder / "desk.csv").write_bytes(as_csv())
    return installation


def lines_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_a_csv_gives_what_the_server_gives_and_leaves_no_database(machine, sqlite_server):
    result = machine.run("scan", "desk.csv", "--rows", "all")
    lines, served = lines_of(result.stdout), Scanned.start(sqlite_server.admin).done().export()
    for name in ("ticket", "message", "outsift_type", "outsift_suggested_folder", "outsift_phrases"):
        assert [line[name] for line in lines] == [line[name] for line in served]
    assert "100%" in result.stderr and "“message”" in result.stderr
    assert [path.name for path in machine.folder.iterdir()] == ["desk.csv"]


def test_a_zip_and_a_directory_give_the_same_and_name_the_unreadable_files(machine):
    (machine.folder / "desk.zip").write_bytes(as_zip())
    for name, text in as_files().items():
        path = machine.folder / "desk" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    result = machine.run("scan", "desk")
    assert "Left out Repairs/broken.pdf" in result.stderr
    assert machine.run("scan", "desk.zip", "-o", "found.xlsx").stdout == ""
    _, *rows = sheet_of((machine.folder / "found.xlsx").read_bytes())
    assert rows and [row[0] for row in rows] == [line["path"] for line in lines_of(result.stdout)]


def test_top_threshold_and_failing_on_findings(machine, monkeypatch):
    def run(*options):
        result = CliRunner().invoke(cli, ["scan", "desk.csv", *options], catch_exceptions=False)
        return result.exit_code, lines_of(result.stdout)

    monkeypatch.chdir(machine.folder)
    (status, findings), (passed, top) = run("--fail-on-findings"), run("--top", "30")
    assert (status, passed, len(top)) == (3, 0, 30)
    assert sorted(top[: len(findings)], key=lambda line: line["ticket"]) == findings
    assert all(line["outsift_best_other_folder"] and not line["outsift_type"] for line in top[len(findings) :])
    assert len(run("--threshold", "0.001")[1]) > len(findings)
    assert run("--threshold", "0.9999999999999", "--fail-on-findings") == (0, [])


def test_a_terminal_gets_a_table_that_documents_cannot_steer(machine):
    documents = list(DOCUMENTS)
    documents[HOSTILE_ROW] = Message("Repairs", "\x1b[2J[/b] " + DOCUMENTS[HOSTILE_ROW].text, None)
    (machine.folder / "desk.csv").write_bytes(as_csv(documents))
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [machine.command, "scan", "desk.csv"], env=machine.env | {"COLUMNS": "200"}, cwd=machine.folder, stdout=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):  # how a terminal says that the program has ended
            while True:
                shown += os.read(ours, 65536)
    os.close(ours)
    assert process.returncode == 0
    assert b"Suggested" in shown and b"[2J[/b]" in shown and b"\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.csv"], "cannot be opened"),
        (["desk.csv", "--text-column", "body"], "no column “body”"),
        (["desk.csv", "-o", "desk.csv"], "would replace"),
        (["desk.csv", "-o", "nowhere/found.csv"], "no directory"),
        (["desk.csv", "-o", "found.json"], ".csv, .xlsx or .parquet"),
        (["desk.csv", "--k", "0"], "at least 1"),
        (["desk.csv", "--top", "0"], "at least 1"),
        (["desk.csv", "--top", "5", "--rows", "all"], "one of them"),
        (["desk.csv", "--threshold", "0.5", "--method", "kjnn"], "probability"),
    ],
)
def test_a_mistake_ends_with_a_sentence(machine, monkeypatch, arguments, words):
    monkeypatch.chdir(machine.folder)
    result = CliRunner().invoke(cli, ["scan", *arguments], catch_exceptions=False)
    assert result.exit_code == 1 and words in result.stderr
