"""Judging rows by a saved model, for `outsift check` and `outsift.load` alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Refused
from outsift.batches import model_file
from outsift.core.lessons.lessons import MissingColumns
from outsift.core.lessons.predictor import ROWS_AT_ONCE, Predictor

Model = Predictor

_CHARACTERS_AT_ONCE = 4_000_000


class WrongColumns(Refused, ValueError):
    """The message names those that the table lacks."""


@dataclass(frozen=True)
class Judged:
    """Consecutive rows, with one entry for each in every array."""

    rows: Sequence[Sequence[str]]
    outlier: NDArray[np.bool_]
    score: NDArray[np.floating]
    """The chance of being an outlier."""
    unfamiliar: NDArray[np.bool_]
    """It is unlike anything that the model was taught, so its verdict is a guess."""
    kind_name: NDArray[np.object_]
    """Empty if the row is of no known kind."""
    decided_by: NDArray[np.int8]
    """A `Decider`: the people who judged an equal row, or else the model."""


def open_model(path: str | PathLike[str]) -> Model:
    """Raises `BadModel` for a damaged or foreign file, and OSError for one that cannot be read."""
    return Predictor(model_file.read(Path(path).read_bytes(), str(path)))


def judge(model: Model, names: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[Judged]:
    """Columns are matched by name, and further ones are left alone. `WrongColumns` is raised before any row is read."""
    try:
        places = model.lessons.places_in(names)
    except MissingColumns as error:
        raise WrongColumns(str(error)) from None
    return _judged(model, places, rows)


def _judged(model: Model, places: Sequence[int], rows: Iterable[Sequence[str]]) -> Iterator[Judged]:
    kind_names = np.array([*(kind.name for kind in model.lessons.kinds), ""], object)
    predict = model.for_one_table()
    for piece in _pieces(rows):
        found = predict([[row[place] for row in piece] for place in places])
        yield Judged(piece, found.outlier, found.score, found.unfamiliar, kind_names[found.kind], found.decided_by)


def _pieces(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    piece: list[Sequence[str]] = []
    characters = 0
    for row in rows:
        piece.append(row)
        characters += sum(map(len, row))
        if len(piece) == ROWS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
            yield piece
            piece, characters = [], 0
    if piece:
        yield piece
