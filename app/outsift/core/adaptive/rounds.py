"""Makes up a round: questions about the groups first, and then about suspects."""

import numpy as np

from outsift.core.adaptive.founding import foundings
from outsift.core.adaptive.linking import comparisons
from outsift.core.adaptive.memory import GUESS, Memory
from outsift.core.adaptive.planning import Shortlist
from outsift.core.adaptive.scouting import MODEL, scout
from outsift.core.adaptive.situation import Situation
from outsift.core.adaptive.stopping import MAX_LULLS, loose_end, patience
from outsift.core.step import Evidence, Question
from outsift.core.voting import Pair, pair

GROWTH = 0.12
"""A round may be this share of all the questions before it."""
PADDING = 0.4
"""A question worth less than this share of a round's best waits for the next round, which may not need it."""


def plan_round(now: Situation, memory: Memory, evidence: Evidence, limit: int) -> list[Question]:
    """At most `limit` questions, about points. Notes the model's guess at each point that is new to annotators."""
    k, weary = now.settings.k, memory.lulls >= MAX_LULLS
    questions = [] if weary else comparisons(now)
    memory.opening &= len(questions) > 1
    if not (memory.opening or weary):
        questions += foundings(now)

    size = round(max(2, patience(now, memory) / k / 3, GROWTH * len(evidence.tallies)))
    scouted = scout(now, memory, size * k)
    shortlist = Shortlist(now, size * k, scouted, [point for question in questions for point in question.options])
    questions = [shortlist.fill(question) for question in questions]
    if not memory.opening:
        least = np.inf if weary else 0 if memory.searching else loose_end(now, memory)
        offers = [o for o in shortlist.offers() if o.owed >= least or now.unchecked[list(o.suspects)].any()]
        room = max(0, size - sum(not tally.answers for tally in evidence.tallies))
        questions += [offer.question for offer in offers[:room] if offer.worth >= PADDING * offers[0].worth]
    questions = _without_repeats(questions)[:limit]

    examples = {point for kind in now.shown for point in kind.examples}
    points = dict.fromkeys(point for question in questions for point in (question.target, *question.options))
    new = [point for point in points if not now.asked[point] and point not in examples]
    guesses = np.array([(point, now.belief.outlier[point], scouted.get(point, MODEL)) for point in new], GUESS)
    memory.guesses = np.concatenate([memory.guesses[now.asked[memory.guesses["point"]]], guesses])
    return questions


def _without_repeats(questions: list[Question]) -> list[Question]:
    shown: set[Pair] = set()
    kept = []
    for question in questions:
        options = tuple(option for option in question.options if pair(question.target, option) not in shown)
        shown.update(pair(question.target, option) for option in options)
        if options:
            kept.append(Question(question.target, options))
    return kept
