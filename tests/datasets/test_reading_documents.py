import base64
import io
import struct
import warnings
import zipfile
import zlib
from email.message import EmailMessage

import docx
import pypdf
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from outsift.core.table import Column
from outsift.reading.files import open_path, read_table
from outsift.reading.source import Limits, ReadError
from outsift.scans.columns import guess
from tests.datasets.files import as_zip, read


def pdf(text, password=None, font_program=None):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    if font_program:
        program = DecodedStreamObject()
        program[NameObject("/Subtype")] = NameObject("/Type1C")
        program.set_data(font_program)
        font[NameObject("/BaseFont")] = NameObject("/Subset")
        font[NameObject("/FontDescriptor")] = DictionaryObject({NameObject("/FontFile3"): program})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F"): font})})
    stream = DecodedStreamObject()
    stream.set_data(f"BT /F 12 Tf 10 10 Td ({text}) Tj ET".encode())
    page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def word():
    document = docx.Document()
    document.add_paragraph("Minutes")
    document.add_table(1, 1).cell(0, 0).text = "In a table"
    document.save(content := io.BytesIO())
    return content.getvalue()


def mail():
    message = EmailMessage()
    message["Subject"] = "Grüße"
    message.set_content("<p>Schöne <b>Tage</b></p>", subtype="html", charset="iso-8859-1")
    message.add_attachment(b"\0\1", maintype="application", subtype="octet-stream")
    return message.as_bytes()


def test_every_type_of_document_gives_its_text_and_folder():
    files = {
        "all/a/1.txt": "Le café est très bon à Noël".encode("cp1252"),
        "all/a/2.MD": "# Title".encode("utf-16"),
        "all/a/3.txt": "",
        "all/b/1.html": "<title>T</title><style>p{}</style><p>O<b>n</b>e &amp; all</p><p>Two</p><script>x()</script>",
        "all/b/2.eml": mail(),
        "all/b/c/1.docx": word(),
        "all/top.pdf": pdf("An invoice"),
        "all/.DS_Store": "\0",
        "__MACOSX/all/a/._1.txt": "\0",
    }
    source, rows = read(as_zip(files))
    assert (source.names, source.unreadable) == (["path", "folder", "text", "top_folder"], [])
    assert [row[3] for row in rows] == [*"aaabbb", "(top level)"]
    assert [row[:3] for row in rows] == [
        ["all/a/1.txt", "a", "Le café est très bon à Noël"],
        ["all/a/2.MD", "a", "# Title"],
        ["all/a/3.txt", "a", ""],
        ["all/b/1.html", "b", "T\nOne & all\nTwo"],
        ["all/b/2.eml", "b", "Grüße\n\nSchöne Tage"],
        ["all/b/c/1.docx", "b/c", "Minutes\nIn a table"],
        ["all/top.pdf", "(top level)", "An invoice"],
    ]


def test_no_text_is_lost_to_tracked_changes_a_declared_charset_a_blank_part_or_an_owner_password():
    document = docx.Document()
    paragraph = document.add_paragraph("Start")
    inserted = docx.oxml.OxmlElement("w:ins")
    inserted.append(paragraph.add_run(" and more").element)
    paragraph._p.append(inserted)
    document.save(tracked := io.BytesIO())
    message = EmailMessage()
    message.set_content(" ")
    message.add_alternative("<p>Only here</p>", subtype="html")
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf("No editing")))
    writer.encrypt("", "owner", algorithm="AES-256")
    writer.write(restricted := io.BytesIO())
    files = {
        "1.docx": tracked.getvalue(),
        "2.html": '<meta charset="windows-1250"><p>Łódź</p>'.encode("cp1250"),
        "3.eml": message.as_bytes(),
        "4.pdf": restricted.getvalue(),
    }
    assert [row[2] for row in read(as_zip(files))[1]] == ["Start and more", "Łódź", "Only here", "No editing"]


