import json
import random
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.reading.files import read_table
from outsift.reading.source import Limits, ReadError
from tests.datasets.files import as_csv, as_workbook, read

HEADER = ["sku", "label", "price"]
ROWS = [["00123", 'Crème "brûlée"; très bon', "1,5"], ["9007199254740993123", "two\nlines, Müller", "-4"]]
ROWS += [[f"A{i}", f"bouilloire à poignée {i}", f"{i},25"] for i in range(12)]
TABLE = as_csv([HEADER, *ROWS])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r\n"), ("|", "\n")])
def test_any_usual_encoding_and_separator_gives_the_same_cells(encoding, separator, line_end):
    source, rows = read(as_csv([HEADER, *ROWS], separator, line_end).encode(encoding))
    assert (source.names, rows) == (HEADER, ROWS)


@pytest.mark.parametrize(
    "above",
    [
        "sep=,\r\n",
        "\n\n,,\n",
        "Stock list\n",
        "Stock list,,\n,,\n",
        "Exported by,Ann\nDate,2024-01-01\n",
        "Stock for North, East, West\n\n",
        "Stock for North, East, West, South\n\n",
        "# made by x, y, z\n# version 2\n",
    ],
)
def test_what_stands_above_the_header_is_left_out(above):
    source, rows = read(above + TABLE)
    assert (source.names, rows) == (HEADER, ROWS)
    assert source.layout.header_row == above.count("\n") + 1


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(
        st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from(',;\t|"\r\n\0\\ ')), min_size=2, max_size=2)
    ),
    st.sampled_from(",;\t|"),
)
def test_any_cells_come_back_as_typed(pairs, separator):
    typed = [[str(number), *pair] for number, pair in enumerate([["x", "y"], *pairs])]
    source, rows = read(as_csv([HEADER, *typed], separator), encoding="utf-8")
    assert (source.names, rows) == (HEADER, typed)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary(max_size=60) | st.text('ab12,;\t"\n\r {}[]:#\\\0é', max_size=60))
def test_any_bytes_give_a_table_or_a_message(content):
    try:
        source, rows = read(content)
    except ReadError as error:
        assert str(error).endswith(".")
    else:
        assert {len(row) for row in rows} == {len(source.names)}


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("a,b\r1,2\r", ["a", "b"], [["1", "2"]]),
        ("a,b\n\n1,2\n,\n3\n", ["a", "b"], [["1", "2"], ["3", ""]]),
        ("a,b\n1,2,,\n", ["a", "b"], [["1", "2"]]),
        ("a,b\n1,2\na,b\n3,4\n", ["a", "b"], [["1", "2"], ["3", "4"]]),
        ("a\0,b\n1,x\0y\n" + "2,z\n" * 99, ["a", "b"], [["1", "x\0y"]] + [["2", "z"]] * 99),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "Column 3", "a (2)"], [["1", "2", "3", "4"]]),
        (",x\nr1,5\n", ["Column 1", "x"], [["r1", "5"]]),
        ("1,5;2,5\n3,5;4,5\n", ["Column 1", "Column 2"], [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("Dune,1965\nEmma,1815\nIt,1986\nUs,2014\n", ["Column 1", "Column 2"], None),
        ("land,2019,2020\nFR,1.5,2\nDE,3,4\n", ["land", "2019", "2020"], None),
        ("0,1,2,3\n5,3,8,1\n2,9,4,4\n", ["0", "1", "2", "3"], None),
        (",Q1,,Q2\nname,x,y,z\na,1,2,3\nb,1,2,5\n", ["name", "Q1 x", "Q1 y", "Q2 z"], None),
        (
            "text\nhello, world\nfoo\nwell, yes, no\nbar\n",
            ["text"],
            [["hello, world"], ["foo"], ["well, yes, no"], ["bar"]],
        ),
        (",item,price\n0,a,free\n" + "1,b,2\n" * 9, ["Column 1", "item", "price"], None),
        ("phone\n030 1234 567\n", ["phone"], [["030 1234 567"]]),
        ("price\n1,5\n2,25\n", ["price"], [["1,5"], ["2,25"]]),
        ("id,tags\n1,a;b;c\n2,c;d;e\n", ["id", "tags"], [["1", "a;b;c"], ["2", "c;d;e"]]),
        ("x y z\n1  2 3\n", ["x", "y", "z"], [["1", "2", "3"]]),
        ('a, b\n1, "x, y"\n', ["a", "b"], [["1", "x, y"]]),
        ('a,b\n1,"5" disk\n2,5" disk\n', ["a", "b"], [["1", '"5" disk'], ["2", '5" disk']]),
        ('a,b\n1,"say \\"hi\\", twice"\n', ["a", "b"], [["1", 'say "hi", twice']]),
        ('a\tb\n1\t"hello\n2\tfoo\n', ["a", "b"], [["1", '"hello'], ["2", "foo"]]),
        (
            '{"a": 1.10, "b": {"c": [1, "x"]}}\n\n{"a": 9007199254740993123, "d": true, "e": null}\n',
            ["a", "b.c", "d", "e"],
            [["1.10", '[1, "x"]', "", ""], ["9007199254740993123", "", "true", ""]],
        ),
        ('[\n {"a": "007"},\n {"a": "half \\ud83d"}\n]', ["a"], [["007"], ["half ?"]]),
    ],
)
def test_awkward_files(content, names, rows):
    source, found = read(content)
    assert source.names == names
    assert found == (rows or found)


