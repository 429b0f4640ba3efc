"""How lessons travel in a later session's state, and how its kinds are then tied to the earlier ones.

NumPy only, since the web process imports this.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outsift.core.lessons.lessons import Lessons, TaughtKind
from outsift.core.step import NO_KIND, Kind, State

LESSONS = "lessons"
"""In the first state's values. The first step replaces them with the next two."""
PREDICTED = "predicted"
"""In the arrays: a `ROW` for each row."""
CARDS = "carried_cards"
"""In the values: a `CarriedCard` for each of the session's first kinds."""
ROW = np.dtype(
    [
        ("odds", np.float16),
        ("rarity", np.float16),
        ("decided_by", np.int8),
        ("outlier", bool),
        ("kind", np.int32),
        ("likeness", np.float16),
    ]
)
"""The parts of a `Prediction`."""


class CarriedCard(NamedTuple):
    kind: int
    """Its place among the lessons' kinds."""
    rows: list[int]
    belongs: bool
    decided: bool


def start(lessons: Lessons) -> State:
    """The first state of an `adaptive` session whose table has the lessons' columns."""
    return State({LESSONS: lessons.as_json()})


def cards_of(state: State) -> list[CarriedCard]:
    """By the id of the kind that each began as."""
    return [CarriedCard(*card) for card in state.values.get(CARDS, ())]


class Lineage(NamedTuple):
    places: dict[int, int]
    """For each of the session's kinds, its place in the series. New ones follow the earlier ones."""
    merged: dict[int, int]
    """Earlier kinds that annotators have since found to be another."""


def lineage(
    earlier: Sequence[TaughtKind],
    state: State,
    kinds: Sequence[Kind],
    listed: NDArray[np.int32],
    decided: Collection[int],
) -> Lineage:
    """`listed` has each row's kind, and `decided` the kinds on which the admin has spoken in this session."""
    belongs = {kind.id: kind.belongs for kind in kinds}
    places: dict[int, int] = {}
    merged: dict[int, int] = {}
    for id, card in sorted(enumerate(cards_of(state)), key=lambda entry: entry[0] not in belongs):
        holder = id if id in belongs else _most(listed[card.rows])
        if holder not in places and holder in belongs and (belongs[holder] == card.belongs or holder in decided):
            places[holder] = card.kind
        elif holder in places and belongs[holder] == card.belongs:
            merged[card.kind] = places[holder]
    # A kind of which no row was sure enough for a card may have been found again by annotators.
    taken, predicted = {*places.values(), *merged}, state.arrays.get(PREDICTED)
    order = np.argsort(listed)
    ranked, new = listed[order], len(earlier)
    for kind in (kind for kind in kinds if kind.id not in places):
        rows = order[slice(*ranked.searchsorted(np.array([kind.id, kind.id + 1], ranked.dtype)))]
        like = NO_KIND if predicted is None else _most(predicted["kind"][rows])
        if like == NO_KIND or like in taken or earlier[like].belongs != kind.belongs:
            like, new = new, new + 1
        places[kind.id] = like
        taken.add(like)
    return Lineage(places, merged)


def _most(kinds: NDArray[np.int32]) -> int:
    """The one that more than half are."""
    middle = int(np.sort(kinds)[len(kinds) // 2]) if len(kinds) else NO_KIND
    return middle if 2 * (kinds == middle).sum() > len(kinds) else NO_KIND
