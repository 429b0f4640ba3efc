"""What the method keeps between steps. All else is worked out afresh from the evidence, which may have changed."""

from copy import copy
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from outsift.core.step import State

GUESS = np.dtype([("point", np.int32), ("outlier", np.float32), ("scout", np.int8)])


@dataclass
class Memory:
    examples: list[list[int]] = field(default_factory=list)
    """The rows shown for each kind. A kind's id is its place here."""
    first_review: int = 0
    """How many kinds the admin saw at the start."""
    first_decisions: dict[str, bool] = field(default_factory=dict)
    """What the admin first said of each kind, by id."""
    guesses: NDArray[np.void] = field(default_factory=lambda: np.empty(0, GUESS))
    """Each point in the order first asked about, its probability of being an outlier until then, and who chose it."""
    extensions: int = 0
    resumed_at: int = 0
    """How many guesses there were when the admin last said "keep looking"."""
    opening: bool = True
    """The first review's kinds are still being merged."""
    searching: bool = True
    halted: bool = False
    """Annotators split kinds finer than the admin does, so nothing more is asked."""
    warned: bool = False
    """The admin has been told so. If they keep looking, it is not said again."""
    belonging: list[int] = field(default_factory=list)
    """The kinds that the admin said belong, as of the last step."""
    corrections: int = 0
    """A checksum of the admin's flipped kinds and overruled rows, as of the last step."""
    lulls: int = 0
    """How often there was nothing to ask while questions lacked votes."""
    lull: tuple[int, int] = (-1, 0)
    """The newest open question at the last lull, and its answers then."""

    @classmethod
    def load(cls, state: State) -> "Memory":
        return cls(**{name: copy(value) for name, value in {**state.values, **state.arrays}.items()})

    def save(self) -> State:
        values = vars(self).copy()
        return State(values, {"guesses": values.pop("guesses")})
