"""Headers of several lines, merged cells, and the rows that are no records."""

import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.reading.source import ReadError
from outsift.reading.stray_cells import without_stray_cells
from tests.datasets.files import as_csv, as_workbook, as_zip, read

HEADER = ["item", "colour", "price", "stock"]
ROWS = [[f"teapot {chr(97 + n)}", ["red", "blue"][n % 2], f"{n * 7 % 11 + 3}.5", str(n * n + 2)] for n in range(24)]
BODY = as_csv(ROWS)
TABLE = as_csv([HEADER, *ROWS])
STOCK = sum(int(row[3]) for row in ROWS)


def drawn(draw):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        draw(workbook, workbook.add_worksheet())
    return content.getvalue()


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("item,colour,2023,\n,,price,stock\n", ["item", "colour", "2023 price", "2023 stock"]),
        ("Ware,,Count,\nitem,colour,old,new\n", ["Ware item", "Ware colour", "Count old", "Count new"]),
        (",,Stock,\nitem,colour,n,n\n", ["item", "colour", "Stock n", "Stock n (2)"]),
        ("item,colour,Sales,Sales\n,,2023,2024\n", ["item", "colour", "Sales 2023", "Sales 2024"]),
        ("Shop\n\nitem,colour,EU,\n,,2023,\n,,net,gross\n", ["item", "colour", "EU 2023 net", "EU 2023 gross"]),
        (",a,b,b\n,x,y,z\nkey,,,\n", ["key", "a x", "b y", "b z"]),
        ("Q1,Q2,Q3,Q4\nWhat?,Which?,How much?,How many?\n", ["Q1 What?", "Q2 Which?", "Q3 How much?", "Q4 How many?"]),
        ("Exported by,Ann,,\nitem,colour,price,stock\n", HEADER),
        (",Stock list,,\nitem,colour,price,stock\n", HEADER),
    ],
)
def test_a_header_of_several_lines_is_joined_and_a_title_is_not(header, names):
    source, rows = read(header + BODY)
    assert (source.names, rows) == (names, ROWS)


def test_a_surveys_options_are_named_after_their_question():
    answers = "".join(f"{4100 + n * n},Yes,{'Kettle' * (n % 2)},Toaster\n" for n in range(20))
    source, rows = read("Id,Cook?,Own?,\n,Response,Kettle,Toaster\n" + answers)
    assert (source.names, len(rows)) == (["Id", "Cook?", "Own? Kettle", "Own? Toaster"], 20)


def test_the_headers_lines_can_be_chosen():
    content = "item,colour,2023,\n,,price,stock\n" + BODY
    assert read(content, header_lines=1, keep_summaries=True)[1][0] == ["", "", "price", "stock"]
    assert read(TABLE, header_lines=2)[0].names[1] == "colour red"


@pytest.mark.parametrize(
    ("above", "below"),
    [
        (",,EUR,pieces\n", ""),
        ("-,-,[€],\n", ""),
        ("Unit,,kg,m\n", ""),
        ("", "Total,,1,2\n"),
        ("", "Total,,1,2\nAverage,,1,2\n\nSource: stock system\nPrices include tax.,,,\n"),
        ("", f",,,{STOCK}\n"),
        ("", f"Total of all shops,,,{STOCK}\n"),
        ("", "Note: prices are net, rounded, in euros, and, of course, provisional\n"),
        ("", "\nAll rights reserved,,,\n"),
        ("", "(24 rows)\n"),
    ],
)
def test_units_totals_and_footnotes_are_left_out_with_a_note(above, below):
    source, rows = read(as_csv([HEADER]) + above + BODY + below)
    assert (source.names, rows) == (HEADER, ROWS)
    assert "left out: line" in source.notes[0]


def test_they_can_be_put_back():
    source, rows = read(as_csv([HEADER]) + ",,EUR,pieces\n" + BODY + "Total,,1,2\nSource: us\n", keep_summaries=True)
    assert (source.names, [row[0] for row in rows[:1] + rows[-2:]]) == (HEADER, ["", "Total", "Source: us"])


def test_subtotals_are_left_out():
    groups = [ROWS[:1], ROWS[1:9], ROWS[9:]]
    lines = [row for g in groups for row in [*g, [f"{len(g)} Total", "", "", sum(int(row[3]) for row in g)]]]
    assert read(as_csv([HEADER, *lines, ["Grand Total", "", "", STOCK]]))[1] == ROWS


@pytest.mark.parametrize(
    "odd",
    [
        ["Total", "red", "4.5", "9"],
        ["Total Recall", "", "4.5", "9"],
        ["kettle", "", "", ""],
        ["", "", "4.5", "9"],
        ["kettle", "red", "(D)", "(D)"],
        ["kettle", "red", "free", "9"],
        ["kettle", "red", "free", "none left"],
        ["kettle", "", "5 kg", ""],
    ],
    ids=",".join,
)
@pytest.mark.parametrize("place", [0, 12, 24])
def test_an_odd_record_stays(odd, place):
    rows = [*ROWS[:place], odd, *ROWS[place:]]
    assert read(as_csv([HEADER, *rows]))[1] == rows


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(["", "Total", "Note: a b", "7", "14", "kg", "x"]), min_size=4, max_size=4)))
def test_no_row_goes_without_a_note(extra):
    typed = [*ROWS[:6], *filter(any, extra)]
    source, rows = read(as_csv([HEADER, *typed]), header_row=1, header_lines=1)
    remaining = iter(typed)
    assert all(row in remaining for row in rows)
    assert (len(rows) < len(typed)) == any("left out" in note for note in source.notes)


