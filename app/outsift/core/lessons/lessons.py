"""Lessons: the rows that people judged, a sample of the other verdicts, and the kinds. They are plain JSON values.

Nothing fitted is kept, so any release can learn from them in its own way. NumPy only, as the web process makes them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.core.lessons.columns import NUMERIC, KnownColumn, Values
from outsift.core.names import name_key
from outsift.core.step import NO_KIND, Decider
from outsift.core.table import ColumnType

SAMPLE = 3000
"""The rows that are kept to learn from."""
SAMPLE_CHARACTERS = 1_000_000
"""Long rows are fewer, so that learning from them takes no longer."""
_COST = {ColumnType.VECTOR: 0.1, ColumnType.CATEGORY: 0.1}
"""Of a character, beside one of text."""
FEWEST = 300
OF_A_KIND = 8
"""So many rows of each kind are kept, however rare it is and however long ago it was met."""
MOST_JUDGED = 20_000
"""So many rows that people judged are kept beside the sample, the latest batch's first."""
PEOPLE = (Decider.ANNOTATORS, Decider.ADMIN)


@dataclass(frozen=True)
class TaughtKind:
    name: str
    belongs: bool
    decided: bool
    """An admin said so."""


@dataclass(frozen=True)
class Rows:
    """One entry a row in each list."""

    values: list[Values]
    """For each column, its values."""
    group: list[str]
    """Its `name_key`; blank without a group column."""
    outlier: list[bool]
    kind: list[int]
    """A place in the lessons' kinds, or NO_KIND."""
    decided_by: list[int]
    weight: list[float]
    """How many distinct rows it stands for. One with none is kept only so that nobody is asked about it again."""

    def __len__(self) -> int:
        return len(self.group)

    def take(self, places: Sequence[int]) -> Rows:
        lists = ([part[at] for at in places] for part in self._lists())
        return Rows([[column[at] for at in places] for column in self.values], *lists)

    def __add__(self, other: Rows) -> Rows:
        values = [ours + theirs for ours, theirs in zip(self.values, other.values, strict=True)]
        return Rows(values, *(ours + theirs for ours, theirs in zip(self._lists(), other._lists(), strict=True)))

    def _lists(self) -> list[Values]:
        return [getattr(self, part.name) for part in fields(self)[1:]]


