"""Small made-up tables with known kinds."""

import numpy as np

from outsift.core.features.types import infer_type
from outsift.core.features.vectors import Features
from outsift.core.people import People
from outsift.core.table import Column, Table


def table_of(**columns):
    cells = {name: list(map(str, values)) for name, values in columns.items()}
    rows = len(next(iter(cells.values())))
    return Table(rows, tuple(Column(name, infer_type(name, values), values) for name, values in cells.items()))


def features_of(**columns):
    return Features(table_of(**columns))


def people_of(kinds, error=0.0, **rest):
    """Negative kinds are the outliers."""
    return People(list(map(str, kinds)), np.array(kinds) < 0, error, **rest)


def blobs(sizes=(120, 100, 80), strays=8, width=4, seed=0):
    """The columns and kinds of well-parted clouds, and of stray rows far from them and from each other."""
    rng = np.random.default_rng(seed)
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    clouds = 10 * np.eye(width)[kinds] + rng.normal(size=(len(kinds), width))
    points = np.vstack([clouds, -rng.uniform(8, 30, (strays, width))])
    return {f"x{i}": column.round(3) for i, column in enumerate(points.T)}, [*kinds, *range(-strays, 0)]
