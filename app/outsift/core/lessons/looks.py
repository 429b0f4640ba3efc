"""What a row looks like beside the taught rows of its group: by kernel ridge regression, and by the nearest of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core.lessons.encoding import Encoded, Matrix
from outsift.core.step import NO_KIND

Places = NDArray[np.intp]
Floats = NDArray[np.floating]

RIDGE = 0.1
"""The allowance for noise, beside a kernel of 1."""
FAR = 4.0
"""No distance counts as more than so many of the usual ones."""
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Looks:
    """Each array is rows × 2: beside the taught inliers, and beside the taught outliers."""

    ridge: Floats
    distance: Floats
    kind: Places
    """Its likeliest kind on that side, or NO_KIND."""
    likeness: Floats
    """To that kind, from 0 to 1."""

    @classmethod
    def blank(cls, rows: int, diameter: float) -> Looks:
        shape = rows, 2
        return cls(np.zeros(shape), np.full(shape, FAR * diameter), np.full(shape, NO_KIND), np.zeros(shape))

    def put(self, places: Places, looks: Looks) -> None:
        for name, part in vars(self).items():
            part[places] = getattr(looks, name)


class Landmarks:
    """Rows that are laid out for taking distances to them."""

    def __init__(self, rows: Encoded) -> None:
        self._dense, self._squares = -2 * rows.dense.T, rows.squares
        self._terms = np.unique(rows.sparse.indices)
        self._weights = (-2 * rows.sparse[:, self._terms].T).toarray(order="C")

    def squared_distances(self, rows: Encoded) -> Matrix:
        squared = rows.dense @ self._dense
        if len(self._terms):
            squared += rows.sparse[:, self._terms] @ self._weights
        squared += rows.squares[:, None]
        squared += self._squares
        return np.maximum(squared, 0, out=squared)


class Learner:
    """One group's. It has no intercept, so a row unlike all that were taught scores near 0 on both sides."""

    def __init__(self, rows: Encoded, outlier: NDArray[np.bool_], kind: Places, diameter: float) -> None:
        order = np.argsort(outlier, kind="stable")
        rows, outlier, kind = rows.take(order), outlier[order], kind[order]
        self._landmarks, self._inliers, self._diameter = Landmarks(rows), int((~outlier).sum()), diameter
        # Each side has a target for each of its kinds, and one for its rows of no kind.
        self._kinds = [np.union1d(kind[outlier == side], [NO_KIND]) for side in (False, True)]
        members = [(kind[:, None] == kinds) & (outlier == side)[:, None] for side, kinds in enumerate(self._kinds)]
        targets = np.hstack(members).astype(np.float32)
        squared = self._landmarks.squared_distances(rows)
        np.fill_diagonal(squared, np.inf)
        distance = self._nearest(squared)
        kernel = self._kernel(squared)
        np.fill_diagonal(kernel, 1 + RIDGE)
        inverse = np.linalg.inv(kernel)
        self._duals = inverse @ targets
        back = np.argsort(order)
        self.left_out = self._looks(distance[back], (targets - self._duals / inverse.diagonal()[:, None])[back])
        """Each taught row as if it had not been taught, in closed form (Rifkin and Lippert 2007)."""

    def look(self, rows: Encoded, places: Places, looks: Looks) -> None:
        """Fill in these places of `looks`."""
        for start in range(0, len(places), _ROWS_AT_ONCE):
            at = places[start : start + _ROWS_AT_ONCE]
            squared = self._landmarks.squared_distances(rows.take(at))
            distance = self._nearest(squared)
            looks.put(at, self._looks(distance, self._kernel(squared) @ self._duals))

    def _kernel(self, squared: Matrix) -> Matrix:
        """In place."""
        squared *= np.float32(-1 / self._diameter**2)
        return np.exp(np.maximum(squared, -30, out=squared), out=squared)

    def _nearest(self, squared: Matrix) -> Floats:
        sides = np.split(squared, [self._inliers], axis=1)
        nearest = np.column_stack([side.min(axis=1, initial=np.inf) for side in sides])
        return np.sqrt(nearest, dtype=float).clip(max=FAR * self._diameter)

    def _looks(self, distance: Floats, scores: Matrix) -> Looks:
        sides = np.split(scores, [len(self._kinds[0])], axis=1)
        return Looks(
            np.column_stack([side.sum(axis=1) for side in sides]),
            distance,
            np.column_stack([kinds[side.argmax(axis=1)] for kinds, side in zip(self._kinds, sides, strict=True)]),
            np.column_stack([side.max(axis=1) for side in sides]).clip(0, 1),
        )
