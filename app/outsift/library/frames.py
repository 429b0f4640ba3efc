"""Data frames in and out. pandas and polars are reached through narwhals, so neither is required."""

import os
from collections.abc import Container, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2.typing import IntoDataFrame

from outsift.base.errors import Refused
from outsift.core.features.vector_cells import vector_cell
from outsift.reading.json_lines import as_json
from outsift.reading.text import storable

type Columns = dict[str, list[Any]]
type Data = IntoDataFrame | Mapping[str, Any]
"""A data frame, or a dict of columns."""
type FilePath = str | os.PathLike[str]
type Library = Literal["pandas", "polars", "dict"]


def names_of(data: Data) -> list[str]:
    return list(map(str, data if isinstance(data, Mapping) else _frame(data).columns))


def is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def columns_of(data: Data, names: Container[str] | None = None) -> Columns:
    """Those of these columns that it has, or all, as Python's values. A missing value is None or NaN."""
    given = data.items() if isinstance(data, Mapping) else _frame(data).to_dict().items()
    columns = {str(name): _values(column) for name, column in given if names is None or str(name) in names}
    if len(set(map(len, columns.values()))) > 1:
        raise Refused("The columns must all be of one length.")
    return columns


def as_cells(values: Sequence[Any]) -> list[str]:
    """A column as a file would hold it. pandas turns whole numbers with a gap into floats, which is undone here."""
    if all(
        value.is_integer() and abs(value) < 2**53 for value in values if isinstance(value, float) and value == value
    ):
        values = [int(value) if isinstance(value, float) and value == value else value for value in values]
    return [value if isinstance(value, str) and value.isascii() else _as_cell(value) for value in values]


def with_columns(data: Data, added: Columns) -> Any:
    """A new frame of the same library, with the same index."""
    if isinstance(data, Mapping):
        return columns_of(data) | added
    frame = _frame(data)
    series = (nw.new_series(name, values, backend=frame.implementation) for name, values in added.items())
    return frame.with_columns(*series).to_native()


def library_of(data: Data) -> Library | None:
    if isinstance(data, Mapping):
        return "dict"
    implementation = _frame(data).implementation
    return "pandas" if implementation.is_pandas() else "polars" if implementation.is_polars() else None


def from_arrow(table: Any, library: Library | None) -> Any:
    """With no library named: pandas, or else polars, or else a dict of lists, by what is installed."""
    library = library or ("pandas" if find_spec("pandas") else "polars" if find_spec("polars") else "dict")
    if library == "polars":
        import polars

        return polars.DataFrame(table)
    columns = {name: table[name].to_pylist() for name in table.column_names}  # pandas reads Arrow only with pyarrow
    return columns if library == "dict" else nw.from_dict(columns, backend=library).to_native()


def _frame(data: Any) -> nw.DataFrame[Any]:
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise Refused("Two columns have the same name. Rename one.") from None
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("Expected a data frame, not a lazy one. Call its collect() first.")
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(f"Expected a pandas or polars data frame or a dict of columns, not {type(data).__name__}.")
    return frame


def _values(column: Any) -> list[Any]:
    series = nw.from_native(column, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series):
        return column.tolist() if isinstance(column, np.ndarray) and column.ndim == 1 else list(column)
    # Python's floats would give a float32 nine digits that it never had.
    values = list(series.to_numpy()) if _is_single(series.dtype) else series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()).tolist():
        values[row] = None
    return values


def _is_single(dtype: Any) -> bool:
    return (dtype.inner if isinstance(dtype, nw.List | nw.Array) else dtype) == nw.Float32


def _as_cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case str():
            return storable(value)
        case float() | np.floating():
            return "" if value != value else str(value)
        case np.ndarray() if value.dtype.kind == "f":
            return vector_cell(value)
        case np.ndarray():
            return _as_cell(value.tolist())
        case list() | tuple() if (
            value
            and isinstance(value[0], float | np.floating)
            and all(isinstance(item, float | np.floating) for item in value)
        ):
            return vector_cell(np.array(value))
        case list() | tuple() | dict():
            return storable(as_json(value))
    return storable(str(value))