def test_a_very_long_cell_is_kept_whole():
    cell = "words, and more\n" * 200_000
    assert read(as_csv([["a", "b"], ["1", cell], ["2", "z"]]))[1] == [["1", cell], ["2", "z"]]


def test_the_only_accent_may_come_late_in_a_large_file():
    content = "a,b\n" + f"1,{'plain ' * 50}\n" * 8000 + "2,café crème\n"
    assert read(content.encode("cp1252"))[1][-1] == ["2", "café crème"]


def test_whatever_was_mended_or_guessed_is_told():
    source, _ = read("Stock\nname,price\nLe café,1\nà Noël\nété,2,\ntrès,3,\nTotal,6\n".encode("cp1252"))
    told = " ".join(source.notes)
    for words in (
        "above line 2",
        "Windows-1252",
        "empty ones: line 4",
        "dropped: line 5",
        "Totals were left out: line 7",
    ):
        assert words in told


def lines(row):
    return "".join(
        f"{row(i, ['red', 'blue', 'steel', 'oak', 'tall'][i % 5], f'item {chr(97 + i) * 3}')}\n" for i in range(25)
    )


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name\n" + lines(lambda i, word, item: f"{item}, {word}"), ["name"]),
        ("title,\n" + lines(lambda i, word, item: f"{item},{i}.5"), ["title", "Column 2"]),
        ("name,finish,1\n" + lines(lambda i, word, item: f"{item},{word},{i * 97}"), ["name", "finish", "1"]),
        ("name,finish,note\n\n" + lines(lambda i, word, item: f"{item},{word}"), ["name", "finish", "note"]),
        ("0,1,2\n" + lines(lambda i, word, item: f"{i}.1,0.{i},7"), ["0", "1", "2"]),
        ("a,b\n" + lines(lambda i, word, item: "\ufeffa,b\n" * (i == 9) + f"{item},{i}"), ["a", "b"]),
    ],
)
def test_an_odd_header_is_taken_for_neither_a_title_nor_a_row(content, names):
    source, rows = read(content)
    assert (source.names, len(rows)) == (names, 25)


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({3: '3,"Big kettle,1', 9: '9,TV 42",1'}, "Line 5 opens a quotation mark that closes only on line 11"),
        ({3: "3,Smith, John,"}, "Line 5 has 4 cells"),
    ],
)
def test_rows_are_never_silently_joined_or_shifted(odd, cause):
    with pytest.raises(ReadError, match=cause):
        read("id,title,price\n" + lines(lambda i, word, item: odd.get(i, f"{i},{item},1")))


def test_a_second_header_line_is_pointed_out():
    source, _ = read("Exported by,Ann\nname,price\n" + lines(lambda i, word, item: f"{item},{i}.5"))
    assert "Line 2 has words above columns of numbers" in source.notes[0]


