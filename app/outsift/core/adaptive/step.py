"""One step of the adaptive method: read the evidence, update the beliefs, and plan a round or stop."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from outsift.core.adaptive import advice, review, stopping
from outsift.core.adaptive.belief import believe
from outsift.core.adaptive.budget import questions_left
from outsift.core.adaptive.evidence import read
from outsift.core.adaptive.groups import find_groups
from outsift.core.adaptive.memory import Memory
from outsift.core.adaptive.report import report
from outsift.core.adaptive.rounds import plan_round
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.space import Space, space_of
from outsift.core.features.neighbours import nearest
from outsift.core.features.vectors import Features
from outsift.core.step import Evidence, Kind, MethodSettings, Outcome, Progress, Question, State, Verdicts


def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
    space, memory = space_of(features), Memory.load(state)
    if not memory.examples:
        memory.examples = review.first_kinds(space, settings.seed)
        memory.first_review = len(memory.examples)
    if any(id not in evidence.kinds for id in range(memory.first_review)):
        return _first_review(space, memory, evidence)
    if evidence.extensions != memory.extensions:
        memory.extensions, memory.resumed_at = evidence.extensions, len(memory.guesses)
        memory.halted, memory.lulls = False, 0

    now = _assess(space, settings, memory, evidence)
    if not memory.warned and advice.splits_too_fine(now):
        memory.halted = memory.warned = True
        now = _assess(space, settings, memory, evidence)
    # Some of the questions withdrawn may be held and stay, so the next round is left to a step that knows which.
    withdraw = [tally.id for tally in evidence.tallies if not tally.answers] if _turned(now, memory, evidence) else []
    left = questions_left(settings, evidence)
    ask = [] if withdraw or memory.halted else plan_round(now, memory, evidence, left)
    if not (ask or withdraw):
        stopping.note_lull(memory, evidence.tallies)
    if not memory.halted:
        memory.examples += review.new_kinds(now, memory, ask)

    kinds, verdicts = report(now, review.shown_kinds(space, memory, evidence), memory, evidence)
    waiting = ask or any(kind.pending for kind in kinds) or not all(tally.closed for tally in evidence.tallies)
    progress = Progress.CONTINUE if withdraw else Progress.WAIT if waiting else Progress.FINISHED
    rows = space.rows
    return Outcome(
        memory.save(),
        "verdicts" if progress is Progress.FINISHED else "rounds",
        progress,
        f"{_deed(progress, len(ask), len(withdraw), left, memory)}; {_count(now.outliers, 'row')} flagged.",
        verdicts,
        kinds,
        [Question(int(rows[question.target]), tuple(rows[list(question.options)].tolist())) for question in ask],
        withdraw,
        advice.TOO_FINE if memory.halted else None,
    )


def _first_review(space: Space, memory: Memory, evidence: Evidence) -> Outcome:
    typical = space.vectors[space.point[[rows[0] for rows in memory.examples]]]
    kind = nearest(typical, space.vectors, 1).indices[space.point, 0]
    sizes = np.bincount(kind, minlength=len(typical))
    kinds = [
        Kind(id, tuple(rows), max(len(rows), int(sizes[id])), evidence.kinds.get(id, True), id not in evidence.kinds)
        for id, rows in enumerate(memory.examples)
    ]
    verdicts = replace(Verdicts.undecided(len(kind)), kind=kind, score=ndtr(space.oddness)[space.point])
    log = f"{_count(sum(kind.pending for kind in kinds), 'kind')} for the admin to review."
    return Outcome(memory.save(), "kinds", Progress.WAIT, log, verdicts, kinds)


def _assess(space: Space, settings: MethodSettings, memory: Memory, evidence: Evidence) -> Situation:
    reading = read(evidence.tallies, space.point)
    shown = review.shown_kinds(space, memory, evidence)
    groups = find_groups(reading, shown, len(space))
    # Where annotators split too finely, a match still shows that a row belongs, but a refusal shows nothing.
    weights = {key: weight for key, weight in reading.weights.items() if weight > 0 or not memory.halted}
    overruled = {int(space.point[row]): belongs for row, belongs in evidence.rows.items()}
    rng = np.random.default_rng(settings.seed % 2**32)
    belief = believe(space, groups, weights, shown, overruled, settings.h, rng)
    return Situation(settings, space, reading, shown, groups, belief)


def _turned(now: Situation, memory: Memory, evidence: Evidence) -> bool:
    """Note the search's course, and say whether it has changed so that unanswered questions are stale."""
    before = memory.belonging, memory.corrections, memory.searching
    memory.belonging = sorted(id for id, belongs in evidence.kinds.items() if belongs)
    memory.corrections = hash((*sorted(evidence.rows.items()), *(kind.flipped for kind in now.shown if kind.flipped)))
    memory.searching = not memory.halted and stopping.searching(now, memory)
    if memory.corrections != before[1]:
        memory.lulls = 0
    return (memory.belonging, memory.corrections) != before[:2] or (before[2] and not memory.searching)


def _deed(progress: Progress, asked: int, withdrawn: int, left: int, memory: Memory) -> str:
    if withdrawn:
        return f"Withdrew {_count(withdrawn, 'question')} that the latest evidence has made needless"
    if asked:
        return f"Asked {_count(asked, 'question')}"
    if progress is Progress.WAIT:
        return "Nothing to ask until the remaining votes and decisions are in"
    if memory.halted:
        return "Stopped, as annotators split kinds finer than the admin"
    return "Stopped, as more questions would change little" if left else "Stopped, as the budget is spent"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
