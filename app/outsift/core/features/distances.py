"""How far apart rows are in one column: a matrix, for the rows of one list against those of another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from scipy.sparse import csr_array

from outsift.core.features.blocks import Block, Categories, Numbers, Text, Vectors
from outsift.core.features.projection import Matrix, Rows, sample, squared_lengths
from outsift.core.names import fold

Distance = Callable[[Rows, Rows], Matrix]

SHORT_TEXT = 32
"""Text of up to this mean length is compared by its characters, and longer text by its words."""
_MAX_CHARACTERS = 64


def distances_of(blocks: Iterable[Block]) -> Iterator[Distance]:
    """One distance for each column, but two for text and lists: by spelling and by meaning."""
    for block in blocks:
        if isinstance(block, Numbers):
            yield partial(difference, block.scaled)
        elif isinstance(block, Categories):
            yield partial(mismatch, block.codes)
        elif isinstance(block, Vectors):
            yield partial(euclidean, block.dense)
        else:
            short = fmean(len(block.cells[row]) for row in sample(len(block.cells), 200)) <= SHORT_TEXT
            yield partial(edit, block.cells) if short and isinstance(block, Text) else partial(jaccard, block.incidence)
            yield partial(cosine, block.dense)


def difference(values: Matrix, a: Rows, b: Rows) -> Matrix:
    return np.abs(values[a, None] - values[b])


def mismatch(codes: NDArray[np.int32], a: Rows, b: Rows) -> Matrix:
    return (codes[a, None] != codes[b]).astype(np.float32)


def edit(cells: Sequence[str], a: Rows, b: Rows) -> Matrix:
    """The share of both texts' characters that must be deleted to make them equal."""
    texts = ([fold(cells[row][:_MAX_CHARACTERS]) for row in rows.tolist()] for rows in (a, b))
    return cdist(*texts, scorer=Indel.normalized_distance, dtype=np.float32)


def jaccard(incidence: csr_array, a: Rows, b: Rows) -> Matrix:
    """Two blank cells are as far apart as any: they give no reason to think the rows alike."""
    left, right = incidence[a], incidence[b]
    shared = (left @ right.T).toarray()
    either = np.add.outer(np.diff(left.indptr), np.diff(right.indptr), dtype=np.float32) - shared
    return 1 - shared / np.maximum(either, 1)


def euclidean(vectors: Matrix, a: Rows, b: Rows) -> Matrix:
    left, right = vectors[a], vectors[b]
    return np.sqrt(np.maximum(squared_lengths(left)[:, None] + squared_lengths(right) - 2 * left @ right.T, 0))


def cosine(unit_vectors: Matrix, a: Rows, b: Rows) -> Matrix:
    return 1 - unit_vectors[a] @ unit_vectors[b].T
