"""What the method keeps between steps. All else is worked out afresh from the evidence, which may have changed."""

from dataclasses import dataclass, field

from app.core.step import State


@dataclass
class Memory:
    examples: list[list[int]] = field(default_factory=list)
    """The rows shown for each kind. A kind's id is its place here."""
    first_review: int = 0
    """How many kinds the admin saw at the start."""
    first_decisions: dict[str, bool] = field(default_factory=dict)
    """What the admin first said of each kind, by id."""
    guesses: list[tuple[int, bool]] = field(default_factory=list)
    """Each point in the order first asked about, and whether it was flagged until then."""
    resumed_at: int = 0
    """How many guesses there were when the admin last gave the search a new start."""
    extensions: int = 0
    approved: list[int] = field(default_factory=list)
    """The kinds that belonged at the last step."""
    lulls: int = 0
    """How often there was nothing to ask while questions lacked votes."""
    lull: tuple[int, int] = (-1, 0)
    """The newest open question at the last lull, and its answers then."""

    @classmethod
    def load(cls, state: State) -> "Memory":
        values = {
            name: value.copy() if isinstance(value, list | dict) else value for name, value in state.values.items()
        }
        return cls(**values)

    def save(self) -> State:
        return State(vars(self))
