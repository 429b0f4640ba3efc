"""Plays a whole session in process, with simulated annotators and a simulated admin, by the server's rules."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.vectors import Features
from outsift.core.methods import Step, advance
from outsift.core.people import People
from outsift.core.step import (
    Evidence,
    Kind,
    Method,
    MethodSettings,
    Outcome,
    Progress,
    Question,
    State,
    Tally,
    Verdict,
)

QUICK_DECISIONS = 20
"""This many of the admin's decisions cost a fifth of a question each, and later ones a whole question."""


MAX_DECISIONS = 200
"""No admin would sit through more."""


class SimulationError(RuntimeError):
    """The method broke the contract of a step."""


@dataclass(frozen=True)
class Quality:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, found: NDArray[np.bool_], outliers: NDArray[np.bool_]) -> Quality:
        """Finding nothing where there is nothing counts as perfect."""
        hits, flagged, true = int((found & outliers).sum()), int(found.sum()), int(outliers.sum())
        return cls(
            hits / flagged if flagged else float(not true),
            hits / true if true else 1.0,
            2 * hits / (flagged + true) if flagged + true else 1.0,
        )


@dataclass(frozen=True)
class Result(Quality):
    questions: int
    """Those that got any answer."""
    decisions: int
    cost: int
    """The questions, plus the admin's decisions counted in questions. Five marks count as one."""
    rounds: int
    """The steps that asked something."""
    sittings: int
    trace: list[tuple[int, float]]
    """The cost so far and F1, after each step."""
    outcome: Outcome
    evidence: Evidence


def simulate(features: Features, settings: MethodSettings, people: People, step: Step = advance) -> Result:
    return Simulation(features, settings, people, step).play()


@dataclass
class _Asked:
    question: Question
    answers: dict[int, tuple[bool, ...]] = field(default_factory=dict)

    def wants(self, annotator: int) -> bool:
        return annotator not in self.answers and annotator not in self.question.not_for


class Simulation:
    def __init__(self, features: Features, settings: MethodSettings, people: People, step: Step = advance) -> None:
        self.features, self.settings, self.people, self._advance = features, settings, people, step
        self._asked: dict[int, _Asked] = {}
        self._open: dict[int, _Asked] = {}
        self._decisions: dict[int, bool] = {}
        self._marks: dict[int, bool] = {}
        self._last_id = self._rounds = self._quick_decisions = self._answered = 0
        self._noticed: set[str] = set()
        self._news = False
        self._trace: list[tuple[int, float]] = []
        self._step(State())

    def play(self) -> Result:
        everyone = range(self.people.annotators)
        teams = [[annotator] for annotator in everyone] if self.people.shifts else [list(everyone)]
        sittings = 0
        while self._open or self._pending() or self.outcome.progress is not Progress.FINISHED:
            worked = sum(self._sit(team) for team in teams)
            if not worked:
                raise SimulationError(f"The session waits with nothing to ask, after: {self.outcome.log}")
            sittings += worked
        if (self.outcome.verdicts.verdict == Verdict.UNDECIDED).any():
            raise SimulationError("The session finished with a row undecided.")
        return Result(
            **vars(self._quality()),
            questions=self._answered,
            decisions=len(self._decisions),
            cost=self._cost(),
            rounds=self._rounds,
            sittings=sittings,
            trace=self._trace,
            outcome=self.outcome,
            evidence=self.evidence(),
        )

    def evidence(self) -> Evidence:
        tallies = []
        for id, asked in self._asked.items():
            target, options, answers = asked.question.target, asked.question.options, asked.answers.values()
            ticks = tuple(map(sum, zip(*answers, strict=True))) or (0,) * len(options)
            tallies.append(Tally(id, target, options, ticks, len(answers), id not in self._open, dict(asked.answers)))
        return Evidence(tallies, dict(self._decisions), dict(self._marks))

    def _sit(self, team: list[int]) -> bool:
        """Let a team take turns until nothing is left for it, and say whether anything happened."""
        worked = False
        while True:
            seen = len(self._trace)
            busy = self._review()
            while sum(self._answer(annotator) for annotator in team):
                busy = True
                self._review()
            if not busy and len(self._trace) == seen:
                return worked
            worked |= busy

    def _review(self) -> bool:
        pending = self._pending()
        for kind in pending:
            if kind.id in self._decisions:
                raise SimulationError(f"Kind {kind.id} is pending although the admin has decided it.")
            self._decisions[kind.id] = self.people.belongs(kind, self._noticed)
            self._quick_decisions += self.settings.method == Method.HOD or len(set(kind.examples)) >= 3
        if len(self._decisions) > MAX_DECISIONS:
            raise SimulationError(f"The admin was asked about more than {MAX_DECISIONS} kinds.")
        self._marks |= {row: not self.people.outliers[row] for row in self.outcome.to_mark}
        if busy := bool(pending or self.outcome.to_mark):
            self._step(self.outcome.state)
        return busy

    def _answer(self, annotator: int) -> bool:
        id = next((id for id, asked in self._open.items() if asked.wants(annotator)), None)
        if id is None:
            if self._news and self.settings.method == Method.ADAPTIVE:
                self._step(self.outcome.state)
            return False
        asked = self._open[id]
        self._answered += not asked.answers
        asked.answers[annotator] = self.people.ticks(annotator, asked.question)
        self._news = True
        if len(asked.answers) == self.settings.votes:
            del self._open[id]
            if not self._open:
                self._step(self.outcome.state)
        return True

    def _step(self, state: State) -> None:
        while True:
            self.outcome = self._advance(self.features, self.settings, _stored(state), self.evidence())
            self._news = False
            self._withdraw(self.outcome.withdraw)
            self._ask(self.outcome.ask)
            self._trace.append((self._cost(), self._quality().f1))
            if self.outcome.progress is not Progress.CONTINUE:
                return
            state = self.outcome.state

    def _withdraw(self, ids: Iterable[int]) -> None:
        for id in ids:
            if id in self._open and not self._open[id].answers:
                del self._open[id], self._asked[id]

    def _ask(self, questions: Sequence[Question]) -> None:
        self._rounds += bool(questions)
        for question in questions:
            options = question.options
            if not 1 <= len(options) <= self.settings.k or len({question.target, *options}) <= len(options):
                raise SimulationError(f"A question needs 1 to k options, all different rows: {question}")
            self._last_id += 1
            self._asked[self._last_id] = self._open[self._last_id] = _Asked(question)

    def _pending(self) -> list[Kind]:
        return [kind for kind in self.outcome.kinds if kind.pending]

    def _cost(self) -> int:
        quick = min(self._quick_decisions, QUICK_DECISIONS)
        return self._answered + math.ceil((quick + len(self._marks)) / 5) + len(self._decisions) - quick

    def _quality(self) -> Quality:
        return Quality.of(self.outcome.verdicts.verdict == Verdict.OUTLIER, self.people.outliers)


def _stored(state: State) -> State:
    """The state as it comes back from the database."""
    buffer = BytesIO()
    np.savez(buffer, allow_pickle=False, **state.arrays)
    buffer.seek(0)
    return State(json.loads(json.dumps(state.values, allow_nan=False)), dict(np.load(buffer)))
