"""Made-up tables, and a simulated session in which a test can step in."""

from dataclasses import replace
from functools import cache

import numpy as np

from outsift.core.features.types import infer_type
from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.people import People
from outsift.core.simulation import Simulation
from outsift.core.step import Evidence, MethodSettings, Tally, Verdict
from outsift.core.table import Column, Table

DEFAULTS = MethodSettings()


def features_of(**columns):
    cells = {name: list(map(str, values)) for name, values in columns.items()}
    rows = len(next(iter(cells.values())))
    return Features(Table(rows, tuple(Column(name, infer_type(name, cells[name]), cells[name]) for name in cells)))


@cache
def blobs(inliers=(150, 120, 90), outliers=(18, 4, 1), width=5):
    """Round clusters of these sizes, and the people who know them."""
    rng = np.random.default_rng(0)
    sizes = inliers + outliers
    kinds = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    points = 5 * rng.normal(size=(len(sizes), width))[kinds] + rng.normal(size=(len(kinds), width))
    features = features_of(**{f"x{i}": column.round(3) for i, column in enumerate(points.T)})
    return features, People(list(map(str, kinds)), kinds >= len(inliers))


@cache
def catalogue():
    rng = np.random.default_rng(0)
    goods = {
        "phone": ["smartphone", "unlocked", "camera", "android", "手机", "écran"],
        "kettle": ["kettle", "boil", "litre", "cordless", "水壶", "théière"],
        "sock": ["socks", "wool", "ankle", "pairs"],
        "novel": ["novel", "paperback", "chapter", "author"],
    }
    kinds = rng.permutation(np.repeat(list(goods), (140, 100, 9, 3)))
    names = [" ".join([*rng.choice(goods[kind], 3, replace=False), f"model{rng.integers(60)}"]) for kind in kinds]
    features = features_of(name=names, price=rng.integers(5, 500, len(kinds)) + 0.99)
    return features, People(kinds.tolist(), np.isin(kinds, ["sock", "novel"]))


class Session(Simulation):
    def __init__(self, features, people, step=advance, **options):
        self.said = Evidence()
        super().__init__(features, MethodSettings(**options), people, step)

    def evidence(self):
        played = super().evidence()
        return replace(self.said, tallies=played.tallies, kinds={**played.kinds, **self.said.kinds})

    def admin(self, **said):
        self.said = replace(self.said, **said)
        self._step(self.outcome.state)
        return self.outcome


def tally(id, question, *ballots, votes=3):
    """A question with these annotators' ticks."""
    ticks = tuple(map(sum, zip(*ballots, strict=True))) or (0,) * len(question.options)
    return Tally(
        id, question.target, question.options, ticks, len(ballots), len(ballots) >= votes, dict(enumerate(ballots))
    )


def flagged(outcome):
    return outcome.verdicts.verdict == Verdict.OUTLIER
