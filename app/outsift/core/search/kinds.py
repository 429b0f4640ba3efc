"""What people have established: clusters of points that annotators matched, and the admin's word on them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from outsift.core.search import parameters
from outsift.core.search.carried import Carried
from outsift.core.search.clusters import cluster
from outsift.core.search.memory import Memory
from outsift.core.search.space import NONE, Floats, Mask, Points, Space, codes, split_by
from outsift.core.search.votes import Votes, weigh
from outsift.core.step import Evidence

CERTAIN = 20.0
"""Log-odds that nothing else outweighs."""


@dataclass(frozen=True)
class KnownKind:
    """A cluster that holds most of the rows of at least one card."""

    members: Points
    """The rows of its cards that annotators have matched, and then the rest; in each the best attested first."""
    card: int
    """The card that speaks for it: of the admin's decisions, the latest that is with their majority."""
    belongs: bool
    decided: bool
    reviews: int
    """The admin's decisions for that, less those against, on cards whose rows annotators have confirmed as its own."""
    pending: bool
    """One of its cards awaits the admin."""
    founded: bool
    """Annotators found it: it holds none of the first cards."""
    groups: list[int]
    """Those that it is at home in: one, unless annotators find two of a scan's folders to be one kind."""


class Knowledge:
    def __init__(self, space: Space, memory: Memory, evidence: Evidence, carried: Carried | None = None) -> None:
        self.space, self.cards, self.carried = space, list(memory.cards), carried
        self.votes = votes = Votes.read(evidence.tallies, space.point)
        self.overruled = {int(space.point[row]): belongs for row, belongs in evidence.rows.items()}
        self.overruled = carried.settled | self.overruled if carried else self.overruled
        self.marked: Mask = np.isin(np.arange(len(space)), list(self.overruled))
        self.decisions = {id: belongs for id, belongs in evidence.kinds.items() if id < len(self.cards)}
        self._on_card = [np.array(list(dict.fromkeys(space.point[card.rows].tolist())), np.intp) for card in self.cards]

        # Annotators' error rates come from their agreement with each other, and then with the clustering too.
        self.weights = weigh(votes)
        presumed = self._presumed_pairs(memory.seeds)
        self.pairs = np.vstack([presumed, votes.pairs])
        for last in (False, True):
            self.log_ratio = np.r_[np.full(len(presumed), parameters.CARD), self.weights.log_ratio]
            self.cluster = cluster(len(space), self.pairs, self.log_ratio)
            together = np.equal(*self.cluster[votes.pairs].T)
            self.weights = self.weights if last else weigh(votes, together)

        self.cast = votes.by_point(votes.total(), len(space))
        """How many votes each point has had."""
        self.asked: Mask = self.cast > 0
        self.awaited: Mask = votes.by_point(votes.awaited, len(space)) > 0
        """More votes on the point are to come."""
        self.matched: Mask = votes.by_point(together * self.weights.log_ratio, len(space)) > 0
        """Annotators' votes put the point in its cluster."""
        ticks, cast = (votes.by_point(together * votes.total(part), len(space)) for part in (votes.ticked, None))
        self._attested = (ticks + 2) / (cast + 3)

        self.kinds = self._kinds(memory.seeds, memory.flips)
        self.kind: Points = np.full(len(space), NONE)
        for index, kind in enumerate(self.kinds):
            self.kind[kind.members] = index
        self.word = self._word()
        order = [*self._on_card[: memory.seeds], votes.pairs[votes.total() > 0].ravel(), *self._on_card]
        seen = np.concatenate([*order, np.array(list(self.overruled), np.intp)])
        self.seen: Points = seen[np.sort(np.unique(seen, return_index=True)[1])]
        """The points on which there is any evidence, the earliest first."""

    def belongs(self, card: int) -> bool:
        return self.decisions.get(card, self.cards[card].presumed)

    def loose_clusters(self) -> list[Points]:
        """The clusters of asked points that are no kind, lone points included; in each the best attested first."""
        loose = self._ranked(np.flatnonzero(self.asked & (self.kind == NONE)))
        return [loose[places] for places in split_by(codes(self.cluster[loose])) if len(places)]

    def _ranked(self, points: Points) -> Points:
        """By the share of the votes within their cluster that were for them."""
        return points[np.argsort(-self._attested[points], kind="stable")]

    def _presumed_pairs(self, seeds: int) -> Points:
        """The rows of a card that looks made are presumed to be of one kind, until people have placed them."""
        placed = set(self.votes.pairs[self.weights.log_ratio > 0].ravel().tolist())
        pairs = [
            pair
            for card, points in enumerate(self._on_card[:seeds])
            for pair in combinations(
                [p for p in points.tolist() if self.overruled.get(p) != (not self.belongs(card))], 2
            )
            if not placed.issuperset(pair)
        ]
        return np.array(pairs, np.intp).reshape(-1, 2)

    def _holder(self, card: int) -> tuple[int | None, bool]:
        """The cluster that has most of a card's rows, and whether annotators have confirmed that."""
        points = self._on_card[card]
        if not len(points):
            return None, False
        label = int(np.sort(self.cluster[points])[len(points) // 2])
        within = self.cluster[points] == label
        if 2 * within.sum() <= len(points):
            return None, False
        return label, bool(len(points) == 1 or 2 * (within & self.matched[points]).sum() > len(points))

    def _kinds(self, seeds: int, flips: list[int]) -> list[KnownKind]:
        held: dict[int, dict[int, bool]] = {}
        for card in range(len(self.cards)):
            label, confirmed = self._holder(card)
            if label is not None:
                held.setdefault(label, {})[card] = confirmed
        within = np.flatnonzero(np.isin(self.cluster, list(held)))
        members = dict(zip(sorted(held), split_by(codes(self.cluster[within])), strict=False))
        when = {card: place for place, card in enumerate(self.decisions)}
        kinds = []
        for label, cards in held.items():
            pending = any(self.cards[id].shown and id not in when for id in cards)
            if self.space.across_groups and min(cards) < seeds:
                # A later card may show misfiled documents, which say nothing of the folder that they match.
                cards = {id: confirmed for id, confirmed in cards.items() if id < seeds}
            # One card that happens to be mixed must not turn a kind, so the majority speaks. A flip overrides it.
            lead = sum(
                (2 if confirmed else 1) * (1 if self.belongs(id) else -1)
                for id, confirmed in cards.items()
                if id in when
            )
            card = max(
                cards,
                key=lambda id: (
                    id in flips and flips.index(id) + 1,
                    id in when,
                    lead and self.belongs(id) == (lead > 0),
                    cards[id],
                    when.get(id, 0),
                ),
            )
            # Among equals, a card's rows come first, as they are the most typical.
            first = self._on_card[card][self.cluster[self._on_card[card]] == label]
            points = self._ranked(np.r_[first, np.setdiff1d(within[members[label]], first)])
            # Others are set against the first few. Were a row that joined by mistake among them, its likes would match
            # it and attest it, and the kind would drift from what the admin saw.
            examples = np.concatenate([self._on_card[id] for id in cards if id in when or id < seeds or id == card])
            points = points[np.argsort(~(np.isin(points, examples) & self.matched[points]), kind="stable")]
            reviews = sum(
                (1 if self.belongs(id) == self.belongs(card) else -1)
                for id, confirmed in cards.items()
                if confirmed and id in when
            )
            earlier = bool(self.carried and card in self.carried.decided)
            reviews, decided = 2 if card in flips or earlier else max(reviews, 0), card in when or earlier
            groups = [self._group_of(id) for id in (card, *cards)]
            kinds.append(
                KnownKind(points, card, self.belongs(card), decided, reviews, pending, min(cards) >= seeds, groups)
            )
        return kinds

    def _group_of(self, card: int) -> int:
        return int(np.sort(self.space.group[self._on_card[card]])[len(self._on_card[card]) // 2])

    def _word(self) -> Floats:
        """The log-odds that the admin's word adds to each point's being an outlier. A mixed card says little."""
        word = np.zeros(len(self.space))
        for card, belongs in self.decisions.items():
            points = self._on_card[card]
            pure = len(points) == 1 or (self.matched[points].all() and len(set(self.cluster[points].tolist())) == 1)
            word[points] = (-1 if belongs else 1) * parameters.CARD * (3 if pure else 1)
        for point, belongs in self.overruled.items():
            word[point] = -CERTAIN if belongs else CERTAIN
        return word
