"""`outsift.load`: a session's model as a detector in PyOD's manner."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, overload

import numpy as np
from narwhals.stable.v2.typing import IntoDataFrameT
from numpy.typing import NDArray

from outsift.batches.checking import Model, WrongColumns, judge, open_model
from outsift.core.lessons.lessons import MissingColumns
from outsift.core.step import Decider
from outsift.core.table import ColumnType
from outsift.datasets.writing import joined_header
from outsift.library import frames

type Samples = frames.Data | NDArray[Any]

_FOUND = {"outlier": bool, "unfamiliar": bool, "score": float, "kind_name": object, "decided_by": np.int8}
_ADDED = [f"outsift_{name}" for name in ("verdict", "unfamiliar", "score", "kind_name", "decided_by")]
_DECIDERS = np.array([decider.name.lower() for decider in Decider])


def load(path: frames.FilePath) -> Detector:
    """Open a model that was downloaded from a session. A damaged or foreign file raises `outsift.Refused`."""
    return Detector(open_model(path))


class Detector:
    """Judges rows as `outsift check` does. It has been fitted by a session's people, so it has no `fit`.

    Rows come as a data frame or a dict of columns, matched by name, or as a matrix of `feature_names_in_`.
    """

    threshold_ = 0.5
    """A row whose score is above this is an outlier."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.feature_names_in_: list[str] = model.lessons.names

    def __repr__(self) -> str:
        return f"<Detector of {', '.join(self.feature_names_in_)}>"

    def predict(self, X: Samples) -> NDArray[np.int_]:
        """1 for an outlier and 0 for an inlier."""
        return self._judge(X)["outlier"].astype(int)

    def decision_function(self, X: Samples) -> NDArray[np.float64]:
        """Each row's chance of being an outlier."""
        return self._judge(X)["score"]

    def predict_proba(self, X: Samples) -> NDArray[np.float64]:
        """Two columns: the chances of being an inlier and an outlier."""
        score = self.decision_function(X)
        return np.column_stack([1 - score, score])

    @overload
    def check(self, frame: IntoDataFrameT) -> IntoDataFrameT: ...
    @overload
    def check(self, frame: Mapping[str, Any]) -> frames.Columns: ...
    def check(self, frame: Any) -> Any:
        """A new frame with each row's verdict, and the other columns that `outsift check` writes."""
        outlier, *rest, decider = self._judge(frame).values()
        columns = [np.where(outlier, "outlier", "inlier"), *rest, _DECIDERS[decider]]
        theirs = frames.names_of(frame)
        names = joined_header(theirs, _ADDED)[len(theirs) :]
        return frames.with_columns(frame, {name: column.tolist() for name, column in zip(names, columns, strict=True)})

    def _judge(self, samples: Samples) -> dict[str, NDArray[Any]]:
        data = self._named(samples) if isinstance(samples, np.ndarray) else samples
        names = frames.names_of(data)
        try:
            needed = [names[place] for place in self._model.lessons.places_in(names)]
        except MissingColumns as error:
            raise WrongColumns(str(error).replace("The file", "The frame", 1)) from None
        values = frames.columns_of(data, needed)
        cells = [self._cells(place, values[name]) for place, name in enumerate(needed)]
        parts = {name: [np.empty(0, type)] for name, type in _FOUND.items()}
        for judged in judge(self._model, self.feature_names_in_, zip(*cells, strict=True)):
            for name, found in parts.items():
                found.append(getattr(judged, name))
        return {name: np.concatenate(found) for name, found in parts.items()}

    def _named(self, matrix: NDArray[Any]) -> dict[str, Any]:
        names = self.feature_names_in_
        if matrix.ndim != 2 or matrix.shape[1] != len(names):
            raise WrongColumns(f"The matrix has the shape {matrix.shape}, and needs these columns: {', '.join(names)}.")
        return dict(zip(names, matrix.T, strict=True))

    def _cells(self, place: int, values: Sequence[Any]) -> list[str]:
        """A frame's numbers have lost their spelling, which the model may have learned from a file."""
        lessons = self._model.lessons
        type = lessons.columns[place].type if place < len(lessons.columns) else None
        cells = frames.as_cells(values)
        numbers = [row for row, value in enumerate(values) if frames.is_number(value) and cells[row]]
        if type in (ColumnType.NUMBER, ColumnType.SCORE):
            for row in numbers:
                cells[row] = f"{float(cells[row]):.17e}"  # which no column can take for thousands
        elif numbers and type in (ColumnType.CATEGORY, None):
            spelt = _by_number(lessons.rows.values[place] if type else lessons.rows.group)
            for row in numbers:
                cells[row] = spelt.get(values[row], cells[row])
        return cells


def _by_number(cells: Sequence[str]) -> dict[float, str]:
    """How the codes that are numbers were spelt, such as 00123 or 7.0."""
    spelt = {}
    for cell in dict.fromkeys(cells):
        with suppress(ValueError):
            if math.isfinite(number := float(cell)):
                spelt[int(cell) if cell.isdecimal() else number] = cell
    return spelt
