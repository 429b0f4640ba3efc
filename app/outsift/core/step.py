"""The contract of a method: (features, settings, saved state, evidence) → outcome.

A step is pure: the same inputs give the same outcome, so one that is killed or run twice does no harm.
The web app, the simulator and the tests all drive it through `outsift.core.methods.advance`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_KIND = -1
ADMIN = -1
"""Stands for an annotator's id where the admin has settled a question."""


class Method(StrEnum):
    ADAPTIVE = "adaptive"
    HOD = "hod"


class Pruning(StrEnum):
    AUDITED = "audited"
    PAPER = "paper"
    OFF = "off"


@dataclass(frozen=True)
class MethodSettings:
    method: Method = Method.ADAPTIVE
    seed: int = 0
    k: int = 5
    """The most options a question may have."""
    h: int = 5
    """Under `hod`, a row is set against this many kinds that belong before it is called an outlier."""
    votes: int = 3
    pruning: Pruning = Pruning.AUDITED
    budget: int | None = None
    """The most questions that `adaptive` may ask in all. The session raises it when the admin says "keep looking"."""
    recall: float | None = None
    """`adaptive` goes on until its audit shows that this share of the outliers has been flagged."""
    check_every_outlier: bool = False
    alone: bool = False
    """The admin works without annotators: `adaptive` asks no questions, and puts rows before them to mark."""
    neighbours: int = 40
    """K of the KNN and LOF detectors."""
    beta: float = 5.0
    """The ratio of sizes that parts big clusters from small ones."""
    candidate_share: float = 0.1
    """The share of rows that each detector puts forward."""
    detectors: tuple[str, ...] = ()
    """Further PyOD detectors for `hod`'s ensemble, by name."""


@dataclass(frozen=True)
class Question:
    target: int
    options: tuple[int, ...]
    one_off: bool = False
    """Its answers fit a stage once and decide no verdict, so it never reopens after a step has read them."""
    not_for: frozenset[int] = frozenset()
    """Annotators who have judged these rows before. The question goes to others, where the team has enough."""


@dataclass(frozen=True)
class Tally:
    """The answers to one question so far. A box that the admin settled shows as unanimous."""

    id: int
    target: int
    options: tuple[int, ...]
    ticks: tuple[int, ...]
    """For each option, how many of the answers ticked it."""
    answers: int
    closed: bool
    """It has all its votes. Undoing an answer or setting an annotator aside opens it again."""
    ballots: Mapping[int, tuple[bool, ...]] = field(default_factory=dict)
    """Which options each annotator ticked, by their id."""


@dataclass(frozen=True)
class Evidence:
    """What people have said. It is the only part of a session that cannot be computed again."""

    tallies: Sequence[Tally] = ()
    """Every question that has not been withdrawn, answered or not, in the order asked."""
    kinds: Mapping[int, bool] = field(default_factory=dict)
    """Whether a kind belongs, by its id, as the admin last said; oldest decision first."""
    rows: Mapping[int, bool] = field(default_factory=dict)
    """Whether a row belongs, where the admin has marked it."""
    extensions: int = 0
    """How often the admin has said "keep looking"."""


@dataclass(frozen=True)
class State:
    """What a method keeps between steps: JSON and arrays, both empty before the first."""

    values: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Kind:
    id: int
    """Never reused within a session, as the admin's decision on it may come at any time."""
    examples: tuple[int, ...]
    """Up to three rows, the most typical first. If the kind belongs, they are its context inliers."""
    size: int
    """An estimate of its rows."""
    belongs: bool
    """As the admin said, or else as presumed."""
    pending: bool = False
    """It awaits the admin's decision."""
    group: str | None = None


class Verdict(IntEnum):
    UNDECIDED = 0
    INLIER = 1
    OUTLIER = 2


class Decider(IntEnum):
    NOBODY = 0
    ANNOTATORS = 1
    """Only for a row that annotators saw in a question."""
    ADMIN = 2
    MODEL = 3


@dataclass(frozen=True)
class Verdicts:
    """One entry a row in each array."""

    verdict: NDArray[np.int8]
    decided_by: NDArray[np.int8]
    kind: NDArray[np.int32]
    """The id of one of the outcome's kinds, or NO_KIND."""
    score: NDArray[np.float32]
    """From 0 to 1; higher is more suspect."""

    @classmethod
    def undecided(cls, rows: int) -> Verdicts:
        return cls(
            np.zeros(rows, np.int8),
            np.zeros(rows, np.int8),
            np.full(rows, NO_KIND, np.int32),
            np.zeros(rows, np.float32),
        )


class Progress(Enum):
    CONTINUE = auto()
    """A stage has ended that needed nobody: save it and step again."""
    WAIT = auto()
    """A question is open, a kind is pending or a row awaits its mark."""
    FINISHED = auto()
    """No row is undecided and, on the evidence so far, nothing more is worth asking."""


class Ending(StrEnum):
    """Why an `adaptive` session stopped asking."""

    AUDITED = "audited"
    """No further question was worth asking, and the audit is done."""
    RECALL = "recall"
    """The audit shows the recall that the admin asked for."""
    BUDGET = "budget"
    CALLBACKS = "callbacks"
    """Annotators who work at different times have been called back too often."""
    NO_MATCHES = "no_matches"
    """Annotators call next to no two rows the same kind."""
    NOTHING_TO_COMPARE = "nothing_to_compare"
    """No kind belongs, or no two rows share a group."""


@dataclass(frozen=True)
class Missed:
    """How many outliers are among the rows that are not flagged."""

    estimate: int
    at_most: int
    """At 95% confidence, if annotators can tell an outlier when they see one."""
    audited: int
    """The rows in the random sample that this rests on."""
    prices: Sequence[tuple[float, int]] = ()
    """At the end: recalls that the bound does not show yet, each with the questions that would, if no more turn up."""


@dataclass(frozen=True)
class Outcome:
    state: State
    stage: str
    progress: Progress
    log: str
    """One plain sentence for the admin on what this step did."""
    verdicts: Verdicts
    kinds: Sequence[Kind] = ()
    """All of the session's kinds as they now stand."""
    ask: Sequence[Question] = ()
    withdraw: Sequence[int] = ()
    """Ids of open questions that are no longer needed. One that somebody has answered or holds stays."""
    advice: str | None = None
    """Something that the admin should act on, such as annotators who split kinds finer than meant."""
    missed: Missed | None = None
    """Once there is an audit sample, or the session has finished."""
    ending: Ending | None = None
    to_mark: Sequence[int] = ()
    """For an admin who works alone, the rows that await their mark: suspects or, at the end, the audit sample."""
