"""One step: read the evidence, update the beliefs, and then ask annotators, ask the admin, audit or stop."""

from outsift.core.features.vectors import Features
from outsift.core.search import report, review
from outsift.core.search.belief import Belief
from outsift.core.search.carried import Carried, begin
from outsift.core.search.corrections import note_flips, update_pins
from outsift.core.search.kinds import Knowledge
from outsift.core.search.memory import Memory
from outsift.core.search.rounds import Round
from outsift.core.search.space import Space
from outsift.core.search.suspicion import Suspicion
from outsift.core.search.verification import ScanPrior
from outsift.core.step import Ending, Evidence, MethodSettings, Outcome, Progress, Question, State


def step(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
    space, suspicion = _study(features, ScanPrior.load(state))
    state = begin(space, state, lambda: review.first_cards(space, suspicion, settings.seed))
    carried = Carried.load(space, state, evidence.kinds)
    memory = Memory.load(state)
    if not memory.cards:
        memory.cards = review.first_cards(space, suspicion, settings.seed)
        memory.seeds = len(memory.cards)
    unreviewed = len(memory.pending(evidence))
    if unreviewed and not evidence.tallies:
        kinds, verdicts = report.first_review(space, suspicion, memory, evidence)
        log = f"{_count(unreviewed, 'kind')} for the admin to review."
        return Outcome(memory.save(state), "kinds", Progress.WAIT, log, verdicts, kinds)

    flipped = note_flips(memory, evidence)
    known = Knowledge(space, memory, evidence, carried)
    if found := review.found_cards(known, memory):
        memory.cards += found
        known = Knowledge(space, memory, evidence, carried)
    update_pins(known, memory, evidence, flipped)
    belief = Belief(known, suspicion, memory, settings.seed)
    belief.insist(space.point[memory.pins["row"]], memory.pins["outlier"])

    awaited = not all(tally.closed for tally in evidence.tallies)
    wish = [evidence.extensions, settings.budget, settings.recall]
    if wish != memory.wish:
        memory.wish, memory.resumed_at, memory.sittings, memory.ending = wish, len(evidence.tallies), 0, None
    if awaited:
        memory.ending = None
    round = Round(belief, settings, memory, evidence)
    # Some of the questions withdrawn may be held and stay, so the next round is left to a step that knows which.
    withdraw = [tally.id for tally in evidence.tallies if flipped and not tally.answers]
    idle = bool(withdraw or memory.ending)
    ask = [] if idle or settings.alone else _plan(round, belief, memory, evidence)
    memory.to_mark = round.to_mark() if settings.alone and not idle else []

    kinds, verdicts = report.report(belief, memory, evidence)
    verdicts = carried.credited(verdicts) if carried else verdicts
    if withdraw:
        progress, deed = Progress.CONTINUE, f"Withdrew {_count(len(withdraw), 'question')} after a kind was flipped"
    elif ask:
        progress, deed = Progress.WAIT, f"Asked a round of {_count(len(ask), 'question')}"
    elif memory.to_mark:
        progress, deed = Progress.WAIT, f"{_count(len(memory.to_mark), 'row')} for the admin to mark"
    elif awaited or any(kind.pending for kind in kinds):
        progress, deed = Progress.WAIT, "Nothing to ask until the remaining votes and decisions are in"
    else:
        progress, deed = Progress.FINISHED, "Updated the verdicts" if memory.ending else "Stopped asking"
        memory.ending = memory.ending or round.ending()
    finished = progress is Progress.FINISHED
    return Outcome(
        memory.save(state),
        "verdicts" if finished else "audit" if len(memory.draws) else "rounds",
        progress,
        f"{deed}." if belief.scan else f"{deed}; {_count(round.flagged, 'row')} flagged.",
        verdicts,
        kinds,
        ask,
        withdraw,
        report.advice(belief),
        round.missed(priced=finished) if finished or len(round.audit.population) else None,
        Ending(memory.ending) if memory.ending else None,
        memory.to_mark,
    )


def _study(features: Features, scan: ScanPrior | None) -> tuple[Space, Suspicion]:
    if scan:
        space = features.kept(_whole_table)
        return space, Suspicion.of_scan(space, scan)
    return features.kept(_group_by_group)


def _whole_table(features: Features) -> Space:
    return Space(features, across_groups=True)


def _group_by_group(features: Features) -> tuple[Space, Suspicion]:
    space = Space(features)
    return space, Suspicion.of_table(space)


def _plan(round: Round, belief: Belief, memory: Memory, evidence: Evidence) -> list[Question]:
    """The audit comes last, when the search has done what it can. What it finds reopens the search."""
    obstacle, stakes = round.obstacle(), round.planner.stakes
    may_ask = obstacle is None
    unanswered = any(not tally.answers for tally in evidence.tallies)
    open_ = [tally for tally in evidence.tallies if not tally.closed]
    rows = review.rows_for_admin(belief, stakes, round.worth, last_call=False) if may_ask and not unanswered else []
    round.planner.postpone(belief.space.point[[card.rows[0] for card in rows]])
    ask = round.search() if may_ask else []
    if obstacle is not Ending.NO_MATCHES:
        last_call = not (ask or open_ or rows)
        cards = review.cards_for_admin(belief, round.worth, last_call=last_call)
        if last_call and not cards:
            rows = review.rows_for_admin(belief, round.last_stakes(), round.worth, last_call=True)
        memory.cards += [*cards, *rows]
    if may_ask and not (ask or unanswered or rows):
        ask = round.draw()
    if open_ and not (ask or unanswered) and memory.last_sitting != [open_[-1].id, open_[-1].answers]:
        memory.sittings, memory.last_sitting = memory.sittings + 1, [open_[-1].id, open_[-1].answers]
    return ask


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
