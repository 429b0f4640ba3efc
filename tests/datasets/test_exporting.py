import csv
import io
import itertools
import tempfile
import zipfile
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from outsift.datasets import export, xlsx


def exported(header, rows, format):
    return b"".join(export.encode(header, rows, format))


def csv_rows(header, rows):
    content = exported(header, rows, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheets(header, rows):
    content = io.BytesIO(exported(header, rows, "xlsx"))
    with zipfile.ZipFile(content) as archive:
        for name in archive.namelist():
            assert not ElementTree.fromstring(archive.read(name)).findall(".//{*}f")
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    return [workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@home", " =1", "\t1", "\r=1", "\n=1", "＝1", "-4\n=1"])
def test_no_cell_or_header_runs_as_a_formula(cell):
    assert csv_rows([cell], [[cell]]) == [[f"'{cell}"]] * 2
    assert sheets([cell], [[cell]]) == [[[cell]] * 2]


def test_plain_numbers_and_text_are_left_alone():
    cells = ["-4", "+1.5e-3", "-1.234,5", "-5%", "-$5", "-", "a=b", " x", "00123", "two\nlines", ""]
    assert csv_rows(["x"], [cells, [None, float("nan"), -0.5]])[1:] == [cells, ["", "", "-0.5"]]


def test_excel_gets_numbers_only_where_they_show_as_typed():
    cells = ["-4", "73.20", "00123", "9007199254740993123", "1e5", "1,5", "-0", "", "x"]
    assert sheets(cells, [cells])[0][1] == [-4, 73.2, *cells[2:]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(st.characters(codec="utf-8")) | st.sampled_from(["_x0041_", "<r>&</r>", "\0\r\n"]), min_size=1))
def test_any_text_survives_excel(texts):
    cells = [f" {text}x" for text in texts]
    assert sheets(cells, [cells]) == [[cells, cells]]


@pytest.mark.parametrize("cell", ["<r><t>x</t></r>", "<r></is><f>1</f></r>", "{=1}", "https://example.org"])
def test_text_that_looks_like_a_workbooks_own_markup_stays_text(cell):
    assert sheets([cell], [[cell]]) == [[[cell]] * 2]


def test_excel_limits_are_kept(monkeypatch):
    wide = [f"c{n}" for n in range(800)]
    assert sheets(wide, [wide]) == [[wide, wide]]
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    assert sheets(["n"], [[n] for n in range(4)]) == [[["n"], [0], [1]], [["n"], [2], [3]]]
    assert sheets(["n"], []) == [[["n"]]]
    cell = sheets(["text"], [["😀" * 20_000]])[0][1][0]
    assert cell.endswith(xlsx.CUT)
    assert len(cell.encode("utf-16-le")) // 2 <= xlsx.CELL_LENGTH


def test_csv_flows_before_the_rows_end():
    endless = ([str(n), "some text"] for n in itertools.count())
    assert next(export.encode(["n", "text"], endless, "csv"))


def test_an_excel_download_that_is_given_up_stops_and_leaves_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pieces = export.encode(["n"], ([str(n)] for n in itertools.count()), "xlsx")
    next(pieces)
    assert list(tmp_path.iterdir())
    pieces.close()
    assert not list(tmp_path.iterdir())


def test_our_columns_never_take_the_name_of_the_users():
    ours = ["outsift_verdict", "outsift_score"]
    once = export.joined_header(["Outsift_Verdict"], ours)
    assert once == ["Outsift_Verdict", "outsift_verdict_2", "outsift_score_2"]
    assert export.joined_header(once, ours)[3:] == ["outsift_verdict_3", "outsift_score_3"]


def test_a_file_name_stays_text_in_its_header():
    header = export.download('Bär "1"\r\n/x', ["a"], [], "csv").headers["Content-Disposition"]
    assert header == "attachment; filename=\"B_r _1_x.csv\"; filename*=UTF-8''B%C3%A4r%20_1_x.csv"
