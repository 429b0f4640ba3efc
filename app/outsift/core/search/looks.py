"""What a point looks like beside those that people have judged: signals for each kind, and of being an outlier."""

from typing import NamedTuple

import numpy as np

from outsift.core.features.projection import Matrix
from outsift.core.search.learners import KernelRidge
from outsift.core.search.likelihood import Likelihood
from outsift.core.search.space import NONE, Mask, Points, batches, codes, split_by

_KEPT_CELLS = 2**20
_KERNEL_CELLS = 8e7
_KERNEL_POINTS = (300, 3000)
"""The kernel learners take as many of a scope's seen points as a step has time for, within this range."""


class Signals(NamedTuple):
    kinds: Matrix
    """Points × slots × signals: nearness to a member, the ridge score, the kind's size, and each text's overlap."""
    sizes: Matrix
    """Points × slots: how many members the point was compared with."""
    outlier: Matrix
    """Points × signals: the ridge score, its lack for kinds that belong, and remoteness from inliers and outliers."""


class Looks:
    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood, space, seen = likelihood, likelihood.space, likelihood.known.seen
        self.width = 3 + len(space.tfidf)
        self._scopes = {
            scope: _Scope(likelihood, seen[places], scope)
            for scope, places in enumerate(split_by(space.scope[seen], len(space.scopes)))
            if likelihood.slots[scope, 0] != NONE
        }
        self.taught = np.concatenate([np.empty(0, np.intp), *(scope.taught for scope in self._scopes.values())])

    def teach(self, outlier: Mask, inlier: Mask) -> None:
        for scope in self._scopes.values():
            scope.teach(outlier, inlier)

    def signals(self, points: Points, *, in_order: bool = False) -> Signals:
        """A taught point is left out of its own signals. With `in_order`, so are the points that were seen after it."""
        kinds = np.zeros((len(points), self._likelihood.slots.shape[1], self.width), np.float32)
        sizes, outlier = np.zeros(kinds.shape[:2], np.float32), np.zeros((len(points), 4), np.float32)
        scopes = self._likelihood.space.scope[points]
        for places in split_by(codes(scopes)) if len(points) else ():
            if scope := self._scopes.get(int(scopes[places[0]])):
                for at in batches(places, len(scope.taught)):
                    kinds[at, : scope.kinds], sizes[at, : scope.kinds], outlier[at] = scope.signals(
                        points[at], in_order
                    )
        return Signals(kinds, sizes, outlier)


class _Scope:
    def __init__(self, likelihood: Likelihood, seen: Points, scope: int) -> None:
        self._likelihood, self._space = likelihood, likelihood.space
        self.kinds = int((likelihood.slots[scope] != NONE).sum())
        slot = likelihood.slot[likelihood.known.kind[seen]] % (self.kinds + 1)
        # What must go is taken from the largest kinds, the earliest first, as later questions are nearer a boundary.
        # Marked outliers count as a kind apart, lest a great many push out the marked inliers.
        rank, known = np.empty(len(seen), np.intp), likelihood.known
        for places in split_by(np.where((known.marked & (known.word > 0))[seen], self.kinds + 1, slot)):
            rank[places] = np.arange(len(places))[::-1]
        room = int(np.clip(_KERNEL_CELLS / len(self._space.scopes[scope]), *_KERNEL_POINTS))
        kept = np.sort(np.argsort(rank, kind="stable")[: max(room, self.kinds + 1)])
        self._when = kept[np.argsort(slot[kept], kind="stable")]
        self.taught, slot = seen[self._when], slot[self._when]
        self._starts = np.searchsorted(slot, np.arange(self.kinds + 1))
        self._members = (slot[:, None] == np.arange(self.kinds)).astype(np.float32)
        self._totals = [terms[self.taught].T @ self._members for terms in self._space.tfidf]
        self._sorter = np.argsort(self.taught)
        # Several passes ask about the same points, so what is costly is done once: for all of them, if they are few.
        points = self._space.scopes[scope]
        self._kept = points if len(points) * len(self.taught) <= _KEPT_CELLS else np.sort(self.taught)
        self._compared = self._compare(self._kept)
        self._ridge = KernelRidge(
            self._compared[0][np.searchsorted(self._kept, self.taught)], self._space.diameter, self._when
        )
        self.teach(*np.zeros((2, len(self._space)), bool))

    def teach(self, outlier: Mask, inlier: Mask) -> None:
        """Inliers that are of no kind, as those that the admin has marked, count as one more kind that belongs."""
        self._outlier, self._kindless = outlier[self.taught], inlier[self.taught] & ~self._members.any(axis=1)
        self._ridge.fit(np.column_stack([self._members, self._kindless, self._outlier]))

    def signals(self, points: Points, in_order: bool) -> Signals:
        space, kept = self._space, np.searchsorted(self._kept, points).clip(max=len(self._kept) - 1)
        at_hand = (self._kept[kept] == points).all()
        distances, shared = (part[kept] for part in self._compared) if at_hand else self._compare(points)
        place, own = self._places(points)
        scores = (self._ridge.in_order if in_order else self._ridge.left_out)[place]
        scores[~own] = self._ridge.predict(distances[~own])
        distances[own, place[own]] = np.inf
        sizes = self._members.sum(axis=0) - self._members[place] * own[:, None]
        overlaps = np.sqrt(abs(shared) / np.maximum(sizes, 1)[..., None])
        if in_order:
            earlier = self._when < self._when[place, None]
            distances, sizes = np.where(earlier, distances, np.inf), earlier @ self._members

        far = 2 * space.diameter
        nearest = np.minimum.reduceat(distances[:, : self._starts[-1]], self._starts[:-1], axis=1).clip(max=far)
        share = np.log((sizes + 1) / (sizes.sum(axis=1, keepdims=True) + 1))
        kinds = [-space.remoteness(nearest, space.spacing[points, None]), scores[:, :-2], share, overlaps]

        belongs = self._likelihood.belongs(points)[:, : self.kinds]
        kindless = distances[:, self._kindless].min(axis=1, initial=far)
        inlier = np.minimum(nearest.min(axis=1, where=belongs, initial=far), kindless)
        inlier = space.remoteness(inlier, space.usual_spacing)
        outlier = space.remoteness(distances[:, self._outlier].min(axis=1, initial=far), space.usual_spacing)
        fit = scores[:, :-2].max(axis=1, where=belongs, initial=0) + scores[:, -2]
        outliers = [scores[:, -1], 0.5 - fit, inlier, (inlier - outlier).clip(-1, 1) * self._outlier.any()]
        return Signals(np.dstack(kinds), sizes, np.column_stack(outliers))

    def _places(self, points: Points) -> tuple[Points, Mask]:
        """Each point's place among the taught, and whether it has one."""
        place = self._sorter[np.searchsorted(self.taught, points, sorter=self._sorter).clip(max=len(self.taught) - 1)]
        return place, self.taught[place] == points

    def _compare(self, points: Points) -> tuple[Matrix, Matrix]:
        """The distances to the taught; and points × kinds × texts, the terms shared with the kind's other members."""
        place, own = self._places(points)
        itself = self._members[place] * own[:, None]
        shared = np.empty((len(points), self.kinds, len(self._totals)), np.float32)
        for text, (terms, totals) in enumerate(zip(self._space.tfidf, self._totals, strict=True)):
            has = terms[points]
            shared[..., text] = has @ totals - itself * has.power(2).sum(axis=1)[:, None]
        return self._space.distances(points, self.taught), shared
