"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Iterator
from typing import IO, Any

from app.datasets.reading import text
from app.datasets.reading.header import column_names
from app.datasets.reading.source import Layout, Limits, ReadError, Source


class _Number(str):
    """A number as it was typed, which a float would round."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number, strict=False)


def read_json_lines(file: IO[bytes], size: int, encoding: str, limits: Limits) -> Source:
    """Reads the file twice, since the last line may bring a new column."""
    keys: dict[str, str] = {}
    for count, cells in enumerate(_objects(file, encoding), 1):
        keys |= cells
        limits.check_columns(len(keys))
        limits.check_rows(count)
    rows = ([cells.get(key, "") for key in keys] for cells in _objects(file, encoding))
    return Source("json_lines", Layout(encoding), lambda: file.tell() / size, column_names(list(keys)), rows)


def _objects(file: IO[bytes], encoding: str) -> Iterator[dict[str, str]]:
    for number, line in enumerate(text.lines(file, encoding), 1):
        if line.isspace():
            continue
        try:
            value = _DECODER.decode(line)
            if not isinstance(value, dict):
                raise ValueError("it does not start with {")
            cells = _flatten(value, "", {})
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            raise ReadError(
                f"Line {number:,} is not a JSON object: {cause}. JSON Lines has one whole object on each line."
            ) from None
        if "\\ud" in line or "\\uD" in line:
            cells = {_whole_characters(key): _whole_characters(cell) for key, cell in cells.items()}
        if cells:
            yield cells


def _flatten(value: dict[str, Any], prefix: str, cells: dict[str, str]) -> dict[str, str]:
    for key, item in value.items():
        if isinstance(item, dict):
            _flatten(item, f"{prefix}{key}.", cells)
        elif prefix + key in cells:
            raise ValueError(f"two of its keys make the column {prefix + key!a}")
        else:
            cells[prefix + key] = str(item) if isinstance(item, str) else "" if item is None else _as_json(item)
    return cells


def _as_json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    return str(value) if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)


def _whole_characters(cell: str) -> str:
    """JSON can spell half of an emoji, as in a truncated post, and UTF-8 cannot."""
    return cell.encode(errors="replace").decode()
