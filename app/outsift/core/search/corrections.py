"""Letting people's word stand when the admin corrects something, however the model would take it.

A flipped kind takes along the rows that were listed under it. Overruling a row, or flipping a kind in a finished
session, leaves the annotators' other verdicts as they were. Either holds until the row gets other votes.
"""

import numpy as np

from outsift.core.search.kinds import Knowledge
from outsift.core.search.memory import PIN, Memory
from outsift.core.search.space import NONE, Points
from outsift.core.step import Evidence


def note_flips(memory: Memory, evidence: Evidence) -> list[int]:
    """The listed kinds that have been flipped since the last step."""
    flipped = [int(id) for id, was in memory.belonging.items() if evidence.kinds.get(int(id), was) != was]
    memory.flips = [card for card in memory.flips if card not in flipped] + flipped
    return flipped


def update_pins(known: Knowledge, memory: Memory, evidence: Evidence, flipped: list[int]) -> None:
    space, pins = known.space, memory.pins

    def pinned(rows: Points, card: int, outlier: object) -> np.ndarray:
        new = np.empty(len(rows), PIN)
        new["row"], new["card"], new["outlier"], new["votes"] = rows, card, outlier, known.cast[space.point[rows]]
        return new

    pins = pins[pins["votes"] == known.cast[space.point[pins["row"]]]]
    for card in flipped:
        if card in pins["card"]:  # flipped back
            pins = pins[pins["card"] != card]
        else:
            rows = np.flatnonzero(memory.listed == card)
            pins = np.r_[pins[~np.isin(pins["row"], rows)], pinned(rows, card, not known.belongs(card))]
    overruled = {str(row): belongs for row, belongs in evidence.rows.items()}
    if not overruled and (pins["card"] == NONE).all():
        pins = pins[:0]
    elif overruled != memory.overruled or (flipped and memory.ending):
        rows = np.setdiff1d(np.flatnonzero(memory.checked), pins["row"])
        rows = rows[~np.isin(memory.listed[rows], flipped)]
        pins = np.r_[pins, pinned(rows, NONE, memory.flagged[rows])]
    memory.pins, memory.overruled = pins[~np.isin(pins["row"], list(evidence.rows))], overruled
