"""From ticks to the weight of evidence on each pair, at each annotator's own error rates (Dawid and Skene 1979)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from outsift.core.search import parameters
from outsift.core.search.space import Floats, Mask, Points
from outsift.core.step import ADMIN, Tally

_SWEEPS = 10


@dataclass(frozen=True)
class Votes:
    pairs: Points
    """Pairs × 2: the pairs of points that have been put in a question, in the order asked."""
    awaited: Mask
    """For each pair, whether its question is still open."""
    pair: Points
    """For each vote, its pair, its annotator and whether they ticked."""
    annotator: Points
    ticked: Mask

    @classmethod
    def read(cls, tallies: Sequence[Tally], point: Points) -> Votes:
        place: dict[tuple[int, int], int] = {}
        awaited, votes = [], {}
        for tally in tallies:
            target, *options = point[[tally.target, *tally.options]].tolist()
            for box, option in enumerate(options):
                if option != target:
                    pair = place.setdefault((min(target, option), max(target, option)), len(place))
                    awaited += [pair] * (not tally.closed)
                    for annotator, ticks in tally.ballots.items():
                        votes[pair, annotator] = ticks[box]
        voters = np.array(list(votes), np.intp).reshape(-1, 2)
        return cls(
            np.array(list(place), np.intp).reshape(-1, 2),
            np.isin(np.arange(len(place)), awaited),
            voters[:, 0],
            voters[:, 1],
            np.array(list(votes.values()), bool),
        )

    @cached_property
    def annotators(self) -> set[int]:
        return set(self.annotator.tolist()) - {ADMIN}

    def judges(self, point: int) -> set[int]:
        """The annotators who have voted on a point."""
        return set(self.annotator[(self.pairs[self.pair] == point).any(axis=1)].tolist()) - {ADMIN}

    def total(self, values: Floats | Mask | None = None) -> Floats:
        """For each pair, the sum over its votes."""
        return np.bincount(self.pair, values, len(self.pairs)).astype(float)

    def by_point(self, values: Floats | Mask, points: int) -> Floats:
        """From a value for each pair to the sum over each point's pairs."""
        return np.bincount(self.pairs.ravel(), np.repeat(values, 2), points).astype(float)


class Weights(NamedTuple):
    log_ratio: Floats
    """For each pair, the log of how much likelier its votes are if the two are of one kind."""
    miss: float
    """The share of true matches that the annotators' joint answer misses."""
    false_match: float


def weigh(votes: Votes, together: Mask | None = None) -> Weights:
    """`together` says which pairs a clustering has put in one kind, if there is one yet.

    Annotators judge how a pair looks, and some pairs look wrong to everyone. So however many of them agree, one pair
    carries limited weight.
    """
    who = np.unique(votes.annotator, return_inverse=True)[1]
    answered, alone = votes.total() > 0, (votes.total() == 1)[votes.pair]
    alike = expit(logit(parameters.ERROR) * votes.total(1 - 2 * votes.ticked))
    blur = usual = np.array([parameters.BLUR / 2, parameters.BLUR])  # for pairs apart and together
    for _ in range(_SWEEPS):
        vote = alike[votes.pair]
        miss = _rate(who, vote * ~votes.ticked, vote, alone)[who]
        false = _rate(who, (1 - vote) * votes.ticked, 1 - vote, alone)[who]
        each = np.where(votes.ticked, np.log((1 - miss) / false), np.log(miss / (1 - false)))
        each *= miss + false < 1  # nobody is so bad that the opposite of their answer counts
        looks = votes.total(each)
        if together is None:
            alike = expit(looks + logit((alike[answered].sum() + 1) / (answered.sum() + 2)))
        else:
            alike = expit(looks + logit(np.where(together, 1 - blur[1], blur[0])))
            wrong = np.bincount(together, answered * abs(together - alike), 2)
            blur = (wrong + usual / parameters.BLUR) / (np.bincount(together, answered, 2) + 1 / parameters.BLUR)
    odds = np.exp(looks.clip(-20, 20))
    log_ratio = np.log(((1 - blur[1]) * odds + blur[1]) / (blur[0] * odds + 1 - blur[0]))
    settled = votes.annotator == ADMIN
    log_ratio[votes.pair[settled]] = np.where(votes.ticked[settled], 10, -10)
    return Weights(log_ratio, float(blur[1]), float(blur[0]))


def _rate(who: Points, errors: Floats, chances: Floats, alone: Mask) -> Floats:
    """Each annotator's rate, drawn towards the team's while their record is short.

    A vote that is alone on its pair mostly confirms itself, so it can count against an annotator but not for them.
    """
    team = (errors[~alone].sum() + parameters.RECORD * parameters.ERROR) / (chances[~alone].sum() + parameters.RECORD)
    unchecked = np.maximum(np.bincount(who, errors * alone), team * np.bincount(who, chances * alone))
    own = np.bincount(who, errors * ~alone) + unchecked
    return (own + parameters.RECORD * team) / (np.bincount(who, chances) + parameters.RECORD)
