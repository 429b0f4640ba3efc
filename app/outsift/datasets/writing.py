"""A table as CSV, Excel or Parquet, with nothing that a spreadsheet would run. The commands import this too."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Literal, cast, get_args

from outsift.base.errors import Refused
from outsift.datasets import parquet, xlsx

Format = Literal["csv", "xlsx", "parquet"]

_PIECE_CHARACTERS = 1 << 18
_SIGNS = "=+-@＝＋－＠"
_RISKY_START = frozenset(_SIGNS + " \t\r\n\0")
_FORMULA = re.compile(
    rf"[\t\r]|[\s\0]*(?![-+][$€£¥]?[\d.,]+(?:[eE][-+]?\d+)?\s?[%€]?\s*\Z|-\s*\Z)[{re.escape(_SIGNS)}]"
)


def format_of(output: Path, source: Path) -> Format:
    """For a command's output file, which is checked before work that may be long."""
    if (format := output.suffix.lower()[1:]) not in get_args(Format):
        raise Refused("The output's name must end in .csv, .xlsx or .parquet.")
    if not output.parent.is_dir():
        raise Refused(f"There is no directory {output.parent} for the output.")
    if output.exists() and source.exists() and output.samefile(source):
        raise Refused("The output would replace the file that is read. Choose another name.")
    return cast(Format, format)


def joined_header(theirs: Sequence[str], ours: Sequence[str]) -> list[str]:
    """If the file has a column of ours already, as an earlier export does, all of ours get the next free number."""
    taken = {name.casefold() for name in theirs}
    suffixes = chain([""], (f"_{number}" for number in count(2)))
    suffix = next(suffix for suffix in suffixes if taken.isdisjoint((name + suffix).casefold() for name in ours))
    return [*theirs, *(name + suffix for name in ours)]


def encode(header: Sequence[str], rows: Iterable[Sequence[object]], format: Format) -> Iterator[bytes]:
    """A file's bytes, piece by piece. None and NaN give empty cells."""
    texts = ([cell if isinstance(cell, str) else _as_text(cell) for cell in row] for row in rows)
    return {"csv": _csv, "xlsx": xlsx.encode, "parquet": parquet.encode}[format](header, texts)


def _as_text(value: object) -> str:
    return "" if value is None or value != value else str(value)


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    piece = io.StringIO()
    piece.write("\ufeff")  # or Excel takes UTF-8 for the local code page
    write = csv.writer(piece).writerow
    for row in chain([header], rows):
        write([f"'{cell}" if cell[:1] in _RISKY_START and _FORMULA.match(cell) else cell for cell in row])
        if piece.tell() > _PIECE_CHARACTERS:
            yield piece.getvalue().encode()
            piece.seek(0)
            piece.truncate()
    yield piece.getvalue().encode()
