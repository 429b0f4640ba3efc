"""One step of a grouped session: read the evidence, update the beliefs, and plan a round or stop."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from outsift.core.adaptive.budget import questions_left
from outsift.core.adaptive.stopping import MAX_LULLS, note_lull
from outsift.core.features.vectors import Features
from outsift.core.grouped import planning
from outsift.core.grouped.advice import advice, hopeless
from outsift.core.grouped.groups import NONE, Groups
from outsift.core.grouped.memory import Memory
from outsift.core.grouped.search import Search
from outsift.core.grouped.signals import Signals
from outsift.core.grouped.situation import OWED, Job, Situation
from outsift.core.grouped.suspects import Suspects, given_trust
from outsift.core.grouped.targets import Trust
from outsift.core.step import Evidence, MethodSettings, Outcome, Progress, Question, State, Verdict

_studied: WeakKeyDictionary[Features, tuple[Signals, Trust]] = WeakKeyDictionary()
"""What a table alone says, kept for as long as its features are."""


def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
    job = _job(features, settings, state, evidence)
    withdraw = planning.needless(job.now, job.stakes, _worthwhile(job))
    if withdraw:
        kept = [tally for tally in evidence.tallies if tally.id not in withdraw]
        job = _job(features, settings, job.now.memory.save(state), replace(evidence, tallies=kept))
    memory, tallies = job.now.memory, job.now.evidence.tallies
    # A withdrawn question stays if somebody holds it, so it still counts against the budget.
    ask = _round(job)[: questions_left(settings, evidence)]
    if not ask:
        note_lull(memory, tallies)

    answered = not ask and all(tally.closed for tally in tallies)
    kinds, verdicts = job.report(answered)
    found = f"{(verdicts.verdict == Verdict.OUTLIER).sum():,} of {features.rows:,} rows"
    if answered and not any(kind.pending for kind in kinds):
        memory.lulls = 0
        stage, progress, log = "verdicts", Progress.FINISHED, f"Finished: {found} do not belong in their group."
    else:
        stage, progress = "rounds" if any(tally.answers for tally in tallies) else "kinds", Progress.WAIT
        log = f"Questions added: {len(ask):,}; so far {found} seem not to belong in their group."
    return Outcome(memory.save(state), stage, progress, log, verdicts, kinds, ask, withdraw, advice(job.now))


def _job(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Job:
    cells = features.table.groups or ()
    if "suspects" in state.arrays:
        trust = given_trust(cells, state)
        return Suspects(Situation.read(settings, evidence, Memory.load(state, trust.founders), trust), state)
    if features not in _studied:
        signals = Signals(features, groups := Groups(cells))
        _studied[features] = signals, Trust(groups, signals.log_odds, signals.circle, groups.blank)
    signals, trust = _studied[features]
    return Search(Situation.read(settings, evidence, Memory.load(state, trust.founders), trust), signals)


def _worthwhile(job: Job) -> float:
    """Each "keep looking" lowers the bar. Annotators who take turns are not called back without end."""
    return OWED if job.now.memory.lulls >= MAX_LULLS else job.worthwhile / 3**job.now.evidence.extensions


def _round(job: Job) -> list[Question]:
    now, memory = job.now, job.now.memory
    tallies, resumed = now.evidence.tallies, now.evidence.extensions != memory.extensions
    if resumed:
        memory.extensions, memory.lulls = now.evidence.extensions, 0
    if hopeless(now) and not resumed:
        return []
    ask = job.groundwork() if memory.lulls < MAX_LULLS else []
    wishes = job.wishes()
    wishes = wishes.only(~np.isin(wishes.kinds, [now.boxes.kind_of.get(question.target, NONE) for question in ask]))
    offers = planning.offers(now, wishes, job.round_size - sum(not tally.answers for tally in tallies))
    ask += [offer.question for offer in offers if resumed or offer.gain >= _worthwhile(job)]
    if resumed or not (tallies or ask):
        ask = ask or [offer.question for offer in offers[:1]]
        memory.insisted = len(tallies) + len(ask)
    return ask
