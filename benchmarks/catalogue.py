"""A made-up product catalogue of any size, in text and numbers, for timing."""

from itertools import product

import numpy as np

from outsift.core.people import People
from outsift.core.table import Column, ColumnType, Table

KINDS, OUTLIER_KINDS, OUTLIER_SHARE = 12, 6, 0.01
WORDS = ["".join(letters) for letters in product("bdklmnprst", "aeiou", "dlmnrst", "aeio", "lnrs")]


def catalogue(rows: int, seed: int = 0) -> tuple[Table, People]:
    """Each kind has a noun, words of its own and typical prices and weights. Brands and the other words are shared."""
    rng = np.random.default_rng(seed)
    words = rng.permutation(WORDS)
    outliers = rng.random(rows) < OUTLIER_SHARE
    kinds = np.where(outliers, KINDS + rng.integers(OUTLIER_KINDS, size=rows), rng.integers(KINDS, size=rows))
    own = 100 * kinds[:, None] + np.column_stack([np.zeros(rows, int), rng.zipf(1.5, (rows, 3)) % 100])
    shared = 2000 + rng.zipf(1.2, (rows, 4)) % 3000
    models = rng.integers(100, 100_000, rows)
    titles = [
        f"{' '.join(words[places].tolist())} x{model}"
        for places, model in zip(np.hstack([shared[:, :2], own, shared[:, 2:]]), models.tolist(), strict=True)
    ]
    price, weight = np.exp(rng.normal(3, 1, (KINDS + OUTLIER_KINDS, 2))[kinds] + rng.normal(0, 0.4, (rows, 2))).T
    columns = (
        Column("title", ColumnType.TEXT, titles),
        Column("brand", ColumnType.CATEGORY, words[5000 + rng.zipf(1.3, rows) % 200].tolist()),
        Column("price", ColumnType.NUMBER, [f"{value:.2f}" for value in price.tolist()]),
        Column("weight", ColumnType.NUMBER, [f"{value:.1f}" for value in weight.tolist()]),
        Column("stock", ColumnType.NUMBER, list(map(str, rng.poisson(20, rows).tolist()))),
    )
    return Table(rows, columns), People(list(map(str, kinds.tolist())), outliers, seed=seed)
