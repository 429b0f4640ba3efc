"""How suspect each point is before anybody is asked: by unsupervised detectors or, in a verification, by the scan."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import logit

from outsift.core.features.neighbours import nearest
from outsift.core.features.projection import Matrix
from outsift.core.names import name_key
from outsift.core.search import parameters
from outsift.core.search.likelihood import Likelihood
from outsift.core.search.space import NONE, Floats, Points, Space, batches, codes
from outsift.core.search.verification import ScanPrior

_LEAST_CHANCE = 1e-4


class Scan:
    """A scan's prior, by points and groups."""

    def __init__(self, space: Space, prior: ScanPrior) -> None:
        group = {name_key(name): index for index, name in enumerate(space.names)}
        groups = np.array([*(group.get(name_key(name), NONE) for name in prior.folders), NONE])
        self._folders = len(space.names)
        self._likely = groups[prior.likely[space.rows]]
        self._chances = prior.chances[space.rows] * (self._likely != NONE)
        self._other = (1 - self._chances.sum(axis=1)) / (len(space.names) + 1)
        self.suspect, self.settled = (np.bincount(space.point, part) > 0 for part in (prior.suspect, prior.settled))
        trust = self._chance(np.arange(len(space)), space.group[:, None])[:, 0]
        self.odds = -logit(trust.clip(max=1 - _LEAST_CHANCE))
        """Of not belonging in its folder."""

    def log_chances(self, points: Points, likelihood: Likelihood) -> Matrix:
        """Points × slots: the log of each kind's share of the chance that the point belongs elsewhere."""
        homes = np.array([*(kind.groups[0] if kind.belongs else NONE for kind in likelihood.known.kinds), NONE])
        elsewhere = -np.logaddexp(0, -self.odds[points, None])
        share = np.exp((np.log(self._chance(points, homes[likelihood.kinds_for(points)])) - elsewhere).clip(max=0))
        return np.log((1 - parameters.MISTRUST) * share + parameters.MISTRUST / (self._folders + 1)).astype(np.float32)

    def _chance(self, points: Points, groups: Points) -> Floats:
        listed = (self._chances[points, None] * (self._likely[points, None] == groups[..., None])).sum(axis=2)
        return np.where(listed > 0, listed, self._other[points, None]).clip(_LEAST_CHANCE)


@dataclass(frozen=True)
class Suspicion:
    scores: Matrix
    """Points × detectors. Higher is more suspect."""
    scan: Scan | None = None

    @classmethod
    def of_scan(cls, space: Space, prior: ScanPrior) -> Suspicion:
        scan = Scan(space, prior)
        return cls(scan.odds[:, None].astype(np.float32), scan)

    @classmethod
    def of_table(cls, space: Space) -> Suspicion:
        """The distance to the neighbours, the same relative to theirs, and more; each standardised within groups.

        Distances take a small, close cluster for the most usual rows. Tightness finds it by the sudden change in
        density, as in rare-category detection (He and Carbonell 2007).
        """
        spacing = np.log(space.spacing)
        scores = [spacing, spacing - spacing[space.neighbours].mean(axis=1), space.tightness, *_by_centres(space)]
        if space.tfidf:
            scores.append(_unknown_terms(space))
        if space.components is not None:
            scores.append(-np.log(np.bincount(space.components)[space.components]))
        scores += list(space.folded(space.features.scores).T)
        return cls(np.column_stack([_standard(score, space) for score in scores]))


def _by_centres(space: Space) -> list[Floats]:
    """The distance to its group's centre and, if there are other groups, how much nearer it is to one of theirs."""
    vectors, sizes, points = space.folded(space.features.vectors), np.bincount(space.group), np.arange(len(space))
    centres = csr_array((1 / sizes[space.group], (space.group, points)), dtype=np.float32) @ vectors
    offsets = [np.linalg.norm(vectors[at] - centres[space.group[at]], axis=1) for at in batches(points, 64)]
    own = np.concatenate(offsets) * (sizes / np.maximum(sizes - 1, 1))[space.group] + 1e-3
    if len(sizes) == 1:
        return [np.log(own)]
    found = nearest(centres, vectors, 2)
    other = np.where(found.indices[:, 0] == space.group, found.distances[:, 1], found.distances[:, 0])
    return [np.log(own), np.log(own / (other + 1e-3))]


def _unknown_terms(space: Space) -> Floats:
    """Less the weight of its terms that others in its group have."""
    terms = hstack(space.tfidf, format="coo")
    local = codes(space.group[terms.row] * terms.shape[1] + terms.col)
    return -np.bincount(terms.row, terms.data**2 * (1 - 1 / np.bincount(local)[local]), len(space)).astype(float)


def _standard(score: Floats, space: Space) -> Matrix:
    centred = score - (np.bincount(space.group, score) / np.bincount(space.group))[space.group]
    return (centred / max(centred.std(), 1e-4)).clip(-5, 5).astype(np.float32)
