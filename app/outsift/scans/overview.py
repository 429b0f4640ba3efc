"""What a scan found in the collection as a whole: little enough to load for every page, and to filter in NumPy."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from outsift.base.errors import Conflict, NotFound
from outsift.core.scan.result import NONE, DocumentType, Leak, ScanResult, Topic
from outsift.scans.models import Scan, Status, StoredOverview
from outsift.storage.arrays import pack, unpack
from outsift.storage.db import Db, find


@dataclass(frozen=True)
class Overview:
    """Fields that `ScanResult` has too mean the same here."""

    folder_names: list[str]
    folder_phrases: list[list[str]]
    leaks: list[Leak]
    topics: list[Topic]
    notes: list[str]
    folder: NDArray[np.int32]
    type: NDArray[np.int8]
    suggested: NDArray[np.int32]
    trust: NDArray[np.float32]
    m_ranking: NDArray[np.int32]
    """The rows of Type M, then the unflagged ones that could be; the most suspect first."""
    o_ranking: NDArray[np.int32]

    @classmethod
    def of(cls, result: ScanResult) -> Self:
        def ranking(
            type: DocumentType, scores: NDArray[np.float64], able: NDArray[np.bool_] | bool
        ) -> NDArray[np.int32]:
            rows = np.flatnonzero(np.isin(result.type, (type, DocumentType.NONE)) & able)
            return rows[np.argsort(-scores[rows], kind="stable")].astype(np.int32)

        return cls(
            result.folder_names,
            result.folder_phrases,
            result.leaks,
            result.topics,
            result.notes,
            result.folder,
            result.type,
            result.suggested,
            result.trust.astype(np.float32),
            ranking(DocumentType.M, result.m_score, (result.folder != NONE) & (result.suggested != NONE)),
            ranking(DocumentType.O, result.o_score, True),
        )

    def check_row(self, row: int) -> None:
        if row >= len(self.type):
            raise NotFound(f"This scan has no document {row}.")

    def name_of(self, folder: int) -> str | None:
        return None if folder == NONE else self.folder_names[folder]

    def rows_of(self, *types: DocumentType) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.type, types))

    def flagged(self) -> NDArray[np.intp]:
        return self.rows_of(DocumentType.M, DocumentType.O)

    def unfiled(self) -> NDArray[np.intp]:
        """The documents with a blank folder cell, for which a folder is suggested."""
        return np.flatnonzero((self.folder == NONE) & (self.suggested != NONE) & (self.type == DocumentType.NONE))


def store(db: Db, scan: Scan, overview: Overview) -> None:
    arrays = {name: value for name, value in vars(overview).items() if isinstance(value, np.ndarray)}
    lists = {name: value for name, value in vars(overview).items() if name not in arrays}
    db.add(StoredOverview(scan_id=scan.id, lists=lists, arrays=pack(arrays)))


def load(db: Db, scan: Scan) -> Overview:
    if scan.status is Status.COMPUTING:
        raise Conflict("This scan is still running.")
    if scan.status is Status.FAILED:
        raise Conflict(f"This scan failed. {scan.error}")
    stored = find(db, StoredOverview, scan.id)
    records: dict[str, Any] = {
        "leaks": [Leak(**leak) for leak in stored.lists["leaks"]],
        "topics": [Topic(**topic) for topic in stored.lists["topics"]],
        **unpack(stored.arrays),
    }
    return Overview(**stored.lists | records)
