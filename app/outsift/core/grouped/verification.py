"""Has annotators verify a scan's findings, as a grouped session that starts from given suspects.

NumPy only, since the web process imports this.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from outsift.core.scan.result import DocumentType
from outsift.core.step import Decider, Kind, State, Verdict, Verdicts


class Finding(NamedTuple):
    type: DocumentType
    """`NONE` if the document belongs where it is, `M` if it belongs in the suggested folder, and `O` if in neither."""
    folder: str | None
    """Where it belongs; None for Type O."""
    by_admin: bool = False
    """An admin overruled the row in the session."""


def start(suspects: ArrayLike, suggested: Sequence[str | None], trust: ArrayLike) -> State:
    """The first state of an `adaptive` session whose group column is the scan's folder column.

    `suspects` are the rows to verify, `suggested` names another folder for each of them, or None, and
    `trust` is, for every row of the table, how sure the scan is that it belongs in its folder.
    """
    arrays = {"suspects": np.asarray(suspects, np.int32), "trust": np.asarray(trust, np.float32)}
    return State({"suggested": list(suggested)}, arrays)


def findings(suspects: Iterable[int], verdicts: Verdicts, kinds: Iterable[Kind]) -> dict[int, Finding]:
    """What people have found, by row. A suspect that they have not decided yet is left out."""
    folders = {kind.id: kind.group for kind in kinds}
    found = {}
    for row in map(int, suspects):
        if verdicts.decided_by[row] in (Decider.ANNOTATORS, Decider.ADMIN):
            folder = folders.get(int(verdicts.kind[row]))
            elsewhere = DocumentType.O if folder is None else DocumentType.M
            type = DocumentType.NONE if verdicts.verdict[row] == Verdict.INLIER else elsewhere
            found[row] = Finding(type, folder, bool(verdicts.decided_by[row] == Decider.ADMIN))
    return found
