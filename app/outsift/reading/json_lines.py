"""JSON Lines: one object a line, whose keys are the columns. A small array of them is read too, also under a key."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from outsift.reading import text
from outsift.reading.header import column_names
from outsift.reading.source import MEGABYTE, Layout, Limits, ReadError, Source

_START = re.compile(r'\s*(\{\s*("[^"]*"\s*:|\}\s*$|$)|\[\s*(\{|$))')
_NO_DATA = re.compile(r"\s*(#|//|```|$)")
_LARGEST_ARRAY = 30 * MEGABYTE
_LARGEST_LONE_OBJECT = 500
"""In bytes. A larger one is a table in some other shape, such as an array for each column."""


class _Number(str):
    """A number as it was typed, which a float would round."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False)


def is_json(lines: Iterator[str]) -> bool:
    return bool(_START.match(next((line for line in islice(lines, 100) if not _NO_DATA.match(line)), "")))


def read_json_lines(file: IO[bytes], size: int, encoding: str, limits: Limits) -> Source:
    """Reads the file twice, since the last line may bring a new column."""
    keys: dict[str, str] = {}
    count = 0
    for count, cells in enumerate(_rows(text.lines(file, encoding), size), 1):
        keys |= cells
        limits.check_columns(len(keys))
        limits.check_rows(count)
    if count == 1 and size > _LARGEST_LONE_OBJECT:
        raise ReadError("The file is one JSON object, and holds no list of records. Save it as JSON Lines.")
    rows = ([cells.get(key, "") for key in keys] for cells in _rows(text.lines(file, encoding), size))
    return Source("json_lines", Layout(encoding), lambda: file.tell() / size, column_names(list(keys)), rows)


def _rows(lines: Iterator[str], size: int) -> Iterator[dict[str, str]]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if not _NO_DATA.match(line))
    first = list(islice(filled, 2))
    # One value fills the file if there is no second line, or if that does not start a record of its own.
    whole = len(first) < 2 or first[0][1].lstrip()[0] == "[" or not first[0][1].rstrip().endswith("}")
    if whole and first:
        if size > _LARGEST_ARRAY:
            raise ReadError(f"A JSON array is read up to {_LARGEST_ARRAY // MEGABYTE} MB. Save it as JSON Lines.")
        gap = "\n" * (first[-1][0] - first[0][0] - 1)
        first = [(first[0][0], gap.join(line for _, line in first) + "".join(lines))]
    for number, line in chain(first, filled):
        try:
            value = _DECODER.decode(line.rstrip())
            records = value if isinstance(value, list) else (whole and _records_within(value)) or [value]
            rows = [_flatten(item, "", {}) for item in records]
        except json.JSONDecodeError as error:
            raise _not_rows(number + error.lineno - 1, f"{error.msg} (character {error.colno:,})") from None
        except (ValueError, RecursionError) as error:
            raise _not_rows(number, str(error)) from None
        if "\\ud" in line or "\\uD" in line:  # half of an emoji, as in a truncated post
            rows = [{text.storable(key): text.storable(cell) for key, cell in cells.items()} for cells in rows]
        yield from filter(None, rows)


def _records_within(value: Any) -> list[Any]:
    """The longest list of objects under an object's keys, at any depth, as in {"data": {"items": [...]}}."""
    if isinstance(value, dict):
        return max(map(_records_within, value.values()), key=len, default=[])
    return value if isinstance(value, list) and all(isinstance(item, dict) for item in value) else []


def _not_rows(line: int, cause: str) -> ReadError:
    return ReadError(f"Line {line:,} cannot be read as JSON: {cause}. Write one whole object on each line.")


def _flatten(value: Any, prefix: str, cells: dict[str, str]) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError("a row is not an object")
    for key, item in value.items():
        if isinstance(item, dict):
            _flatten(item, f"{prefix}{key}.", cells)
        elif prefix + key in cells:
            raise ValueError(f"two of its keys make the column {prefix + key!a}")
        else:
            cells[prefix + key] = str(item) if isinstance(item, str) else "" if item is None else as_json(item)
    return cells


def as_json(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(key)}: {as_json(item)}" for key, item in value.items()) + "}"
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False, default=str)
