"""What goes into a scan and what comes out. NumPy and dataclasses only, since the web process imports this."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Literal

import numpy as np
from numpy.typing import NDArray

STATIC = "static"
MINILM = "minilm"
NONE = -1
"""Stands where there is no folder or no document."""

Progress = Callable[[float, str], None]
"""Is told the share of the work that is done, and what comes next."""


class ScanError(Exception):
    """A scan cannot be made. The message is for the admin, and says what to do."""


class ScanMethod(StrEnum):
    CALIBRATED = "calibrated"
    KJNN = "kjnn"


class DocumentType(IntEnum):
    NONE = 0
    M = 1
    """Misfiled: another folder suits it."""
    O = 2  # noqa: E741 (the paper's name)
    """Out of place: no folder suits it."""
    EMPTY = 3
    """It has no word, so it is never flagged."""


@dataclass(frozen=True)
class ScanSettings:
    method: ScanMethod = ScanMethod.CALIBRATED
    k: int = 30
    """How many nearest documents vote."""
    j: int = 30
    """How many nearest phrases weigh each vote."""
    p_star: float = 0.9
    """`kjnn` calls the documents above this quantile of entropy Type O."""
    embedding: str = STATIC
    """`STATIC`, `MINILM`, or the path of a folder that holds an ONNX model and its tokenizer.json."""


@dataclass(frozen=True)
class Leak:
    """Type M documents that are filed in one folder and suit another."""

    folder: int
    suggested: int
    documents: int


@dataclass(frozen=True)
class Topic:
    """Documents about one thing: a candidate for a new folder."""

    documents: list[int]
    """Most typical first."""
    phrases: list[str]


@dataclass(frozen=True)
class FolderFinding:
    """Something that is wrong with folders, and not with single documents."""

    kind: Literal["one topic", "two topics"]
    folders: list[int]
    """Those that are one topic, the largest first; or the one that holds two."""
    parts: list[Topic]
    """The two topics of one folder, the larger first."""


@dataclass(frozen=True)
class ScanResult:
    """Arrays have a row for each document, in the order given. A folder is an index into `folder_names`."""

    folder_names: list[str]
    """Sorted."""
    folder: NDArray[np.int32]
    """`NONE` where the folder cell is blank. Such a document gets a suggested folder and may be Type O, never M."""
    type: NDArray[np.int8]
    """A `DocumentType`."""
    suggested: NDArray[np.int32]
    """The best folder other than its own, flagged or not. `NONE` if there is no other, or the document is empty."""
    m_score: NDArray[np.float64]
    """From 0 to 1; higher is more suspect. Every Type M document scores above every unflagged one."""
    o_score: NDArray[np.float64]
    """From 0 to 1; higher is more suspect. Every Type O document scores above every unflagged one."""
    confidence: NDArray[np.float64]
    """From 0 to 1: how sure the scan is of the document's type."""
    trust: NDArray[np.float64]
    """From 0 to 1: how sure the scan is that the document belongs in its folder."""
    nearest: NDArray[np.int32]
    """A few nearest documents, nearest first, padded with `NONE`."""
    nearest_similarity: NDArray[np.float32]
    """From 0 to 1, for each of `nearest`."""
    top_folders: NDArray[np.int32]
    """A few best folders, best first, padded with `NONE`. The document's own folder is always among them."""
    top_folder_scores: NDArray[np.float32]
    """For each of `top_folders`. A document's scores over all the folders sum to 1."""
    examples: NDArray[np.int32]
    """For a suspect, the nearest unflagged document in the suggested folder and that in its own; else `NONE`."""
    phrases: list[list[str]]
    """Best first; a suspect's speak for the suggested folder and against its own. Only an empty document has none."""
    folder_phrases: list[list[str]]
    """Each folder's top phrases, best first."""
    folder_findings: list[FolderFinding]
    topics: list[Topic]
    """Of Type O documents, largest first. A Type O document that is like no other is in no topic."""
    notes: list[str]
    """Sentences for the admin, such as why a single folder gives Type O only."""
