"""Packs pairs of rows into questions of at most k options (Chai et al. 2020, section 4.2)."""

from collections.abc import Iterable

from outsift.core.step import Question
from outsift.core.voting import Pair, pair


def pack(pairs: Iterable[Pair], k: int, *, one_off: bool = False) -> list[Question]:
    """Questions that cover each (target, option) once, in the order given. A row is never set against itself."""
    options: dict[int, list[int]] = {}
    seen: set[Pair] = set()
    for target, option in pairs:
        if target != option and pair(target, option) not in seen:
            seen.add(pair(target, option))
            options.setdefault(int(target), []).append(int(option))
    return [
        Question(target, tuple(rows[start : start + k]), one_off)
        for target, rows in options.items()
        for start in range(0, len(rows), k)
    ]


def pack_cheapest(pairs: Iterable[Pair], k: int) -> list[Question]:
    """Take the first row of each pair as its target, or the second, whichever makes fewer questions in all.

    With (context inlier, candidate) pairs this is the paper's choice of IC or OC by cost; a tie goes to IC.
    """
    pairs = list(pairs)
    return min(pack(pairs, k), pack([(second, first) for first, second in pairs], k), key=len)
