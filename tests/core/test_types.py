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
    ("weight", cells(lambda row: f"{300 + row / 2}g"), "number"),
    ("lap", cells(lambda row: f"{row % 24}:{row % 60:02}:{row % 47:02}"), "number"),
    ("sales", cells(lambda row: RANDOM.choice([":", "(D)", RANDOM.randrange(9999)])), "number"),
    ("lead", cells(lambda row: RANDOM.choice(["<0.5", "<0.5", "ND", f"{RANDOM.uniform(1, 9):.1f}"])), "number"),
    ("size", cells(lambda row: RANDOM.choice(["S", "M", "L", 38, 40, 42])), "category"),
    ("seat", cells(lambda row: f"{row % 9 + 1}{RANDOM.choice('ABCDEF')}"), "category"),
    ("reach", cells(lambda row: f"+4420{RANDOM.randrange(10**7, 10**8)}"), "id"),
    ("reach", cells(lambda row: f"(212) 555-{row:04}"), "id"),
    ("homePhone", cells(lambda row: RANDOM.randrange(10**9, 10**10)), "id"),
    ("mobile", cells(lambda row: RANDOM.randrange(900)), "number"),
    ("change", cells(lambda row: f"+{RANDOM.randrange(10**7)}"), "number"),
    ("county_fips", cells(lambda row: RANDOM.choice([20209, 31055])), "category"),
    ("Postal", cells(lambda row: RANDOM.choice([30301, 94107])), "category"),
    ("income", cells(lambda row: RANDOM.choice(["Under $25,000", "$25,000 - $49,999", "$50,000+"])), "category"),
    ("age", cells(lambda row: RANDOM.choice(["<18", "18 to 64 years", "65+"])), "category"),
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