@dataclass(frozen=True)
class Lessons:
    columns: list[KnownColumn]
    group_column: str | None
    kinds: list[TaughtKind]
    """Later batches only add to these, so a kind keeps its place through a series."""
    rows: Rows

    def __post_init__(self) -> None:
        rows = self.rows
        if len(rows.values) != len(self.columns) or any(len(part) != len(rows) for part in rows.values + rows._lists()):
            raise ValueError("The lists of rows differ in length.")
        if not self.columns or not any(rows.weight) or not all(0 <= weight < np.inf for weight in rows.weight):
            raise ValueError("There is nothing to learn from.")
        if not all(NO_KIND <= kind < len(self.kinds) for kind in rows.kind):
            raise ValueError("A row is of a kind that is not listed.")
        for column, values in zip(self.columns, rows.values, strict=True):
            if column.decimal_mark not in (".", ",") or not (column.type.describes or column.type in NUMERIC):
                raise ValueError("A column cannot be read.")
            if not set(map(type, values)) <= ({float, int, type(None)} if column.type in NUMERIC else {str}):
                raise ValueError("A value does not fit its column's type.")

    def as_json(self) -> dict[str, Any]:
        columns, kinds = list(map(vars, self.columns)), list(map(vars, self.kinds))
        return {"columns": columns, "group_column": self.group_column, "kinds": kinds, "rows": vars(self.rows)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Lessons:
        columns = [KnownColumn(**column | {"type": ColumnType(column["type"])}) for column in saved["columns"]]
        kinds = [TaughtKind(**kind) for kind in saved["kinds"]]
        return cls(columns, saved["group_column"], kinds, Rows(**saved["rows"]))

    @property
    def names(self) -> list[str]:
        """Of the columns that a table needs: the compared ones, and then the group column."""
        return [column.name for column in self.columns] + ([] if self.group_column is None else [self.group_column])

    def places_in(self, names: Sequence[str]) -> list[int]:
        """Where a table with these columns has each of those that it needs."""
        places = places_of(self.names, names)
        if missing := [name for name, place in zip(self.names, places, strict=True) if place is None]:
            raise MissingColumns(missing)
        return [place for place in places if place is not None]

    def keys(self, values: Sequence[Values], group: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """Equal for rows that people could not tell apart."""
        described = (part for column, part in zip(self.columns, values, strict=True) if column.type.describes)
        return zip(group, *described, strict=True)

    def after(self, earlier: Rows) -> Lessons:
        """With an earlier batch's rows. Of equal rows the later counts, unless people judged only the earlier."""
        rows = self.rows + earlier
        judged = np.isin(rows.decided_by, PEOPLE)
        keys, first = list(self.keys(rows.values, rows.group)), dict[object, int]()
        for place in np.argsort(~judged, kind="stable").tolist():
            first.setdefault(keys[place], place)
        weight = np.zeros(len(rows))
        np.maximum.at(weight, [first[key] for key in keys], rows.weight)
        typed = zip(self.columns, rows.values, strict=True)
        characters = sum(sum(map(len, cells)) * _COST.get(c.type, 1) for c, cells in typed if c.type not in NUMERIC)
        room = int(np.clip(SAMPLE_CHARACTERS * len(rows) / max(characters, 1), FEWEST, SAMPLE))
        weight = sample(weight, np.array(rows.outlier), np.array(rows.kind), judged, room)
        remembered = [place for place in first.values() if judged[place]][:MOST_JUDGED]
        kept = sorted({*np.flatnonzero(weight).tolist(), *remembered})
        return replace(self, rows=replace(rows, weight=weight.round(3).tolist()).take(kept))


class MissingColumns(ValueError):
    def __init__(self, names: Sequence[str]) -> None:
        listed = ", ".join(f"“{name}”" for name in names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
        super().__init__(f"The file lacks the column{'s' * (len(names) > 1)} {listed}, which the model was taught on.")


def places_of(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Case and spacing count only to tell two columns apart."""
    exact = {name: place for place, name in reversed(list(enumerate(names)))}
    loose = {name_key(name): place for name, place in exact.items() if name not in wanted}
    return [exact[name] if name in exact else loose.pop(name_key(name), None) for name in wanted]


def sample(
    weight: NDArray[np.float64],
    outlier: NDArray[np.bool_],
    kind: NDArray[np.integer],
    telling: NDArray[np.bool_],
    room: int = SAMPLE,
) -> NDArray[np.float64]:
    """New weights, of which about `room` are above 0, and which add up to about the same in any part of the rows.

    Outliers and `telling` rows may each fill a third of the room, and the other rows fill the rest.
    """
    chance = np.zeros(len(weight))
    for part, share in ((outlier, 1 / 3), (telling & ~outlier, 1 / 2), (~telling & ~outlier, 1)):
        part = part & (weight > 0)
        chance[part] = _in_proportion(weight[part], share * (room - chance.sum()))
    sizes = np.bincount(kind + 1, weight > 0)[kind + 1]
    chance = np.maximum(chance, (weight > 0) * np.minimum(1, OF_A_KIND / np.maximum(sizes, 1)))
    return np.where(np.random.default_rng(0).random(len(weight)) < chance, weight / np.maximum(chance, 1e-12), 0)


def _in_proportion(weight: NDArray[np.float64], room: float) -> NDArray[np.float64]:
    """Chances that add up to `room`, in proportion to the weights as far as they stay below 1."""
    if len(weight) <= room:
        return np.ones(len(weight))
    tails = np.sort(weight).cumsum()[::-1]
    return np.minimum(1, weight * ((room - np.arange(len(weight))) / tails).max())
