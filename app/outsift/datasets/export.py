"""Tables as downloads."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import StreamingResponse

from outsift.datasets.models import Dataset
from outsift.datasets.rows import stream
from outsift.datasets.writing import Format, encode, joined_header

# The routes that offer downloads need nothing else.
__all__ = ["Format", "encode", "joined_header"]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


class XlsxResponse(StreamingResponse):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class ParquetResponse(StreamingResponse):
    media_type = "application/vnd.apache.parquet"


def attachment(filename: str, extension: str) -> dict[str, str]:
    """The header that has a browser save a reply."""
    stem = re.sub(r'[\x00-\x1f\\/:*?"<>|]+', "_", filename.removesuffix(f".{extension}")).strip(". ")[:150] or "export"
    name = f"{stem}.{extension}"
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": disposition}


def download(filename: str, header: Sequence[str], rows: Iterable[Sequence[object]], format: Format) -> Response:
    """The format's extension is added to the file's name. `rows` is read while the reply is sent."""
    response = {"csv": CsvResponse, "xlsx": XlsxResponse, "parquet": ParquetResponse}[format]
    return response(encode(header, rows, format), headers=attachment(filename, format))


def download_rows(
    dataset: Dataset,
    filename: str,
    positions: Iterable[int],
    ours: Sequence[str],
    values: Callable[[int], Sequence[object]],
    format: Format,
) -> Response:
    """The file's own columns, then ours: `values` gives their cells for a row's position."""
    rows = ([*cells, *values(position)] for position, cells in stream(dataset, positions))
    return download(filename, joined_header(dataset.names, ours), rows, format)
