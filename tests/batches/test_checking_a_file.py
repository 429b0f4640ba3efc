"""`outsift check`, by a stored model of a made-up catalogue. That file stands for format 1: never rewrite it."""

import csv
import gzip
import io
import json
import os
import pickle
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from typer.testing import CliRunner

from outsift.batches import model_file
from outsift.cli import cli
from outsift.core.lessons.predictor import ROWS_AT_ONCE
from tests.support.weeks import FOREIGN, as_csv, week

MODEL = Path(__file__).with_name("format_1.outsift")
ROWS = week(9, {"kettle": 45, "toaster": 45, "tyre": 6, "novel": 4})


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, content=None, model=MODEL):
        Path("new.csv").write_bytes(content or as_csv(ROWS))
        result = CliRunner().invoke(cli, ["check", "new.csv", "--model", str(model), *options])
        assert isinstance(result.exception, SystemExit | None), result.exception
        return result

    return run


def lines(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode("utf-8-sig"))))


def test_it_writes_the_outliers_with_their_kinds(check):
    result = check()
    wanted = [
        (str(place), row["sku"], f"{row['kind'].title()}s") for place, row in enumerate(ROWS) if row["kind"] in FOREIGN
    ]
    assert [(line["outsift_row"], line["sku"], line["outsift_kind_name"]) for line in lines(result)] == wanted
    assert "Rows: 100. Outliers: 10 (10.0%)." in result.stderr


def test_order_locale_further_columns_and_length_change_no_verdict(check):
    def verdicts(content):
        found = lines(check("--rows", "all", content=content))
        return [(line["outsift_verdict"], line["outsift_unfamiliar"], line["outsift_kind_name"]) for line in found]

    times = ROWS_AT_ONCE // len(ROWS) + 1
    german = [row | {"price": row["price"].replace(".", ",")} for row in ROWS] * times
    assert verdicts(as_csv(german, ("price", "kind", "title"), delimiter=";")) == verdicts(as_csv(ROWS)) * times


def test_rows_unlike_any_taught_are_unfamiliar(check):
    result = check(
        "--rows", "unfamiliar", content=as_csv(week(9, {"kettle": 20, "sock": 5}), ("title", "price", "kind"))
    )
    assert [(line["kind"], line["outsift_kind_name"]) for line in lines(result)] == [("sock", "")] * 5
    assert "Many rows are unlike those taught" in result.stderr


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--fail-on-findings", 3),
        ("--fail-above 9%", 3),
        ("--fail-above 0.1", 0),
        ("--fail-above 5", 2),
        ("--fail-above nan", 2),
    ],
)
def test_it_gates_a_pipeline(check, options, status):
    assert check(*options.split()).exit_code == status


def test_a_clean_file_passes_the_gate(check):
    assert check("--fail-on-findings", content=as_csv(week(9, {"kettle": 20}))).exit_code == 0


def test_a_missing_column_is_named_and_leaves_an_earlier_output_alone(check):
    assert check("-o", "out.xlsx").exit_code == 0
    before = Path("out.xlsx").read_bytes()
    result = check("-o", "out.xlsx", content=as_csv(ROWS, ("sku", "title")))
    assert result.exit_code == 1 and "lacks the column “price”" in result.stderr
    assert before.startswith(b"PK") and Path("out.xlsx").read_bytes() == before


def test_a_check_that_fails_halfway_leaves_no_output(check):
    content = as_csv(ROWS * 100) + b'1,"never closed,3\n' + as_csv(ROWS)
    assert check("-o", "out.csv", content=content).exit_code == 1
    assert [path.name for path in Path().iterdir()] == ["new.csv"]


def test_the_output_never_replaces_the_file(check):
    assert check("-o", "new.csv").exit_code == 1 and Path("new.csv").read_bytes() == as_csv(ROWS)


def changed(**parts):
    saved = json.loads(gzip.decompress(MODEL.read_bytes()))
    return gzip.compress(json.dumps(saved | parts, separators=(",", ":")).encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not an Outsift model"),
        (as_csv(ROWS), "is not an Outsift model"),
        (gzip.compress(b'{"format":"other"}'), "is not an Outsift model"),
        (pickle.dumps({"format": "outsift-model"}), "is not an Outsift model"),
        (MODEL.read_bytes()[:-20], "is damaged"),
        (MODEL.read_bytes()[:-6] + bytes(6), "is damaged"),
        (changed(kinds=[]), "is damaged"),
        (changed(columns=[{"name": "title", "type": "id"}, {"name": "price", "type": "number"}]), "is damaged"),
        (changed(rows=None), "is damaged"),
        (changed(version=model_file.VERSION + 1), "newer release"),
        (None, "cannot be opened"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_foreign_model_gets_a_clear_error(check, content, message):
    if content is not None:
        Path("week.outsift").write_bytes(content)
    result = check(model="week.outsift")
    assert result.exit_code == 1 and result.stderr.startswith("week.outsift ") and message in result.stderr


def test_a_terminal_gets_a_list_and_a_bar_and_no_heavy_library_is_loaded(tmp_path):
    (tmp_path / "new.csv").write_bytes(as_csv([*ROWS, {"title": "\x1b[2Jwinter tyre radial", "price": "300"}]))
    script = "from outsift.cli import cli; import sys; cli(standalone_mode=False)\n"
    script += "print(*sys.modules, file=open('loaded', 'w'))"
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", script, "check", "new.csv", "--model", MODEL]
    with subprocess.Popen(command, cwd=tmp_path, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert all(word in shown for word in (b"Checking", b"100%", b"Tyres", b"Outliers: 11")) and b"\x1b[2J" not in shown
    assert {"sklearn", "faiss", "sqlalchemy", "fastapi"}.isdisjoint((tmp_path / "loaded").read_text().split())
