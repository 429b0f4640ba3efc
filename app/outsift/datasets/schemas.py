"""What the API takes and gives."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from outsift.base.fields import BlankIsNone, Id, Name
from outsift.core.table import ColumnType
from outsift.datasets.columns import DatasetColumn, Spelling
from outsift.datasets.models import Status
from outsift.reading.source import Layout
from outsift.reading.text import ENCODINGS


class Row(BaseModel):
    row: int
    """The position among the file's data rows, from 0."""
    values: list[str]


class RowList(BaseModel):
    rows: list[Row]


class Created(BaseModel):
    id: int


class DatasetSummary(BaseModel, from_attributes=True):
    id: int
    name: str
    created_at: datetime
    status: Status
    error: str | None
    rows: int


class DatasetList(BaseModel):
    datasets: list[DatasetSummary]


class DatasetOut(DatasetSummary):
    progress: float
    columns: list[DatasetColumn]
    format: str | None
    layout: Layout
    sheets: list[str]
    notes: list[str]
    unreadable_count: int
    in_use: bool


class DatasetChange(BaseModel, extra="forbid"):
    name: Name | None = None
    types: dict[str, ColumnType] = Field(default={}, description="New types, by column name.")
    spellings: dict[str, Spelling] = Field(default={}, description="How to read numbers, dates or flags.")


class LayoutChoice(BaseModel, extra="forbid"):
    """What is left out is worked out from the file."""

    encoding: Annotated[Literal[tuple(ENCODINGS)] | None, BlankIsNone] = None  # type: ignore[valid-type]
    separator: Annotated[Annotated[str, Field(pattern=r'^[^"\r\n\x00]$')] | None, BlankIsNone] = None
    sheet: Annotated[Annotated[str, Field(pattern=r"^[^\x00]{1,200}$")] | None, BlankIsNone] = None
    header_row: Annotated[Id | None, BlankIsNone] = Field(None, description="A line number, from 1; 0 for no header.")
    header_lines: Annotated[Annotated[int, Field(ge=1, le=20)] | None, BlankIsNone] = Field(
        None, description="How many lines from there are joined into the column names."
    )
    keep_summaries: bool = Field(False, description="Keep units, totals and footnotes as rows.")

    def layout(self) -> Layout:
        return Layout(**self.model_dump())
