"""Outlier candidates: the union of what the detectors put forward (section 2.2.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.blocks import factorise
from outsift.core.features.projection import Matrix, Rows
from outsift.core.features.vectors import Features
from outsift.core.hod import detectors
from outsift.core.step import MethodSettings


@dataclass(frozen=True, eq=False)
class Population:
    """One entry a row in each array. Without a group column, all rows are of one group."""

    group: NDArray[np.int32]
    original: NDArray[np.int32]
    """The first row of the group that equals this one. Only originals are asked about; copies share their verdict."""
    suspicion: Matrix
    """The mean of the detectors' ranks."""
    flagged: NDArray[np.bool_]

    @cached_property
    def copies(self) -> NDArray[np.intp]:
        """How many rows this one stands for: none, unless it is an original."""
        return np.bincount(self.original, minlength=len(self.original))

    @cached_property
    def originals(self) -> Rows:
        return np.flatnonzero(self.copies)

    def by_group(self, rows: Rows) -> dict[int, Rows]:
        """These rows, split by group and otherwise in the same order."""
        rows = rows[np.argsort(self.group[rows], kind="stable")]
        groups, starts = np.unique(self.group[rows], return_index=True)
        return dict(zip(groups.tolist(), np.split(rows, starts[1:]), strict=False))

    def peers(self, row: int, limit: int, rng: np.random.Generator) -> Rows:
        """Up to `limit` other originals of this row's group."""
        peers = self.originals[(self.group[self.originals] == self.group[row]) & (self.originals != row)]
        return rng.choice(peers, min(limit, len(peers)), replace=False)

    def sociable(self) -> Rows:
        """The originals that have a peer to be compared with."""
        groups = self.group[self.originals]
        return self.originals[np.bincount(groups)[groups] > 1]


def find_candidates(features: Features, settings: MethodSettings) -> Population:
    groups = features.table.groups
    group = np.zeros(features.rows, np.int32) if groups is None else factorise(groups)[0]
    keys = features.folding.inverse * (int(group.max()) + 1) + group
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    original = first[inverse].astype(np.int32)

    ranks = detectors.ranks(features, settings)
    suspicion = ranks.mean(axis=0)
    flagged = ranks.max(axis=0) >= 1 - settings.candidate_share
    # Every group needs a row from which to start a cluster, so its least suspect one is never flagged.
    calm_first = np.argsort(suspicion, kind="stable")
    flagged[calm_first[np.unique(group[calm_first], return_index=True)[1]]] = False
    return Population(group, original, suspicion, flagged[original])