@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_row_names_from_r_get_a_column(separator):
    rows = [[str(number), *row] for number, row in enumerate(ROWS, 1)]
    source, found = read("".join(separator.join(f'"{cell}"' for cell in row) + "\n" for row in [HEADER, *rows]))
    assert (source.names, found) == (["Column 1", *HEADER], rows)


def test_decimal_commas_are_not_taken_for_row_names():
    with pytest.raises(ReadError, match="Line 2 has 3 cells"):
        read("name,price\nkettle,1,5\nteapot,2,25\njug,3,5\n")


@pytest.mark.parametrize(("top", "left"), [(0, 0), (3, 2)])
def test_merged_cells_are_filled(top, left):
    def draw(_, sheet):
        sheet.merge_range(top, left, top, left + 2, "Stock list")
        sheet.merge_range(top + 1, left, top + 2, left, "region")
        sheet.merge_range(top + 1, left + 1, top + 1, left + 2, 2023)
        sheet.write_row(top + 2, left + 1, ["units", "sales"])
        for start, region in ((3, "North"), (8, "South")):
            sheet.merge_range(top + start, left, top + start + 4, left, region)
        for n in range(10):
            sheet.write_row(top + 3 + n, left + 1, [n * n, 7])

    source, rows = read(drawn(draw))
    assert source.names == ["region", "2023 units", "2023 sales"]
    assert rows == [["North" if n < 5 else "South", str(n * n), "7"] for n in range(10)]


@pytest.mark.parametrize(("top", "left"), [(0, 0), (2, 3)])
def test_merged_cells_of_an_open_document_are_filled(top, left):
    def cell(text, down=1, across=1):
        spans = f'table:number-rows-spanned="{down}" table:number-columns-spanned="{across}"'
        return f'<table:table-cell office:value-type="string" {spans}><text:p>{text}</text:p></table:table-cell>'

    def row(*cells, repeated=1):
        margin = f'<table:table-cell table:number-columns-repeated="{left}"/>' * bool(left)
        return f'<table:table-row table:number-rows-repeated="{repeated}">{margin}{"".join(cells)}</table:table-row>'

    covered = "<table:covered-table-cell/>"
    lines = [row("<table:table-cell/>", repeated=top)] * bool(top)
    lines += [row(cell("region", down=2), cell(2023, across=2), covered), row(covered, cell("units"), cell("sales"))]
    for n in range(10):
        lines.append(row(covered if n % 5 else cell("South" if n else "North", down=5), cell(n * n), cell(7)))
    lines.append(row(cell("West"), cell(3, across=2), covered, repeated=2))
    names = "".join(f' xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    notes = f'<table:table table:name="Notes">{row(cell("Read this", down=9))}</table:table>'
    sheets = f'<office:spreadsheet>{notes}<table:table table:name="Data">{"".join(lines)}</table:table>'
    content = f"<office:document-content{names}><office:body>{sheets}</office:spreadsheet></office:body>"
    files = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    source, rows = read(as_zip(files | {"content.xml": f"{content}</office:document-content>"}))
    assert source.names == ["region", "2023 units", "2023 sales"]
    assert rows == [["North" if n < 5 else "South", str(n * n), "7"] for n in range(10)] + [["West", "3", "3"]] * 2


@pytest.mark.parametrize(
    ("first", "lines", "chosen"), [("Sheet1", 12, "Data"), ("Read me", 200, "Data"), ("January", 30, "January")]
)
def test_the_data_is_preferred_to_a_sheet_of_notes(first, lines, chosen):
    notes = [["Note", "Text"], *([n, "A remark"] for n in range(lines))]
    assert read(as_workbook(**{first: notes, "Data": [HEADER, *ROWS]}))[0].layout.sheet == chosen


def test_durations_and_long_numbers_come_as_excel_shows_them():
    def draw(workbook, sheet):
        sheet.write_row(0, 0, ["elapsed", "card"])
        for line, seconds in enumerate([138735, 60, 0.25], 1):
            sheet.write_number(line, 0, seconds / 86400, workbook.add_format({"num_format": "[h]:mm:ss"}))
            sheet.write_number(line, 1, 1234567890123450000)

    assert read(drawn(draw))[1] == [[time, "1234567890123450000"] for time in ("38:32:15", "0:01:00", "0:00:00.25")]


@pytest.mark.parametrize("address", ["CQ1048576", "XFD9000", "XFD200"])
def test_a_stray_far_cell_is_left_out_before_the_sheet_is_allocated(address):
    def draw(_, sheet):
        for line, row in enumerate([HEADER, *ROWS]):
            sheet.write_row(line, 0, row)
        sheet.write(address, "oops")

    content = drawn(draw)
    assert without_stray_cells(zipfile.ZipFile(io.BytesIO(content)))[1] == [address]
    source, rows = read(content)
    assert (source.names, rows) == (HEADER, ROWS)
    assert address in source.notes[0]


def test_a_sheet_past_the_cell_limit_says_so():
    def draw(_, sheet):
        for line in (0, 1_000_000):
            sheet.write_row(line, 0, range(200))

    with pytest.raises(ReadError, match="limit of 100,000,000 cells"):
        read(drawn(draw))
