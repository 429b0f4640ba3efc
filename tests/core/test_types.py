import random

import pytest

from outsift.core.features.types import infer_type

RANDOM = random.Random(0)
WORDS = [f"{a}{b}{c}" for a in "bdkm" for b in "aeiou" for c in "lnrst"]


def cells(make, rows=200):
    return [str(make(row)) for row in range(rows)]


def words(count):
    return " ".join(RANDOM.choices(WORDS, k=count))


CASES = [
    ("n", cells(lambda row: row + 1, 5), "id"),
    ("n", cells(lambda row: row, 20_000), "id"),
    ("n", [*map(str, RANDOM.sample(range(500), 300)), "Total"], "id"),
    ("key", cells(lambda row: f"d{row:05}"), "id"),
    ("customerId", cells(lambda row: RANDOM.randrange(10**9)), "id"),
    ("merchant_id", cells(lambda row: RANDOM.randrange(40)), "category"),
    ("area", cells(lambda row: f"{RANDOM.randrange(30):05}"), "category"),
    ("paid", cells(lambda row: RANDOM.randrange(10**6)), "number"),
    ("No", cells(lambda row: RANDOM.randrange(40)), "number"),
    ("year", cells(lambda row: RANDOM.randrange(1990, 2020)), "number"),
    ("price", cells(lambda row: RANDOM.choice(["n/a", "", f"{row},50 €"])), "number"),
    ("day", cells(lambda row: f"{row % 28 + 1}.3.2024"), "date"),
    ("day", cells(lambda row: 20240301 + row % 28), "date"),
    ("colour", cells(lambda row: RANDOM.choice(["red", "dark blue"])), "category"),
    ("authors", cells(lambda row: ",".join(words(2) for _ in range(row % 4 + 1))), "tokens"),
    ("title", cells(lambda row: words(6)), "text"),
    ("message", cells(lambda row: f"Hello, {words(7)}"), "text"),
    ("标题", cells(lambda row: "，".join("".join(RANDOM.choices("有线宽频委陆观豪", k=9)) for _ in "ab")), "text"),
    ("note", ["", "n/a"], "ignored"),
    ("outsift_verdict", ["inlier", "outlier"], "ignored"),
]


@pytest.mark.parametrize(("name", "column", "expected"), CASES, ids=[f"{case[0]}-{case[2]}" for case in CASES])
def test_inferred_type(name, column, expected):
    assert infer_type(name, column) == expected
