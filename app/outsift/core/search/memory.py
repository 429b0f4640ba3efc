"""What the method keeps between steps. All else is worked out afresh from the evidence, which may have changed."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outsift.core.step import Evidence, State

DRAW = np.dtype([("row", np.int32), ("population", np.int32), ("flagged", np.float32)])
"""A row of the audit sample, how many rows it was drawn from, and how many outliers had been found by then."""
PIN = np.dtype([("row", np.int32), ("card", np.int32), ("outlier", bool), ("votes", np.int32)])
"""A verdict that stands until the row's number of votes changes, and the flipped card that gave it, if one did."""


class Card(NamedTuple):
    """Rows that stand for a kind. A kind's id is the place of its card, and the admin's word is about these rows."""

    rows: list[int]
    presumed: bool
    """Whether they are taken to belong until the admin has spoken."""
    shown: bool
    """Whether the card was put to the admin."""


@dataclass
class Memory:
    cards: list[Card] = field(default_factory=list)
    seeds: int = 0
    """The first so many cards were made from looks alone, before any question."""
    draws: NDArray[np.void] = field(default_factory=lambda: np.empty(0, DRAW))
    guessed: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    guesses: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    """For each row in `guessed`, one after another, its signals just before it was first asked about."""
    to_mark: list[int] = field(default_factory=list)
    """The rows put before an admin who works alone. They stay until all are marked, so the list holds still."""
    pins: NDArray[np.void] = field(default_factory=lambda: np.empty(0, PIN))

    flips: list[int] = field(default_factory=list)
    """The cards on which the admin has changed their word, the latest last."""

    # What the last step reported, which is what the admin's corrections are about.
    listed: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    """For each row, the kind that it was listed under."""
    flagged: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    checked: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    """For each row, whether its verdict was the annotators'."""
    belonging: dict[str, bool] = field(default_factory=dict)
    """For each listed kind that was not pending, whether it belonged."""
    overruled: dict[str, bool] = field(default_factory=dict)

    wish: list[float | None] = field(default_factory=list)
    """How often the admin had said "keep looking", the budget and the recall."""
    resumed_at: int = 0
    """How many questions there were when that last changed."""
    sittings: int = 0
    """How often there was nothing to ask while questions lacked votes: an annotator had done all that they could."""
    last_sitting: list[int] = field(default_factory=list)
    """The newest open question at that time, and its answers."""
    ending: str | None = None
    """Once it is set, corrections change the verdicts and bring no new questions."""

    def pending(self, evidence: Evidence) -> list[int]:
        """The cards that await the admin's decision."""
        return [id for id, card in enumerate(self.cards) if card.shown and id not in evidence.kinds]

    @classmethod
    def load(cls, state: State) -> Memory:
        saved = {**state.values, **state.arrays}
        memory = cls(**{part.name: saved[part.name] for part in fields(cls) if part.name in saved})
        memory.cards = [Card(*card) for card in memory.cards]
        return memory

    def save(self, given: State) -> State:
        """What else the given state holds, such as a scan's findings, is kept."""
        arrays = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        values = {name: part for name, part in vars(self).items() if name not in arrays}
        return State({**given.values, **values, "cards": list(map(list, self.cards))}, {**given.arrays, **arrays})
