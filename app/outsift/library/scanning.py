"""`outsift.scan`."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal, TypedDict, Unpack, overload

from narwhals.stable.v2.typing import IntoDataFrameT
from pydantic import ValidationError

from outsift.base.errors import Refused
from outsift.base.messages import describe_problems
from outsift.core.features.types import infer_type
from outsift.core.scan.own_vectors import USED
from outsift.core.table import Column, Table
from outsift.library import frames
from outsift.scans import offline
from outsift.scans.forms import MethodChoice


class Options(TypedDict, total=False):
    text: str
    folder: str
    vectors: offline.Vectors
    threshold: float
    method: Literal["calibrated", "kjnn"]
    k: int
    j: int
    p_star: float


@overload
def scan(frame: IntoDataFrameT, **options: Unpack[Options]) -> IntoDataFrameT: ...
@overload
def scan(frame: Mapping[str, Any], **options: Unpack[Options]) -> frames.Columns: ...
def scan(
    frame: Any,
    *,
    text: str | None = None,
    folder: str | None = None,
    vectors: offline.Vectors = None,
    threshold: float | None = None,
    **method: Any,
) -> Any:
    """Find the documents that are misfiled (Type M) or belong in no folder (Type O), with no server.

    Args:
        frame: A pandas or polars data frame, or a dict of columns, with a row for each document.
        text: The column of the documents' text. Guessed if left out.
        folder: The column of their folders or class labels. Guessed if left out.
        vectors: Your own embedding: a column's name, a matrix or an .npy file. By default, any column of vectors.
            False embeds the text in any case.
        threshold: Flag the documents that score above this, from 0 to 1.
        **method: `method`, `k`, `j` and `p_star`, as the command `outsift scan` takes them.

    Returns:
        A new frame of the same sort, with every row and the `outsift_` columns of the command's output.

    Raises:
        outsift.Refused: The data cannot be scanned. The message says why.
    """
    try:
        choice = MethodChoice.model_validate(method)
    except ValidationError as error:
        raise Refused(describe_problems(error.errors())) from None
    offline.check_threshold(threshold, choice)
    values = frames.columns_of(frame)
    cells = {name: frames.as_cells(column) for name, column in values.items()}
    if not (rows := len(next(iter(cells.values()), ()))):
        raise Refused("The frame has no rows.")
    table = Table(rows, tuple(Column(name, infer_type(name, column), column) for name, column in cells.items()))
    scanned = offline.scan_table(table, text, folder, vectors, choice, threshold)
    for note in scanned.result.notes:
        if note != USED:
            warnings.warn(note, stacklevel=2)

    # A folder is given back as the frame has it, so that it can be compared with that column, or take its place.
    folders = {cell.strip(): value for cell, value in zip(cells[scanned.folder], values[scanned.folder], strict=True)}
    added: frames.Columns = {}
    found = zip(*map(scanned.added_cells, range(rows)), strict=True)
    for ours, name, column in zip(offline.ADDED, scanned.header[len(cells) :], found, strict=True):
        if ours.endswith(("_score", "_confidence")):
            added[name] = list(map(float, column))
        else:
            added[name] = list(map(folders.get, column) if ours.endswith("_folder") else column)
    return frames.with_columns(frame, added)
