"""Made-up files, built in memory."""

import csv
import io
import zipfile

import xlsxwriter

from outsift.reading.files import open_file
from outsift.reading.source import Layout, Limits


def read(content, limits=None, **layout):
    """The opened source and its rows."""
    content = content.encode() if isinstance(content, str) else content
    source = open_file(io.BytesIO(content), Layout(**layout), limits or Limits())
    return source, list(source.rows)


def as_csv(rows, separator=",", line_end="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def as_workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "d/m/yyyy", "in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def as_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return content.getvalue()
