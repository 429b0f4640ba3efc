"""What a scan found before anyone had a say. It never changes, and is little enough to filter in NumPy."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from outsift.base.errors import Conflict, NotFound
from outsift.core.scan.result import NONE, DocumentType, FolderFinding, ScanResult, Topic
from outsift.scans.models import Scan, Status, StoredOverview
from outsift.storage.arrays import pack, unpack
from outsift.storage.db import Db, find

_FOLDER_FINDINGS = TypeAdapter(list[FolderFinding])


@dataclass(frozen=True)
class Overview:
    """A `ScanResult` without each document's phrases."""

    folder_names: list[str]
    folder_phrases: list[list[str]]
    folder_findings: list[FolderFinding]
    topics: list[Topic]
    notes: list[str]
    folder: NDArray[np.int32]
    type: NDArray[np.int8]
    suggested: NDArray[np.int32]
    m_score: NDArray[np.float64]
    o_score: NDArray[np.float64]
    confidence: NDArray[np.float64]
    trust: NDArray[np.floating]
    nearest: NDArray[np.int32]
    nearest_similarity: NDArray[np.float32]
    top_folders: NDArray[np.int32]
    top_folder_scores: NDArray[np.float32]
    examples: NDArray[np.int32]

    @classmethod
    def of(cls, result: ScanResult) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(cls)})

    def check_row(self, row: int) -> None:
        if row >= len(self.type):
            raise NotFound(f"This scan has no document {row}.")

    def topic(self, number: int) -> Topic:
        if number >= len(self.topics):
            raise NotFound(f"This scan has no topic {number}.")
        return self.topics[number]

    def name_of(self, folder: int) -> str | None:
        return None if folder == NONE else self.folder_names[folder]

    def flagged(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.type, (DocumentType.M, DocumentType.O)))


_last_read: dict[object, Overview] = {}


def store(db: Db, scan: Scan, overview: Overview) -> None:
    arrays = {name: value for name, value in vars(overview).items() if isinstance(value, np.ndarray)}
    lists = {name: value for name, value in vars(overview).items() if name not in arrays}
    db.add(StoredOverview(scan_id=scan.id, lists=lists, arrays=pack(arrays)))


def load(db: Db, scan: Scan) -> Overview:
    """The last one read is kept, as it is 33 MB at 250,000 documents. Do not change it."""
    if scan.status is Status.COMPUTING:
        raise Conflict("This scan is still running.")
    if scan.status is Status.FAILED:
        raise Conflict(f"This scan failed. {scan.error}")
    key = (scan.id, scan.created_at, scan.attempt)
    if (found := _last_read.get(key)) is None:
        stored = find(db, StoredOverview, scan.id)
        records: dict[str, Any] = {
            "folder_findings": _FOLDER_FINDINGS.validate_python(stored.lists["folder_findings"]),
            "topics": [Topic(**topic) for topic in stored.lists["topics"]],
            **unpack(stored.arrays),
        }
        found = Overview(**stored.lists | records)
        _last_read.clear()
        _last_read[key] = found
    return found
