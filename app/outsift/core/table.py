"""A dataset as the methods see it: typed columns of cells, each cell as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class ColumnType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    TOKENS = "tokens"
    DATE = "date"
    ID = "id"
    IGNORED = "ignored"

    @property
    def describes(self) -> bool:
        """Whether a column of this type says anything about a row's kind."""
        return self not in (ColumnType.ID, ColumnType.IGNORED)


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    cells: Sequence[str]


@dataclass(frozen=True)
class Table:
    rows: int
    columns: tuple[Column, ...]
    groups: Sequence[str] | None = None
    """Each row's cell in the group column, if there is one. That column is not among `columns`."""

    def grouped_by(self, name: str) -> "Table":
        groups = next(column.cells for column in self.columns if column.name == name)
        return Table(self.rows, tuple(column for column in self.columns if column.name != name), groups)