@pytest.mark.parametrize(
    ("subfolder", "column"),
    [
        (lambda top, n: 2020 + n % 3, "top_folder"),
        (lambda top, n: f"{top}{n}", "top_folder"),
        (lambda top, n: f"{top}{n % 3}", "folder"),
    ],
)
def test_years_and_cases_are_not_proposed_as_folders_but_subtopics_are(subfolder, column):
    source, rows = read(as_zip({f"{top}/{subfolder(top, n)}/{n}.txt": "x" for top in "abc" for n in range(30)}))
    columns = map(Column, source.names, source.types.values(), zip(*rows, strict=True), strict=True)
    assert guess(list(columns)) == ("text", column)


def test_a_linked_folder_is_listed_as_left_out(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.txt").write_text("One")
    (tmp_path / "b").symlink_to(tmp_path / "a")
    with open_path(tmp_path) as source:
        assert (len(list(source.rows)), source.unreadable) == (1, [("b", "Links to folders are not followed.")])


def test_unreadable_files_are_listed_and_the_rest_go_on():
    bad = {"a/1.docx": "not Word", "a/2.jpg": "x", "a/3.pdf": pdf(""), "a/4.pdf": pdf("x", "secret")}
    source, rows = read(as_zip(bad | {"a/5.txt": "Fine"}))
    assert rows == [["a/5.txt", "a", "Fine"]]
    assert [path for path, _ in source.unreadable] == list(bad)
    for (_, reason), cause in zip(source.unreadable, ["as .docx", ".jpg", "no text", "password"], strict=True):
        assert cause in reason


def test_names_in_utf8_are_read_even_if_the_archive_does_not_say_so():
    content = as_zip({"Vertr__ge/1.txt": "x", "b/1.txt": "y"}).replace(b"__", "ä".encode())
    assert read(content)[1][0][1] == "Verträge"


@pytest.mark.parametrize(("folder", "encoding"), [("Verträge", "cp850"), ("Договоры", "cp866"), ("契約書", "cp932")])
def test_names_in_a_dos_code_page_are_read(folder, encoding):
    blank = b"_" * len(folder.encode(encoding))
    content = as_zip({f"{blank.decode()}/1.txt": "x", "b/1.txt": "y"}).replace(blank, folder.encode(encoding))
    assert {row[1] for row in read(content)[1]} == {folder, "b"}


def test_names_in_the_unicode_path_field_keep_folders_apart():
    files = {}
    for name in ("契約書/1.txt", "Иск/1.txt"):
        entry = zipfile.ZipInfo(name.encode("ascii", "replace").decode())
        field = struct.pack("<BL", 1, zlib.crc32(entry.filename.encode())) + name.encode()
        entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
        files[entry] = name
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive, warnings.catch_warnings(action="ignore"):
        for entry, text in files.items():
            archive.writestr(entry, text)
    assert read(content.getvalue())[1] == [
        ["Иск/1.txt", "Иск", "Иск/1.txt"],
        ["契約書/1.txt", "契約書", "契約書/1.txt"],
    ]


def test_a_chosen_encoding_applies_to_the_text_files_that_are_not_unicode():
    words = "Rīgā šodien līst"
    content = as_zip({"a/1.txt": words.encode("cp1257"), "b/2.txt": words})
    assert "choose an encoding" in read(content)[0].notes[0]
    source, rows = read(content, encoding="cp1257")
    assert ([row[2] for row in rows], source.notes) == ([words, words], [])


@pytest.mark.parametrize(
    ("label", "encoding", "words"),
    [
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("gb2312", "gbk", "朱镕基"),
        ("shift_jis", "cp932", "①髙橋"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("us-ascii", "utf-8", "café"),
        ("unknown-8bit", "utf-8", "café"),
    ],
)
def test_a_charset_label_means_what_it_means_to_a_browser(label, encoding, words):
    raw = words.encode(encoding)
    head = f"Subject: Re: =?{label}?B?{base64.b64encode(raw).decode()}?=\nContent-Type: text/plain; charset={label}\n\n"
    files = {"1.eml": head.encode() + raw, "2.html": f"<meta charset={label}><p>".encode() + raw}
    assert [row[2] for row in read(as_zip(files))[1]] == [f"Re: {words}\n\n{words}", words]


def test_open_documents_rich_text_and_text_with_no_extension_are_read():
    body = "<t:h>Lease</t:h><t:p>of<t:s/>the <t:span>fl</t:span>at<o:annotation><t:p>Hm</t:p></o:annotation></t:p>"
    spaces = "urn:oasis:names:tc:opendocument:xmlns"
    odt = f'<o:c xmlns:o="{spaces}:office:1.0" xmlns:t="{spaces}:text:1.0"><o:body>{body}</o:body></o:c>'
    files = {
        "1.odt": as_zip({"content.xml": odt}),
        "2.rtf": r"{\rtf1\ansi\ansicpg1251 \'c4\'e0 \u-10179?\u-8704?\par}",
        "3": "Plain",
        "4.": "Also",
        "5": bytes(range(32)),
    }
    source, rows = read(as_zip(files))
    assert [row[2] for row in rows] == ["Lease\nof the flat", "Да 😀", "Plain", "Also"]
    assert source.unreadable == [("5", "It is not text.")]


def test_a_pdf_whose_font_has_its_own_encoding_gives_letters_and_no_control_characters():
    glyphs = [".notdef", "t", "e", "a"]
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(glyphs)
    builder.setupCFF("Subset", {}, {glyph: T2CharStringPen(500, None).getCharString() for glyph in glyphs}, {})
    builder.font["CFF "].cff[0].Encoding = glyphs + [".notdef"] * 252
    content = pdf("\1\2\3", font_program=builder.font["CFF "].compile(builder.font))
    assert read(as_zip({"a/1.pdf": content}))[1][0][2] == "tea"


def test_a_text_box_is_read_once():
    document = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    spaces = f'{docx.oxml.ns.nsdecls("w")} xmlns:m="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    both = f"<m:AlternateContent {spaces}><m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback></m:AlternateContent>"
    document.add_paragraph("Start").add_run().element.append(docx.oxml.parse_xml(both))
    document.save(content := io.BytesIO())
    assert read(as_zip({"1.docx": content.getvalue()}))[1][0][2] == "Start\nBoxed"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"\xd0\xcf\x11\xe0", "old .doc"),
        (as_zip({"_rels/.rels": "http://purl.oclc.org/ooxml/officeDocument/relationships/officeDocument"}), "Strict"),
    ],
    ids=["encrypted", "old", "strict"],
)
def test_a_word_file_that_cannot_be_read_gives_its_true_cause(content, cause):
    with pytest.raises(ReadError, match=cause):
        read(as_zip({"1.docx": content}))


@pytest.mark.parametrize("name", ["a/1.txt", "table.csv", "xl/workbook.xml"])
def test_deflate64_is_named(name):
    content = bytearray(as_zip({name: "x"}))
    content[content.index(b"PK\1\2") + 10] = 9
    with pytest.raises(ReadError, match="Deflate64"):
        read(bytes(content))


def test_a_directory_reads_as_its_archive_does(tmp_path):
    files = {"a/1.txt": "One", "b/2.txt": "Two", ".git/3.txt": "Three"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    cells = [column.cells for column in read_table(tmp_path).columns]
    assert list(map(list, zip(*cells, strict=True))) == read(as_zip(files))[1]


@pytest.mark.parametrize(
    ("files", "limits", "message"),
    [
        ({"a.txt": "x", "b.txt": "y"}, Limits(documents=1), "limit of 1 files"),
        ({"a.txt": "x" * 2_000_000}, Limits(unpacked_megabytes=1), "Unpacked"),
        ({"photo.jpg": "x"}, None, "no documents"),
        ({"a.docx": "x"}, None, "No document could be read. a.docx"),
    ],
)
def test_a_refusal_names_the_cause(files, limits, message):
    with pytest.raises(ReadError, match=message):
        read(as_zip(files), limits)
