"""Simulated annotators and a simulated admin, who know each row's truth and err in the ways that real people do."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from outsift.core.step import Kind, Question


class Habit(StrEnum):
    SLIPS = "slips"
    """Each annotator gets a share of the pairs wrong, independently. The habits below come on top, unless they say."""
    RANDOM = "random"
    """One annotator tosses a coin."""
    LAZY = "lazy"
    """One annotator never ticks."""
    STRICT = "strict"
    """In place of slips, everyone misses one true match in four and ticks 3% of the other pairs."""
    BLURRY = "blurry"
    """One true match in ten is hard to see, and only 15% of annotators tick it."""
    FINE = "fine"
    """Annotators split the admin's kinds further, as by brand."""
    RECORDED = "recorded"
    """In place of slips, each annotator goes by the labels that one real person gave the rows."""
    HASTY_ADMIN = "hasty-admin"
    """The admin lets one foreign kind in three pass at first sight."""


@dataclass(frozen=True)
class People:
    kinds: Sequence[str]
    outliers: NDArray[np.bool_]
    error: float = 0.05
    """The share of pairs that an annotator gets wrong; the same pair always gets the same answer from them."""
    seed: int = 0
    annotators: int = 3
    shifts: bool = False
    """Annotators work one at a time, each until nothing is left for them."""
    habit: Habit = Habit.SLIPS
    views: Sequence[Sequence[object]] = ()
    """The kinds as annotators see them, where those are not the admin's. Annotators take these in turn."""

    def ticks(self, annotator: int, question: Question) -> tuple[bool, ...]:
        return tuple(self._ticks(annotator, sorted((question.target, option))) for option in question.options)

    def belongs(self, kind: Kind, met: set[str] | None = None) -> bool:
        """The admin goes by most of a card's rows. `met` collects the foreign kinds that they have been shown."""
        foreign = [self.kinds[row] for row in kind.examples if self.outliers[row]]
        if 2 * len(foreign) < len(kind.examples):
            return True
        if self.habit is not Habit.HASTY_ADMIN or met is None or foreign[0] in met:
            return False
        met.add(foreign[0])
        return self._luck("admin", foreign[0]) < 1 / 3

    def _ticks(self, annotator: int, pair: list[int]) -> bool:
        view = self.views[annotator % len(self.views)] if self.views else self.kinds
        same, luck = view[pair[0]] == view[pair[1]], self._luck(annotator, pair)
        if self.habit is Habit.RECORDED:
            return same
        if self.habit is Habit.STRICT:
            return luck >= 0.25 if same else luck < 0.03
        if annotator == 0 and self.habit in (Habit.RANDOM, Habit.LAZY):
            return self.habit is Habit.RANDOM and luck < 0.5
        if self.habit is Habit.BLURRY and same and self._luck("blur", pair) < 0.1:
            return luck < 0.15
        return same != (luck < self.error)

    def _luck(self, who: object, what: object) -> float:
        return random.Random(f"{self.seed} {who} {what}").random()
