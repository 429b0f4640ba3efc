"""Wide rows to narrow ones, along main axes that are fitted on a sample."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]

SAMPLE = 20_000


class Projection(NamedTuple):
    points: Matrix
    lost: Matrix
    """The squared length of each row that the axes leave out. They follow the common rows, so rare ones lose most."""


def project(matrix_of: Callable[[Rows], Matrix], rows: int, axes: int) -> Projection:
    """Principal components of a matrix that is made a batch of rows at a time, and never held whole."""
    fitted = sample(rows)
    batch = matrix_of(fitted)
    centre = batch.mean(axis=0)
    directions = main_axes(batch - centre, axes)
    points, lost = np.empty((rows, directions.shape[1]), np.float32), np.empty(rows, np.float32)

    def place(at: Rows, centred: Matrix) -> None:
        points[at] = centred @ directions
        lost[at] = np.maximum(squared_lengths(centred) - squared_lengths(points[at]), 0)

    place(fitted, batch - centre)
    rest = np.delete(np.arange(rows), fitted)
    for start in range(0, len(rest), SAMPLE):
        at = rest[start : start + SAMPLE]
        place(at, matrix_of(at) - centre)
    return Projection(points, lost)


def main_axes(matrix: Matrix | csr_array, axes: int) -> Matrix:
    """The leading right singular vectors, one to a column."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and a scan has no use for it

    _, lengths, directions = randomized_svd(matrix, min(axes, *matrix.shape), n_iter=3, random_state=0)
    return np.ascontiguousarray(directions[: max(1, (lengths > 1e-4 * lengths[0]).sum())].T, np.float32)


def sample(rows: int, size: int = SAMPLE) -> Rows:
    """All rows, or a fixed random choice of `size` of them, in order."""
    return np.arange(rows) if rows <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))


def squared_lengths(matrix: Matrix) -> Matrix:
    return np.einsum("ij,ij->i", matrix, matrix)
