"""Vectors that came with the documents, in place of an embedding of their text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.embedding import unit_rows
from outsift.core.features.projection import Matrix
from outsift.core.features.vector_cells import parse_vectors, width_of
from outsift.core.scan.result import ScanMethod

USED = "The vectors that came with the documents are their embedding."


def from_columns(columns: Sequence[Sequence[str]]) -> Matrix | None:
    """Several columns of vectors count equally."""
    parts = [unit_rows(parse_vectors(cells, width)) for cells in columns if (width := width_of(cells))]
    return np.hstack(parts) if parts else None


def own_embedding(
    vectors: NDArray[Any] | None, documents: NDArray[np.int32], method: ScanMethod
) -> tuple[Matrix | None, list[str]]:
    """These documents' vectors at unit length, if they can be used, and what to tell the admin."""
    if vectors is None:
        return None, []
    if method == ScanMethod.KJNN:
        return None, ["The documents' own vectors were not used, since kj-NN must embed phrases in the same way."]
    embedding = np.asarray(vectors[documents], np.float32)
    if len(lacking := documents[~np.isfinite(embedding).all(axis=1)]):
        return None, [
            f"The documents' own vectors were not used, since some have none ({len(lacking):,}). "
            f"The first is in row {lacking[0] + 1:,}."
        ]
    return unit_rows(embedding), [USED]
