"""A dataset as the methods see it: typed columns of cells, each cell as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from outsift.core.names import name_key


class ColumnType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TEXT = "text"
    TOKENS = "tokens"
    DATE = "date"
    ID = "id"
    IGNORED = "ignored"
    VECTOR = "vector"
    """The row's embedding, as a list of numbers."""
    SCORE = "score"
    """Another detector's score. Higher is more suspect."""
    LABEL = "label"
    """Whether the row is known to be an outlier or an inlier."""

    @property
    def describes(self) -> bool:
        """Whether a column of this type says anything about a row's kind."""
        return self not in (ColumnType.ID, ColumnType.IGNORED, ColumnType.SCORE, ColumnType.LABEL)

    @property
    def readable(self) -> bool:
        """Whether it describes the row to people too, so is shown to annotators by default and named in reasons."""
        return self.describes and self is not ColumnType.VECTOR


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
    """Each row's group, if there is a group column. That column is not among `columns`."""

    def grouped_by(self, name: str) -> Table:
        """Names that differ only in case or spacing are one group, which is spelt as in its first row."""
        cells = next(column.cells for column in self.columns if column.name == name)
        first: dict[str, str] = {}
        spelling = {cell: first.setdefault(name_key(cell), cell.strip()) for cell in dict.fromkeys(cells)}
        groups = [spelling[cell] for cell in cells]
        return Table(self.rows, tuple(column for column in self.columns if column.name != name), groups)
