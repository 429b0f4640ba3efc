"""What a method concludes, before it is explained."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.projection import Matrix
from outsift.core.scan.similarity import Nearest


@dataclass(frozen=True)
class Judgement:
    """One row for each distinct document. The fields mean what they do in `ScanResult`."""

    type: NDArray[np.integer]
    m_score: NDArray[np.floating]
    o_score: NDArray[np.floating]
    confidence: NDArray[np.floating]
    trust: NDArray[np.floating]
    folder_scores: Matrix
    """Documents by folders; each row sums to 1."""
    nearest: Nearest
    notes: tuple[str, ...] = ()
    one_topic: list[list[int]] = field(default_factory=list)
    """Groups of folders that were judged as one, each from its largest."""
