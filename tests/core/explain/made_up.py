"""Made-up tables in which each outlier has one spoilt cell."""

import random

from outsift.core.explain.fields import Field
from outsift.core.features.values import parse_dates
from outsift.core.table import ColumnType

GOODS = {
    "kitchen": ("kettle toaster blender whisk ladle", "litre steel boil crumb pulse", 40, 1.5),
    "garden": ("hose rake shovel mower planter", "lawn nozzle soil outdoor metre", 90, 6),
    "books": ("novel atlas memoir cookbook anthology", "paperback edition hardcover translated pages", 12, 0.4),
    "phones": ("smartphone handset charger earbuds tablet", "unlocked screen battery wireless android", 400, 0.15),
}
FIELDS = [
    Field(0, "title", ColumnType.TEXT),
    Field(1, "section", ColumnType.CATEGORY),
    Field(2, "price", ColumnType.NUMBER),
    Field(3, "weight", ColumnType.NUMBER),
    Field(4, "stock", ColumnType.NUMBER),
    Field(5, "shop", ColumnType.CATEGORY),
    Field(6, "listed", ColumnType.DATE, parse_dates),
    Field(7, "tags", ColumnType.TOKENS),
]


def product(chance, section):
    nouns, words, price, weight = GOODS[section]
    title = [chance.choice(["Arlo", "Brisk", "the"]), chance.choice(nouns.split()), *chance.sample(words.split(), 2)]
    return [
        f"{' '.join(title)} x{chance.randrange(9999)}",
        section,
        f"{price * chance.lognormvariate(0, 0.25):.2f}",
        f"{weight * chance.lognormvariate(0, 0.25):.2f}",
        str(1 + int(chance.expovariate(0.3))),
        f"shop {int(chance.paretovariate(0.4))}",
        f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
        "; ".join([f"{section} deals", chance.choice(["new", "sale", "gift"])]),
    ]


def _other(chance, row):
    return product(chance, chance.choice([section for section in GOODS if section != row[1]]))


FAULTS = {
    "a price in cents": (2, lambda chance, row: f"{float(row[2]) * 100:.0f}"),
    "another section's weight": (3, lambda chance, row: _other(chance, row)[3]),
    "no stock": (4, lambda chance, row: "0"),
    "a blank price": (2, lambda chance, row: ""),
    "the wrong section": (1, lambda chance, row: _other(chance, row)[1]),
    "a misspelt section": (1, lambda chance, row: row[1][::-1]),
    "a date in 1970": (6, lambda chance, row: "1970-01-01"),
    "a foreign title": (0, lambda chance, row: f"Arlo {chance.choice(['winter', 'summer'])} tyre radial"),
    "another section's title": (0, lambda chance, row: _other(chance, row)[0]),
    "another section's tags": (7, lambda chance, row: _other(chance, row)[7]),
}


def spoilt(seed, faults, inliers=600):
    """Inliers by position, then outliers by position, one for each of the faults, and each outlier's faulty column."""
    chance = random.Random(seed)
    rows = [product(chance, chance.choice(list(GOODS))) for _ in range(inliers + len(faults))]
    columns = {}
    for position, fault in enumerate(faults, inliers):
        columns[position], spoil = FAULTS[fault]
        rows[position][columns[position]] = spoil(chance, rows[position])
    return dict(enumerate(rows[:inliers])), dict(enumerate(rows[inliers:], inliers)), columns
