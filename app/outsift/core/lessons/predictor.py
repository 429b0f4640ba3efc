"""Judging new rows by the lessons: their looks and the trees, blended on how each did on taught rows left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core.lessons.columns import Values
from outsift.core.lessons.encoding import Encoder, Matrix
from outsift.core.lessons.lessons import PEOPLE, Lessons, sample
from outsift.core.lessons.looks import FAR, Floats, Landmarks, Learner, Looks, Places
from outsift.core.lessons.trees import Trees
from outsift.core.names import name_key
from outsift.core.step import NO_KIND, Decider

ROWS_AT_ONCE = 4096
KERNEL_ROWS = 800
"""A group's kernel learner takes about so many of its rows. Every new row is set against each of them."""
UNFAMILIAR = 0.01
"""A row is unfamiliar if at most this share of the taught rows lie as far from the others."""
USUAL = [(-4, 2), (8, 4), (3, 2), (1, 1), (2.5, 2), (0.5, 0.5)]
"""The mean and the spread of the normal prior on each weight of the blend: the intercept, the ridge score as an
outlier, its lack as an inlier, remoteness from the inliers, being nearer to an outlier, and the trees."""


@dataclass(frozen=True)
class Prediction:
    """One entry a row in each array."""

    odds: Floats
    """The log-odds of being an outlier, by its looks."""
    rarity: Floats
    """The share of the taught rows that lie as far from the others as it does; 0 in a group that was never taught."""
    decided_by: NDArray[np.int8]
    """The people who judged an equal row, or else the model."""
    score: Floats
    """The chance of being an outlier: 0 or 1 where people judged an equal row."""
    kind: Places
    """The likeliest of the lessons' kinds that fit its verdict, or NO_KIND."""
    likeness: Floats
    """To that kind, from 0 to 1."""

    @property
    def outlier(self) -> NDArray[np.bool_]:
        return self.score > 0.5

    @property
    def unfamiliar(self) -> NDArray[np.bool_]:
        return self.rarity <= UNFAMILIAR


class Predictor:
    def __init__(self, lessons: Lessons) -> None:
        self.lessons, rows = lessons, lessons.rows
        keys = enumerate(lessons.keys(rows.values, rows.group))
        self._judged = {key: place for place, key in keys if rows.decided_by[place] in PEOPLE}
        taught = rows.take(np.flatnonzero(rows.weight).tolist())
        outlier, kind, judged = np.array(taught.outlier), np.array(taught.kind), np.isin(taught.decided_by, PEOPLE)
        weight = np.array(taught.weight) / np.mean(taught.weight)
        self._encoder = Encoder(lessons.columns, taught.values, outlier)
        encoded = self._encoder(taught.values)
        # What is odd in one group is usual in another, so there the trees learn nothing.
        self._trees = Trees(encoded.numeric, outlier & (lessons.group_column is None))

        these, those = map(encoded.take, np.random.default_rng(0).integers(len(taught), size=(2, 100)))
        self._diameter = float(np.sqrt(Landmarks(those).squared_distances(these).mean())) + 1e-2
        self._learners: dict[str, Learner] = {}
        looks = Looks.blank(len(taught), self._diameter)
        for name, places in _by_group(taught.group).items():
            kept = sample(weight[places], outlier[places], kind[places], judged[places], KERNEL_ROWS) > 0
            own = places[kept]
            self._learners[name] = learner = Learner(encoded.take(own), outlier[own], kind[own], self._diameter)
            looks.put(own, learner.left_out)
            learner.look(encoded, places[~kept], looks)

        nearest = looks.distance.min(axis=1)
        self._spacing = float(np.median(nearest)) + 0.02 * self._diameter
        # Rounding must not make a row stranger than a taught one at the same distance.
        self._distances = np.sort(nearest) + 0.01 * self._diameter
        self._rarities = np.r_[weight[np.argsort(-nearest)].cumsum()[::-1], 0] / len(taught)
        self._weights = _blend(self._design(looks, self._trees.left_out), outlier, weight)

    def for_one_table(self) -> Callable[[Sequence[Sequence[str]]], Prediction]:
        """Give it the table a piece at a time: the cells of the columns in `lessons.names`.

        Once a piece has shown how a column is spelt, that holds for the rest.
        """
        columns, spelt = list(self.lessons.columns), set[int]()

        def predict(cells: Sequence[Sequence[str]]) -> Prediction:
            for place in set(range(len(columns))) - spelt:
                if shown := columns[place].spelt_as(cells[place]):
                    columns[place] = shown
                    spelt.add(place)
            values = [column.read(its) for column, its in zip(columns, cells, strict=False)]
            grouped = self.lessons.group_column is not None
            return self._predict(values, list(map(name_key, cells[-1])) if grouped else [""] * len(cells[0]))

        return predict

    def _predict(self, values: Sequence[Values], group: Sequence[str]) -> Prediction:
        encoded, looks = self._encoder(values), Looks.blank(len(group), self._diameter)
        known = np.zeros(len(group), bool)
        for name, places in _by_group(group).items():
            if name in self._learners and (name or self.lessons.group_column is None):
                known[places] = True
                self._learners[name].look(encoded, places, looks)
        odds = np.where(known, self._design(looks, self._trees(encoded.numeric)) @ self._weights, USUAL[0][0])
        rarity = known * self._rarities[np.searchsorted(self._distances, looks.distance.min(axis=1))]
        side = np.arange(len(group)), (odds > 0).astype(int)
        kind, likeness = np.where(rarity > UNFAMILIAR, looks.kind[side], NO_KIND), looks.likeness[side]
        score, decided_by, rows = _chance(odds), np.full(len(group), Decider.MODEL, np.int8), self.lessons.rows
        for row, key in enumerate(self.lessons.keys(values, group)):
            if (twin := self._judged.get(key)) is not None:
                score[row], decided_by[row], rarity[row] = rows.outlier[twin], rows.decided_by[twin], 1
                kind[row] = rows.kind[twin]
        return Prediction(odds, rarity, decided_by, score, kind, likeness)

    def _design(self, looks: Looks, trees: Matrix) -> Floats:
        """Remoteness is 0 for a neighbour's distance and about 1 for a random row's, in text and in numbers alike."""
        contrast = max(np.log(1.1 * self._diameter / self._spacing), 0.1)
        inlier, outlier = (np.log(0.75 * looks.distance / self._spacing + 0.25) / contrast).T
        nearer = (inlier - outlier).clip(-1, 1) * (looks.distance[:, 1] < FAR * self._diameter)
        return np.column_stack([np.ones(len(trees)), looks.ridge[:, 1], 1 - looks.ridge[:, 0], inlier, nearer, trees])


def _by_group(names: Sequence[str]) -> dict[str, Places]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(name, []).append(place)
    return {name: np.array(found) for name, found in places.items()}


def _blend(design: Floats, outlier: NDArray[np.bool_], weight: Floats) -> Floats:
    """Logistic regression with a normal prior, by Newton's method with short steps."""
    mean, spread = np.array(USUAL, float).T
    weights = mean.copy()
    for _ in range(100):
        chance = _chance(design @ weights)
        slope = (weight * (outlier - chance)) @ design - (weights - mean) / spread**2
        step = np.linalg.solve((design.T * weight * chance * (1 - chance)) @ design + np.diag(spread**-2), slope)
        weights += step / max(1, abs(step).max())
        if abs(step).max() < 1e-6:
            break
    return weights


def _chance(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)
