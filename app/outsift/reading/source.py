"""What every reader takes and gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from outsift.core.table import ColumnType

Format = Literal["delimited", "workbook", "json_lines", "parquet", "documents"]
Record = tuple[int, list[str]]
"""A line of a file, or a row of a sheet: its number, from 1, and its cells."""

MEGABYTE = 1 << 20


class ReadError(Exception):
    """A file cannot be read. The message is for the person who chose it, and names the cause."""

    sheets: Sequence[str] = ()
    """A workbook's sheets, of which another may do."""


@dataclass(frozen=True)
class Limits:
    file_megabytes: int = 2048
    rows: int = 5_000_000
    columns: int = 2000
    unpacked_megabytes: int = 4096
    documents: int = 500_000

    def check_size(self, size: int) -> None:
        if size > self.file_megabytes * MEGABYTE:
            raise ReadError(f"The file is larger than the limit of {self.file_megabytes:,} MB.")

    def check_rows(self, rows: int) -> None:
        if rows > self.rows:
            raise ReadError(f"The file has more than the limit of {self.rows:,} rows.")

    def check_columns(self, columns: int) -> None:
        if columns > self.columns:
            raise ReadError(f"The file has {columns:,} columns, more than the limit of {self.columns:,}.")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_megabytes * MEGABYTE:
            raise ReadError(f"Unpacked, the contents are larger than the limit of {self.unpacked_megabytes:,} MB.")

    def check_documents(self, files: int) -> None:
        if files > self.documents:
            raise ReadError(f"There are more than the limit of {self.documents:,} files.")


@dataclass(frozen=True)
class Layout:
    """How a file is laid out. What is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """The line that holds the column names, from 1; 0 if there is none."""
    header_lines: int | None = None
    """How many lines from there are joined into the names."""
    keep_summaries: bool = False
    """Whether units, totals and footnotes stay as rows."""


@dataclass
class Source:
    """An opened file. `rows` can be read once; `notes` and `unreadable` are complete when it has been."""

    format: Format
    layout: Layout
    progress: Callable[[], float]
    names: list[str] = field(default_factory=list)
    rows: Iterator[list[str]] = field(default_factory=lambda: iter(()))
    types: dict[str, ColumnType] = field(default_factory=dict)
    """By name, the types that the format fixes. The others are guessed."""
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    """Each file that was left out of a collection of documents: its path and the reason."""
