"""Guessing which column holds the documents and which their folders."""

from collections.abc import Sequence

from outsift.base.errors import Refused
from outsift.core.features.words import words
from outsift.core.table import Column, ColumnType
from outsift.reading.documents import FIRST_LEVEL

_SAMPLE = 100
_FOLDER_WORDS = {"folder", "category", "label", "class", "topic", "intent", "section", "department", "group", "type"}


def sample_rows(rows: int) -> range:
    return range(0, rows, max(1, rows // _SAMPLE))


def guess(sample: Sequence[Column], text: str | None = None, folder: str | None = None) -> tuple[str, str]:
    """The names of the text column and the folder column, where they are not given."""
    if len(sample) < 2:
        raise Refused("A scan needs a column of text and a column of folders, and this table has only one column.")
    text = text or max((column for column in sample if column.name != folder), key=_fit_as_text).name
    others = [column for column in sample if column.name != text]
    if not folder:
        best = max(others, key=_fit_as_folder)
        has_first_level = any(column.name == FIRST_LEVEL for column in others)
        folder = FIRST_LEVEL if has_first_level and _subfolders_are_no_topics(best.cells) else best.name
    return text, folder


def _subfolders_are_no_topics(paths: Sequence[str]) -> bool:
    """As when each holds a document or two, or the same names, such as years, recur in different folders."""
    folders = set(paths)
    below = [path.partition("/")[2] for path in folders if "/" in path]
    return len(folders) > len(paths) / 2 or len(set(below)) <= len(below) / 2


def check(names: Sequence[str], text: str, folder: str) -> None:
    for name in (text, folder):
        if name not in names:
            raise Refused(f"There is no column “{name}”. The columns are: {', '.join(names[:30])}.")
    if text == folder:
        raise Refused("The text and the folder must come from different columns.")


def _fit_as_text(column: Column) -> tuple[bool, bool, int]:
    return column.name.casefold() == "text", column.type.readable, sum(map(len, set(column.cells)))


def _fit_as_folder(column: Column) -> tuple[bool | int, ...]:
    distinct = len(set(column.cells))
    return (
        column.name.casefold() == "folder",
        distinct > 1 and not _FOLDER_WORDS.isdisjoint(words(column.name)),
        distinct > 1 and column.type is ColumnType.CATEGORY,
        1 < distinct < len(column.cells),
        -distinct,
    )
