"""A scan's verification: a session whose groups are the folders, and whose prior is the scan.

NumPy only, since the web process imports this.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outsift.core.scan.result import DocumentType
from outsift.core.step import Decider, Kind, State, Verdict, Verdicts


class ScanPrior(NamedTuple):
    """Arrays have a row for each document."""

    folders: Sequence[str]
    likely: NDArray[np.int32]
    """Its likeliest folders, as places in `folders`, padded with -1."""
    chances: NDArray[np.float32]
    """That it belongs in each of those. What they leave of 1 is for the other folders, and for none."""
    suspect: NDArray[np.bool_]
    """Annotators are to see it, however sure the scan is."""
    settled: NDArray[np.bool_]
    """Annotators are not to be asked about it."""

    @classmethod
    def load(cls, state: State) -> ScanPrior | None:
        if "folders" not in state.values:
            return None
        return cls(state.values["folders"], *(state.arrays[name] for name in cls._fields[1:]))


def start(
    folders: Sequence[str], likely: ArrayLike, chances: ArrayLike, suspect: ArrayLike, settled: ArrayLike
) -> State:
    """The first state of an `adaptive` session whose group column is the scan's folder column. See `ScanPrior`."""
    arrays = {
        "likely": np.asarray(likely, np.int32),
        "chances": np.asarray(chances, np.float32),
        "suspect": np.asarray(suspect, bool),
        "settled": np.asarray(settled, bool),
    }
    return State({"folders": list(folders)}, arrays)


class Finding(NamedTuple):
    type: DocumentType
    """`NONE` if the document belongs where it is, `M` if it belongs in another folder, and `O` if in none."""
    folder: str | None
    """Where it belongs; None for Type O."""
    by_admin: bool = False
    """An admin overruled the row in the session."""


def findings(rows: Iterable[int], verdicts: Verdicts, kinds: Iterable[Kind]) -> dict[int, Finding]:
    """What people have found, by row. A row that they have not decided is left out."""
    folders = {kind.id: kind.group for kind in kinds if kind.belongs}
    found = {}
    for row in map(int, rows):
        if verdicts.decided_by[row] in (Decider.ANNOTATORS, Decider.ADMIN):
            folder = folders.get(int(verdicts.kind[row]))
            elsewhere = DocumentType.O if folder is None else DocumentType.M
            type = DocumentType.NONE if verdicts.verdict[row] == Verdict.INLIER else elsewhere
            found[row] = Finding(type, folder, bool(verdicts.decided_by[row] == Decider.ADMIN))
    return found