def test_one_json_object_that_holds_no_records_is_refused():
    with pytest.raises(ReadError, match="one JSON object"):
        read(json.dumps({"name": ["kettle"] * 40, "price": list(range(40))}))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Skleněná mísa;Děčín"),
        ("cp1251", "Стеклянная миска;Москва"),
        ("cp1253", "Γυάλινο μπολ;Θεσσαλονίκη"),
        ("cp1254", "Çelik çaydanlık;Eskişehir"),
        ("cp1255", "קערת זכוכית;ירושלים"),
        ("cp1256", "وعاء زجاجي;القاهرة"),
        ("cp932", "ガラスのボウル;東京都"),
        ("cp950", "廚房用菜刀;臺北市"),
    ],
)
def test_legacy_code_pages_are_recognised(encoding, words):
    content = "a;b;n\n" + "".join(f"{words};{n}\n" for n in range(20))
    assert read(content.encode(encoding))[1][0] == [*words.split(";"), "0"]


@pytest.mark.parametrize("width", [2, 3])
def test_stray_quotation_marks_between_tabs_are_text(width):
    rows = [[f"film {chr(97 + n)}", "pos", "x"][:width] for n in range(20)]
    rows[3][0], rows[9][0] = '"a triumph, said nobody', 'a screen of 50"'
    assert read("".join("\t".join(row) + "\n" for row in [HEADER[:width], *rows]), header_row=1)[1] == rows


def test_stray_quotation_marks_between_commas_are_refused_with_no_number_to_go_by():
    with pytest.raises(ReadError, match="Line 3 opens a quotation mark"):
        read('text,label\nfine,pos\n"a triumph,neg\ndull,neg\nlong,neg\nof 50",pos\n')


def test_a_chosen_layout_overrules_the_guess():
    content = "x:y\nżółć:1\nŁódź:2\n".encode("cp1250")
    assert read(content, encoding="cp1250", separator=":", header_row=2)[0].names == ["żółć", "1"]
    assert read(content, encoding="cp1250", separator=":", header_row=0)[1][0] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        ('a,b\n"x\ny",2\n3,4,5\n6,7\n', {}, "Line 4 has 3 cells, but the table has 2 columns"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "Line 2 has 3 cells"),
        ('a,b\n1,2\n3,"x\n4,y\n', {}, "Line 3 has a quotation mark"),
        (b"a,b\n1,2\n3,caf\xe9\n", {"encoding": "utf-8"}, "Line 3 is not valid UTF-8"),
        ("a,b\n1,2\n", {"encoding": "utf-16"}, "Line 1 is not valid UTF-16"),
        ("a,b\n1,2\n", {"header_row": 9}, "nothing on line 9"),
        ('{"a": 1}\n{"a":\n', {}, "Line 2 cannot be read as JSON"),
        ('{"a": 1}\n7\n', {}, "Line 2 cannot be read as JSON: a row is not an object"),
        (random.Random(0).randbytes(2000), {}, "not text"),
        (b"%PDF-1.7", {}, "single PDF"),
        (as_workbook(Stock=[HEADER])[:500], {}, "damaged"),
        (as_workbook(Stock=[HEADER]), {"sheet": "Other"}, "Its sheets are: Stock"),
        (TABLE, {"limits": Limits(rows=5)}, "limit of 5 rows"),
        (TABLE, {"limits": Limits(columns=2)}, "3 columns, more than the limit of 2"),
        (TABLE * 3000, {"limits": Limits(file_megabytes=1)}, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_refusal_names_the_cause(content, options, message):
    with pytest.raises(ReadError, match=message):
        read(content, **options)


def test_a_workbook_gives_its_first_table_or_the_chosen_sheet():
    values = [["007", 0.1 + 0.2, date(2024, 3, 5)], [12, True, datetime(2024, 3, 5, 6, 30)]]
    content = as_workbook(Cover=[["Read me"]], Stock=[[], ["Stock"], HEADER, *values], Old=[["a", "b"], [1, 2]])
    source, rows = read(content)
    assert (source.sheets, source.layout.sheet, source.layout.header_row) == (["Cover", "Stock", "Old"], "Stock", 3)
    assert rows == [["007", "0.3", "2024-03-05"], ["12", "TRUE", "2024-03-05 06:30:00"]]
    assert read(content, sheet="Old")[1] == [["1", "2"]]


def test_a_path_gives_a_typed_table(tmp_path):
    (tmp_path / "stock.csv").write_bytes(TABLE.encode())
    table = read_table(tmp_path / "stock.csv")
    assert [column.type for column in table.columns] == ["id", "text", "number"]
    assert list(table.columns[0].cells) == [row[0] for row in ROWS]
    with pytest.raises(ReadError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")
