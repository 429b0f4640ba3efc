"""Whether to ask anything now, and what: a round of the search, or more of the audit."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from outsift.core.search import parameters
from outsift.core.search.audit import CONFIDENCE, Audit
from outsift.core.search.belief import Belief
from outsift.core.search.memory import DRAW, Memory
from outsift.core.search.packing import Offer, pack
from outsift.core.search.planning import Planner
from outsift.core.search.space import NONE, Floats, Mask, Points
from outsift.core.step import Ending, Evidence, MethodSettings, Missed, Question

SMALLEST_ROUND = 4
FEW_OUTLIERS = 10
"""With fewer rows flagged than this, a mended verdict is worth no more."""
USUAL_OUTLIERS = 30
"""Stands in for the rows flagged while there are none, and where so few would make any doubt look like a poor F1."""
USUAL_LOSS = 0.045
RECALLS = (0.8, 0.9, 0.95, 0.99)
CLEAN = 0.005
"""With nothing flagged, a recall is shown once the bound is under this share of the rows."""


class Round:
    def __init__(self, belief: Belief, settings: MethodSettings, memory: Memory, evidence: Evidence) -> None:
        self.belief, self.settings, self.memory, self.evidence = belief, settings, memory, evidence
        self.space, self.known = space, known = belief.space, belief.known
        self.flagged = int(space.counts[belief.flagged].sum())
        self._found = float((belief.chance * space.counts)[belief.flagged].sum())
        self._left_alone = known.marked.copy()
        self._left_alone[space.point[memory.pins["row"]]] = True
        if belief.scan:
            self._left_alone |= belief.scan.settled
        self._unconfirmed = ~belief.flagged & ~belief.confirmed & space.comparable
        if belief.scan:
            self._unconfirmed &= ~belief.scan.settled
        self.left = math.inf if settings.budget is None else max(0, settings.budget - len(evidence.tallies))

        draws = memory.draws[(known.asked | known.marked)[space.point[memory.draws["row"]]]]
        hits = int((~belief.confirmed & ~known.awaited)[space.point[draws["row"]]].sum())
        found_since = np.maximum(self._found - draws["flagged"], 0)
        self.audit = Audit(draws["population"], found_since, hits, int(space.counts[self._unconfirmed].sum()))
        self._estimate = self.audit.estimate(float((belief.chance * space.counts)[self._unconfirmed].sum()))
        self.planner = Planner(belief, self._left_alone, settings.k, len(evidence.tallies))

    def search(self) -> list[Question]:
        """The best questions that are worth their price, and those about rows that people must see."""
        tallies = self.evidence.tallies
        size = max(SMALLEST_ROUND, int(parameters.GROWTH * len(tallies)))
        if 2 * sum(not tally.answers for tally in tallies) >= size:
            return []
        return self._questions(int(np.clip(self.left - self._kept_for_audit(), 0, size)))

    def draw(self) -> list[Question]:
        """Questions on more of the audit sample, if the bound is still too wide."""
        return self._questions(0) if self._draw() else []

    def to_mark(self) -> list[int]:
        """For an admin who works alone. A mark is priced as one box of a question."""
        space, k = self.space, self.settings.k
        if self.obstacle():
            return []
        if waiting := [row for row in self.memory.to_mark if not self.known.marked[space.point[row]]]:
            return waiting
        size = max(k * SMALLEST_ROUND, int(parameters.GROWTH * self.known.marked.sum()))
        points = self.planner.to_mark(self._owed(), size, self._price() / k)
        if not len(points) and self._draw():
            points = self.planner.to_mark(self._owed(), 0, 0)
        self._note_guesses(points)
        return space.rows[points].tolist()

    def _draw(self) -> bool:
        memory, space, k = self.memory, self.space, self.settings.k
        rows = np.setdiff1d(np.flatnonzero(self._unconfirmed[space.point]), memory.draws["row"])
        # Drawing in stages lets what turns up teach the model. Under a budget, second looks need room too.
        room = min(len(rows), max(len(memory.draws), 3 / parameters.MARGIN), max(1, 0.8 * k * self.left))
        draws = np.empty(int(min(room, self._needed())), DRAW)
        rng = np.random.default_rng([self.settings.seed, len(memory.draws)])
        draws["row"], draws["flagged"] = rng.choice(rows, len(draws), replace=False), self._found
        draws["population"] = len(rows) - np.arange(len(draws))
        memory.draws = np.r_[memory.draws, draws]
        return bool(len(draws))

    def last_stakes(self) -> Floats:
        """For the admin's last call. A row of the audit sample that annotators could not place widens the bound."""
        return np.maximum(self.planner.stakes, self._drawn() / max(self.audit.hits, 1))

    def obstacle(self) -> Ending | None:
        """Why nothing may be asked, whatever it would be worth."""
        recent = [tally for tally in self.evidence.tallies[self.memory.resumed_at :] if tally.answers]
        matches = sum(2 * ticks > tally.answers for tally in recent for ticks in tally.ticks)
        if not self.space.comparable.any() or (self.known.kinds and not any(kind.belongs for kind in self.known.kinds)):
            return Ending.NOTHING_TO_COMPARE
        if len(recent) > 2 * parameters.RECORD and matches < parameters.ERROR * len(recent):
            return Ending.NO_MATCHES
        if not self.left:
            return Ending.BUDGET
        tired = self.memory.sittings > parameters.CALLBACKS and not self.settings.recall
        return Ending.CALLBACKS if tired else None

    def ending(self) -> Ending:
        """Why nothing is asked."""
        if not any(kind.belongs for kind in self.known.kinds):
            return self.obstacle() or Ending.NOTHING_TO_COMPARE
        recent = [tally for tally in self.evidence.tallies[self.memory.resumed_at :] if tally.answers]
        matched = any(2 * ticks > tally.answers for tally in self.evidence.tallies for ticks in tally.ticks)
        if recent and self.left and not matched:
            return Ending.NO_MATCHES
        shown = self.settings.recall and self.audit.at_most <= self._bound_for(self.settings.recall)
        cut_short = self.left <= self._kept_for_audit()
        return Ending.RECALL if shown else self.obstacle() or (Ending.BUDGET if cut_short else Ending.AUDITED)

    def missed(self, *, priced: bool) -> Missed:
        prices = []
        if priced:
            asked = max(1, len(self.evidence.tallies))
            most = 1 if self.settings.alone else self.settings.k  # alone, a price is in rows to mark
            rows_a_question = min(most, max(1, int(self.known.asked.sum())) / asked + 1)
            needs = ((recall, self.audit.needed(self._bound_for(recall))) for recall in RECALLS)
            prices = [(recall, math.ceil(rows / rows_a_question)) for recall, rows in needs if rows]
        return Missed(self._estimate, self.audit.at_most, len(self.audit.population), prices)

    def _needed(self) -> int:
        """How many more draws the audit takes. Rows that merely match nothing widen the bound, and not the sample."""
        margin = parameters.MARGIN * len(self.space.point) / (1 + self.evidence.extensions)
        flagged = int(self.belief.flagged[self.space.point[self.memory.draws["row"]]].sum())
        usual = replace(self.audit, hits=min(flagged, self.audit.hits)).needed(self._estimate + margin)
        return max(usual, self.audit.needed(self._bound_for(self.settings.recall)) if self.settings.recall else 0)

    def _bound_for(self, recall: float) -> float:
        return self._found * (1 / recall - 1) if self.flagged else math.ceil(CLEAN * len(self.space.point)) - 1

    def _kept_for_audit(self) -> int:
        if self.settings.budget is None:
            return 0
        usual = 4 / parameters.MARGIN / self.settings.k
        return math.ceil(min(parameters.AUDIT_SHARE * (self.settings.budget - self.memory.resumed_at), usual))

    @cached_property
    def worth(self) -> float:
        """The wrong verdicts that a usual question must be expected to mend.

        A mended verdict adds less to F1 where more are flagged, and matters more where F1 is expected to be poor.
        """
        flagged = max(self.flagged or USUAL_OUTLIERS, FEW_OUTLIERS)
        loss = (self.belief.doubt * self.space.counts)[~self.known.awaited].sum() / (2 * max(flagged, USUAL_OUTLIERS))
        scale = parameters.VERIFYING if self.belief.scan else math.sqrt(flagged / 100)
        return float(parameters.PRICE * scale / np.clip((loss / USUAL_LOSS) ** 2, 1, 3) / 3**self.evidence.extensions)

    def _price(self) -> float:
        """A usual question takes along boxes that are not worth their share. A short one cannot, so it pays less."""
        share = self.settings.k / 5
        return float(self.worth * share * min(share, 1) ** 0.5 * 1.5**self.memory.sittings)

    def _drawn(self) -> Mask:
        """The points of the audit sample that are not yet confirmed."""
        drawn = np.zeros(len(self.space), bool)
        drawn[self.space.point[self.memory.draws["row"]]] = True
        return drawn & self._unconfirmed

    def _owed(self) -> Mask:
        """The points that people must see, whatever that is worth."""
        belief, owed = self.belief, self._drawn()
        if self.settings.check_every_outlier:
            owed |= belief.flagged & ~belief.checked
        if belief.scan:
            owed |= belief.scan.suspect & ~belief.checked
        return owed

    def _questions(self, size: int) -> list[Question]:
        drawn, owed = self._drawn(), self._owed()
        price = self._price()

        def is_owed(offer: Offer) -> bool:
            return any(
                owed[box.subject] and box.value > min(price / self.settings.k, 1 - CONFIDENCE) for box in offer.boxes
            )

        boxes = self.planner.boxes(owed, drawn, max(size, SMALLEST_ROUND))
        offers = list(islice(pack(boxes, self.settings.k), 3 * size + int(owed.sum())))
        chosen = list(filter(is_owed, offers))
        worth = [offer for offer in offers if not is_owed(offer) and offer.value > price / 2][:size]
        # Each round makes people wait, so one must be worth a question more than it costs. It is then filled up.
        if chosen or sum(max(0, offer.value - price) for offer in worth) > price:
            best = [offer for offer in worth if offer.value > price]
            chosen += best if chosen or 2 * len(best) >= size else worth
        chosen = chosen[: int(min(self.left, len(chosen)))]
        subjects = dict.fromkeys(box.subject for offer in chosen for box in offer.boxes)
        self._note_guesses(np.array(list(subjects), np.intp))
        return list(map(self._question, chosen))

    def _note_guesses(self, points: Points) -> None:
        points = points[~self.known.asked[points] & (self.known.kind[points] == NONE)]
        self.memory.guessed = np.r_[self.memory.guessed, self.space.rows[points]].astype(np.int32)
        self.memory.guesses = np.r_[self.memory.guesses, self.belief.signals(points).ravel()]

    def _question(self, offer: Offer) -> Question:
        """A second look is for someone who has not had the first, as long as that leaves enough annotators."""
        votes, rows = self.known.votes, self.space.rows
        not_for: set[int] = set()
        for box in offer.boxes:
            if self.known.asked[box.subject] and len(votes.annotators) > self.settings.votes:
                judges = not_for | votes.judges(box.subject)
                not_for = judges if len(votes.annotators - judges) >= self.settings.votes else not_for
        return Question(int(rows[offer.target]), tuple(rows[offer.options].tolist()), not_for=frozenset(not_for))
