"""The cache of sessions' features keeps as many as fit."""

import tracemalloc
import weakref

import numpy as np

from benchmarks.catalogue import catalogue
from outsift.base.memory import MemoryCache, weight
from outsift.core.features.vectors import Features


class Growing:
    def __init__(self):
        self.itself = self


def test_values_stay_while_they_fit_and_the_least_recently_used_go_first():
    cache, made = MemoryCache(), {}

    def use(key):
        value = cache.get(key, Growing, room=2_050_000)
        value.numbers = np.zeros(100_000, np.uint8)[::2]
        return made.setdefault(key, weakref.ref(value))() is value

    assert all(use(key) for key in [*range(20), *range(20), 0, 20, 21, 22])
    assert [key for key, value in made.items() if value() is None] == [1, 2]


def test_features_weigh_about_what_they_took_to_keep():
    def build():
        features = Features(catalogue(2000)[0])
        assert len(features.vectors) == 2000
        return features

    build()  # loads the libraries and the embedding
    tracemalloc.start()
    try:
        features = build()
        taken = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.7 < weight(features) / taken < 1.4
