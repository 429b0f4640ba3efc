"""One step of the adaptive method: read the evidence, update the beliefs, and plan a round or stop."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from app.core.adaptive import founding, linking, planning, review, scouting, stopping
from app.core.adaptive.belief import believe
from app.core.adaptive.budget import questions_left
from app.core.adaptive.evidence import read
from app.core.adaptive.groups import find_groups
from app.core.adaptive.memory import Memory
from app.core.adaptive.report import report
from app.core.adaptive.situation import Situation
from app.core.adaptive.space import Space, space_of
from app.core.features.vectors import Features
from app.core.step import Evidence, Kind, MethodSettings, Outcome, Progress, Question, State, Verdicts

TAIL = 0.15
OPEN = 1
REL = 0.4
GROWTH = 0.12
"""A round may be this share of all questions before it."""


def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
    space, memory = space_of(features), Memory.load(state)
    if not memory.examples or any(id not in evidence.kinds for id in range(memory.first_review)):
        return _first_review(space, settings, memory, evidence)

    rng = np.random.default_rng([settings.seed % 2**32, len(evidence.tallies)])
    reading = read(evidence.tallies, space.point)
    shown = review.shown_kinds(space, memory, evidence)
    groups = find_groups(reading, shown)
    overruled = {int(space.point[row]): belongs for row, belongs in evidence.rows.items()}
    now = Situation(settings, space, reading, shown, groups, believe(space, groups, reading.weights, shown, overruled, settings.h, rng))

    approved = sorted(id for id, belongs in evidence.kinds.items() if belongs)
    redirected = approved != memory.approved
    if evidence.extensions != memory.extensions:
        memory.resumed_at, memory.lulls = len(memory.guesses), 0
    memory.approved, memory.extensions = approved, evidence.extensions
    scouted = {}
    unanswered = [tally.id for tally in evidence.tallies if not tally.answers]
    searching = stopping.searching(now, memory)
    withdraw = unanswered if redirected else []
    ask = [] if withdraw or memory.lulls > stopping.MAX_LULLS else _round(now, memory, evidence, searching, scouted)
    ask = ask[: questions_left(settings, evidence)]
    fresh = dict.fromkeys(p for question in ask for p in (question.target, *question.options) if not now.asked[p])
    memory.guesses += [(p, int(1000 * now.belief.outlier[p]), scouted.get(p, scouting.MODEL)) for p in fresh if not any(p in kind.examples for kind in shown)]
    if not ask and not withdraw:
        stopping.note_lull(memory, evidence.tallies)
    memory.examples += review.new_kinds(now, memory)

    kinds, verdicts = report(now, review.shown_kinds(space, memory, evidence), memory, evidence)
    waiting = ask or any(kind.pending for kind in kinds) or not all(tally.closed for tally in evidence.tallies)
    progress = Progress.CONTINUE if withdraw else Progress.WAIT if waiting else Progress.FINISHED
    outliers = int(space.counts[now.belief.flagged].sum())
    log = f"Asked {len(ask)} more; {outliers:,} rows look like outliers so far."
    rows = space.rows.tolist()
    questions = [Question(rows[q.target], tuple(rows[point] for point in q.options)) for q in ask]
    stage = "verdicts" if progress is Progress.FINISHED else "rounds"
    return Outcome(memory.save(), stage, progress, log, verdicts, kinds, questions, withdraw)


def _first_review(space: Space, settings: MethodSettings, memory: Memory, evidence: Evidence) -> Outcome:
    examples, cluster = review.first_kinds(space, settings.seed)
    memory.examples, memory.first_review = examples, len(examples)
    sizes = np.bincount(cluster + 1, space.counts)[1:]
    kinds = [
        Kind(id, tuple(rows), int(sizes[id]), evidence.kinds.get(id, True), pending=id not in evidence.kinds)
        for id, rows in enumerate(examples)
    ]
    score = ndtr(space.oddness).astype(np.float32)[space.point]
    verdicts = replace(Verdicts.undecided(len(space.point)), kind=cluster[space.point], score=score)
    log = f"Found {len(kinds)} kinds of row for the admin to review."
    return Outcome(memory.save(), "kinds", Progress.WAIT, log, verdicts, kinds)


def _round(
    now: Situation, memory: Memory, evidence: Evidence, searching: bool, scouted
) -> list[Question]:
    ask = linking.comparisons(now)
    if not memory.resumed_at and len(ask) >= OPEN and not memory.guesses:
        return ask
    ask += founding.foundings(now)
    size = round(max(2, stopping.patience(now, memory) / now.settings.k / 3, GROWTH * len(evidence.tallies)))
    size -= sum(not tally.answers for tally in evidence.tallies)
    scouted.update(scouting.scout(now, memory, max(size, 1) * now.settings.k))
    worthwhile = stopping.worthwhile(now)
    pairs = {frozenset((q.target, option)) for q in ask for option in q.options}
    found = planning.offers(now, max(size, 1), scouted)
    offers = [
        offer.question
        for offer in found
        if offer.worth >= REL * found[0].worth and (searching or offer.owed >= max(TAIL, worthwhile))
        and pairs.isdisjoint(frozenset((offer.question.target, option)) for option in offer.question.options)
    ][: max(size, 0)]
    return ask + offers
