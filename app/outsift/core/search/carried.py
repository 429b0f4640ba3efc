"""A session that is based on earlier ones. Their lessons give it a prior, its first cards, and rows that are settled.

The more familiar a row is, the more the lessons speak for it. The unfamiliar ones are searched as in any session.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.projection import Matrix
from outsift.core.lessons.carrying import CARDS, LESSONS, PREDICTED, ROW, CarriedCard, cards_of
from outsift.core.lessons.lessons import PEOPLE, Lessons
from outsift.core.lessons.predictor import ROWS_AT_ONCE, USUAL, Predictor
from outsift.core.search.memory import Card, Memory
from outsift.core.search.regression import Usual
from outsift.core.search.space import NONE, Mask, Points, Space, split_by
from outsift.core.step import Decider, State, Verdict, Verdicts

FAMILIAR = 0.05
"""The lessons speak fully for a row if at least this share of the taught rows were as far from the others."""
TRUST = (1, 0.1)
"""The weight of their log-odds for such a row."""
HINT = (0.5, 0.3)
"""The same for an unfamiliar row, where they count only towards its being an outlier."""
DRIFT = 0.35
"""On familiar rows the session's own signals start at no weight, with this share of their usual spread."""
KIND = (8, 2)
"""The weight of a row's likeness to the kind that the lessons give it."""
SURE = 2.0
"""Only a row whose log-odds are so far from even may stand for a kind."""
ON_A_CARD = 5


def begin(space: Space, state: State, first_cards: Callable[[], list[Card]]) -> State:
    """At the first step of a session with lessons, they give way to what they say of this table."""
    if LESSONS not in state.values:
        return state
    lessons = Lessons.from_json(state.values[LESSONS])
    predicted = _predicted(space, lessons)
    carried = _cards(space, lessons, predicted)
    homes = {space.group[space.point[card.rows[0]]] for card in carried if card.belongs}
    carried = carried if homes or space.grouped else []  # with nothing known to belong, the admin must say what does
    cards = [Card(card.rows, card.belongs, False) for card in carried]
    if space.grouped:
        cards += [card for card in first_cards() if space.group[space.point[card.rows[0]]] not in homes]
    first = State({CARDS: list(map(list, carried))}, {PREDICTED: predicted[space.point]})
    return Memory(cards, seeds=len(cards)).save(first)


def _predicted(space: Space, lessons: Lessons) -> NDArray[np.void]:
    table = space.features.table
    cells = {column.name: column.cells for column in table.columns}
    cells |= {lessons.group_column: table.groups} if lessons.group_column is not None and table.groups else {}
    columns = [list(cells.values())[place] for place in lessons.places_in(list(cells))]
    predict, predicted = Predictor(lessons).for_one_table(), np.empty(len(space), ROW)
    for start in range(0, len(space), ROWS_AT_ONCE):
        rows = space.rows[start : start + ROWS_AT_ONCE].tolist()
        found = predict([[column[row] for row in rows] for column in columns])
        for name in ROW.names or ():
            predicted[name][start : start + ROWS_AT_ONCE] = getattr(found, name)
    return predicted


def _cards(space: Space, lessons: Lessons, predicted: NDArray[np.void]) -> list[CarriedCard]:
    """The rows surest to be of each earlier kind. Where two kinds merge the first card speaks, so the large lead."""
    judged = np.isin(predicted["decided_by"], PEOPLE)
    sure = np.flatnonzero((predicted["kind"] != NONE) & (judged | (abs(predicted["odds"]) > SURE)))
    typical = predicted["likeness"].astype(float) + predicted["rarity"] / 2 + judged
    sure = sure[np.argsort(-typical[sure], kind="stable")]
    members = split_by(predicted["kind"][sure].astype(np.intp), len(lessons.kinds))
    ranked = sorted(enumerate(lessons.kinds), key=lambda entry: (not entry[1].belongs, -len(members[entry[0]])))
    return [
        CarriedCard(place, space.rows[sure[members[place][:ON_A_CARD]]].tolist(), kind.belongs, kind.decided)
        for place, kind in ranked
        if len(members[place])
    ]


class Carried:
    """What the lessons say of each point. If the admin now flips an earlier kind, they say the opposite of its rows."""

    def __init__(self, space: Space, state: State, decisions: Mapping[int, bool]) -> None:
        self._space, self._cards = space, cards_of(state)
        self._predicted = predicted = state.arrays[PREDICTED][space.rows]
        flips = [card.kind for id, card in enumerate(self._cards) if decisions.get(id, card.belongs) != card.belongs]
        flipped = np.isin(predicted["kind"], flips)
        self._odds = predicted["odds"] * np.where(flipped, -1, 1).astype(np.float32)
        self._trust = (predicted["rarity"].astype(np.float32) / FAMILIAR).clip(max=1)
        self.unusual: Mask = self._trust < 1
        """Among the others, no unseen region or tail needs to be explored."""
        judged = np.flatnonzero(np.isin(predicted["decided_by"], PEOPLE))
        self.settled = dict(zip(judged.tolist(), (predicted["outlier"] == flipped)[judged].tolist(), strict=True))
        """Whether each point that people have judged before belongs."""
        self.decided = {id for id, card in enumerate(self._cards) if card.decided}
        """The cards of kinds on which an admin has spoken before."""

    @classmethod
    def load(cls, space: Space, state: State, decisions: Mapping[int, bool]) -> Carried | None:
        return cls(space, state, decisions) if PREDICTED in state.arrays else None

    def usual(self, own: Usual) -> Usual:
        """The priors on the weights of `design`, from those of the session's own signals of being an outlier."""
        return [*own, HINT, *((0, DRIFT * spread) for _, spread in own), TRUST]

    def design(self, points: Points, own: Matrix) -> Matrix:
        trust, odds = self._trust[points, None], self._odds[points, None]
        return np.hstack([(1 - trust) * own, (1 - trust) * (odds - USUAL[0][0]).clip(0), trust * own, trust * odds])

    def holders(self, kind: Points) -> Points:
        """From each point's known kind to the one that holds the card of its earlier kind, or `NONE`."""
        holder = np.full(self._predicted["kind"].max() + 2, NONE)
        holder[[card.kind for card in self._cards]] = self.earlier(kind)
        return holder[self._predicted["kind"]]

    def earlier(self, kind: Points) -> list[int]:
        """From each point's known kind to the one that holds each card, or `NONE`."""
        return [int(np.sort(kind[self._space.point[card.rows]])[len(card.rows) // 2]) for card in self._cards]

    def likeness(self, points: Points, holders: Points, kinds: Points) -> Matrix:
        """Points × slots, for the `kinds` in those slots."""
        likeness = self._predicted["likeness"][points] * self._trust[points] * (holders[points] != NONE)
        return (kinds == holders[points, None]) * likeness[:, None]

    def credited(self, verdicts: Verdicts) -> Verdicts:
        """A verdict that people gave in an earlier batch stays theirs."""
        predicted = self._predicted[self._space.point]
        stands = (verdicts.verdict == Verdict.OUTLIER) == predicted["outlier"]
        theirs = stands & (verdicts.decided_by == Decider.MODEL)
        return replace(verdicts, decided_by=np.where(theirs, predicted["decided_by"], verdicts.decided_by))
