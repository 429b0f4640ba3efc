"""The same table, however it is packed."""

import bz2
import gzip
import io
import json
import lzma

import pytest
from arro3.core import Array, DataType, Field, Table
from arro3.io import write_parquet

from outsift.reading.source import Limits, ReadError
from tests.datasets.files import as_csv, as_workbook, as_zip, read

HEADER = ["item", "price"]
ROWS = [[f"crêpe & tea {n}", f"{n * n}.5"] for n in range(20)]
CSV = as_csv([HEADER, *ROWS]).encode()
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
WORKBOOK = as_workbook(Stock=[HEADER, *ROWS], Old=[["a", "b"], [1, 2]])


def parquet(**columns):
    write_parquet(Table.from_pydict(columns), content := io.BytesIO())
    return content.getvalue()


def markup(row, cell):
    lines = ("".join(cell.format(text.replace("&", "&amp;")) for text in cells) for cells in [HEADER, *ROWS])
    return "".join(map(row.format, lines))


HTML = f"<table>{markup('<tr>{}</tr>', '<td> {} </td>')}</table>"
PACKED = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "gzipped JSON Lines": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "ZIP with a README": as_zip({"README.txt": "About", "LICENSE": "", "a.csv": "a\n1", "data/stock.csv": CSV}),
    "ZIP of a workbook": as_zip({"stock.xlsx": WORKBOOK, "report.pdf": "x", "__MACOSX/._stock.xlsx": "x" * 9999}),
    "ZIP of a .txt": as_zip({"readme.md": "About", "stock.txt": CSV.replace(b",", b"\t")}),
    "JSON under a key": json.dumps({"links": [{"a": 1}], "data": {"items": RECORDS}}),
    "indented JSON": json.dumps({"version": 1, "items": RECORDS}, indent=2),
    "HTML fragment": f"<div>\n{HTML}</div>",
    "HTML in UTF-16": HTML.encode("utf-16"),
    "web page": f"<!DOCTYPE html><meta charset=latin1><table><tr><td>Menu<td>{HTML}</table>".encode("latin-1"),
    "Excel 2003 XML": '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet>'
    f"<Table>{markup('<Row>{}</Row>', '<Cell><Data>{}</Data></Cell>')}</Table></Worksheet></Workbook>",
    "Parquet": parquet(
        item=Array([row[0] for row in ROWS], DataType.string()),
        price=Array([float(row[1]) for row in ROWS], DataType.float32()),
    ),
}


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
def test_every_container_gives_the_same_cells(content):
    source, rows = read(content)
    assert (source.names, rows, source.progress()) == (HEADER, ROWS, 1)


@pytest.mark.parametrize("name", ["gzip", "bzip2", "xz", "Parquet", "ZIP of a workbook"])
def test_a_file_that_is_cut_short_is_called_damaged(name):
    with pytest.raises(ReadError, match="damaged"):
        read(PACKED[name][:-30])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(CSV * 5000), "Unpacked"),
        (as_zip({"a.csv": CSV * 5000}), "Unpacked"),
        (gzip.compress(gzip.compress(gzip.compress(CSV))), "several times"),
        ("<html><p>Sign in", "no table"),
        (as_zip({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}), "single Office document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, message):
    with pytest.raises(ReadError, match=message):
        read(content, Limits(unpacked_megabytes=1))


def test_any_table_or_sheet_in_a_zip_can_be_chosen():
    content = as_zip({"stock.xlsx": WORKBOOK, "small.csv": "x\n1\n"})
    assert read(content)[0].sheets == ["stock.xlsx", "small.csv", "stock.xlsx → Stock", "stock.xlsx → Old"]
    assert read(content, sheet="small.csv")[1] == [["1"]]
    assert read(content, sheet="stock.xlsx → Old")[1] == [["1", "2"]]


def test_an_index_beside_folders_of_documents_does_not_take_their_place():
    source, rows = read(as_zip({"index.csv": CSV, "a/1.txt": "One", "b/2.txt": "Two"}))
    assert (source.format, len(rows)) == ("documents", 2)


def test_spanned_cells_of_a_web_page_are_filled():
    rows = "<tr><td rowspan=2>North<td>1<td>a<br>b<tr><td>2<td>c<tr><td>South<td colspan=2>n/a"
    source, found = read(f"<table><tr><th colspan=9>Stock<tr><th>region<th>n<th>note{rows}</table>")
    assert source.names == ["region", "n", "note"]
    assert found == [["North", "1", "a\nb"], ["North", "2", "c"], ["South", "n/a", "n/a"]]


def test_parquets_own_types_become_text():
    whole = Array([9007199254740993123, None], DataType.int64())
    lists = Array([1, 2], DataType.int64()).cast(DataType.list(Field("item", DataType.int64())))
    moments = Array([1700000000, 0], DataType.int64()).cast(DataType.timestamp("s")).cast(DataType.timestamp("ms"))
    content = parquet(id=whole, tags=lists, at=moments, raw=Array([b"\xff", b"a"], DataType.binary()))
    assert read(content)[1] == [
        ["9007199254740993123", "[1]", "2023-11-14T22:13:20", "ff"],
        ["", "[2]", "1970-01-01T00:00:00", "a"],
    ]
