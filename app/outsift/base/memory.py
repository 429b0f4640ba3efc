"""A cache that is bounded by the memory of what it holds."""

import gc
import sys
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType

import numpy as np

_SAMPLE = 100


class MemoryCache[Value]:
    """Values may grow once they are made, so they are weighed each time that another is about to be."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, make: Callable[[], Value], *, room: int) -> Value:
        """Before making a value, the least recently used go until the rest take at most `room` bytes."""
        if key in self._values:
            value = self._values.pop(key)
        else:
            self._trim(room)
            value = make()
        self._values[key] = value
        return value

    def _trim(self, room: int) -> None:
        before = len(self._values)
        for key in reversed(list(self._values)):
            room -= weight(self._values[key])
            if room < 0:
                del self._values[key]
        if len(self._values) < before:
            gc.collect()  # what is derived from a value often refers back to it


def weight(value: object) -> int:
    """Roughly the bytes that it keeps alive. A long collection is judged by a sample."""
    seen: set[int] = set()

    def weigh(thing: object) -> float:
        if id(thing) in seen or isinstance(thing, type | ModuleType | FunctionType):
            return 0
        seen.add(id(thing))
        parts = [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
        sample = parts[:: max(1, len(parts) // _SAMPLE)]
        return sys.getsizeof(thing) + sum(map(weigh, sample)) * len(parts) / max(1, len(sample))

    return round(weigh(value))
