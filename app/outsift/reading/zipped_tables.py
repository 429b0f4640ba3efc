"""A ZIP that holds tables rather than documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from outsift.reading.archive import Member
from outsift.reading.document_text import reader_for
from outsift.reading.sheets import is_about_the_data
from outsift.reading.source import Layout, ReadError, Source

_SUFFIXES = {
    ".csv",
    ".tsv",
    ".tab",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
    ".json",
    ".jsonl",
    ".ndjson",
    ".parquet",
}
_SUFFIXES |= {".psv", ".dat", ".data", ".gz"}
_MOST_DOCUMENTS_BESIDE = 5
_WITHIN = " → "


def tables_among(files: Sequence[Member]) -> list[Member]:
    """The tables, the likeliest first, unless they are only attachments to a collection of documents."""
    tables = [file for file in files if file.path.suffix.lower() in _SUFFIXES]
    documents = [file for file in files if reader_for(file.path) and not is_about_the_data(file.path.stem)]
    if not tables:
        return documents if len(documents) == 1 and _is_delimited(documents[0]) else []
    if len(documents) > _MOST_DOCUMENTS_BESIDE or len({file.path.parent for file in documents}) > 1:
        return []
    return sorted(tables, key=lambda file: (is_about_the_data(file.path.stem), -file.size))


def read_zipped_table(tables: Sequence[Member], read: Callable[[Member, Layout], Source], layout: Layout) -> Source:
    """The tables are offered as sheets, and so are the sheets of the one that is read."""
    by_name = {str(table.path): table for table in tables}
    name, _, sheet = (layout.sheet or next(iter(by_name))).partition(_WITHIN)

    def choices(sheets: Sequence[str]) -> list[str]:
        return [*by_name, *(name + _WITHIN + sheet for sheet in sheets if len(sheets) > 1)]

    try:
        if name not in by_name:
            raise ReadError("The ZIP has no such table.")
        source = read(by_name[name], replace(layout, sheet=sheet or None))
    except ReadError as error:
        named = ReadError(f"{name}: {error}")
        named.sheets = choices(error.sheets)
        raise named from None
    found = name + (f"{_WITHIN}{source.layout.sheet}" if len(source.sheets) > 1 else "")
    source.layout, source.sheets = replace(source.layout, sheet=found), choices(source.sheets)
    if layout.sheet is None:
        source.notes.insert(0, f"Of the files in the ZIP, “{name}” was read.")
    return source


def _is_delimited(file: Member) -> bool:
    if file.path.suffix.lower() != ".txt":
        return False
    try:
        with file.open() as opened:
            lines = opened.read(1 << 16).splitlines()[:-1][:10]
    except Exception:  # reading it as a document will name the cause
        return False
    counts = ({line.count(separator) for line in lines} for separator in b"\t;|,")
    return len(lines) > 2 and any(len(alike) == 1 and alike != {0} for alike in counts)
