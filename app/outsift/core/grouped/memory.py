"""What a grouped session keeps between steps. All else is worked out afresh from the evidence, which may change."""

from dataclasses import dataclass, fields

import numpy as np

from outsift.core.grouped.groups import Flags, Rows, ranks_within
from outsift.core.step import State


@dataclass
class Memory:
    """Arrays have an entry for each kind, whose id is its place. A group's first kind has the group's own number."""

    group: Rows
    founder: Rows
    """The row that defines the kind: its members are the rows that people match with this one."""
    replaced: Rows
    """How many founders it had before, which the group's typical rows did not match."""
    main: Flags
    """It is the largest of its group, and so belongs unless the admin says otherwise."""
    reviewed: Flags
    """It has been put to the admin."""
    extensions: int = 0
    insisted: int = 0
    """The questions up to this one were asked whatever their worth, and so are never withdrawn."""
    lulls: int = 0
    """How often there was nothing to ask while questions lacked votes."""
    lull: tuple[int, int] = (-1, 0)

    @classmethod
    def load(cls, state: State, founders: Rows) -> "Memory":
        """As saved, or before the first step one kind for each group, with these founders."""
        if "founder" not in state.arrays:
            ids = np.arange(len(founders))
            return cls(ids, founders.copy(), np.zeros_like(ids), np.ones_like(ids, bool), np.zeros_like(ids, bool))
        saved = {**state.values, **{name: array.copy() for name, array in state.arrays.items()}}
        return cls(**{part.name: saved[part.name] for part in fields(cls)})

    def save(self, given: State) -> State:
        arrays = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        values = {name: part for name, part in vars(self).items() if name not in arrays}
        return State({**given.values, **values}, {**given.arrays, **arrays})

    def found(self, group: int, founder: int) -> None:
        self.group, self.founder = np.append(self.group, group), np.append(self.founder, founder)
        self.replaced = np.append(self.replaced, 0)
        self.main, self.reviewed = np.append(self.main, False), np.append(self.reviewed, False)

    def places(self) -> Rows:
        """Each kind's place among its group's, in the order founded."""
        return ranks_within(self.group, np.zeros(len(self.group)))
