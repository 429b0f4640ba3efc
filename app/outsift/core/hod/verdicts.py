"""What the pair labels say about each candidate (the end of section 4.2), and from that every row's verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from outsift.core.hod.candidates import Population
from outsift.core.hod.context import Context
from outsift.core.hod.graph import NO_ROW, Graph
from outsift.core.hod.selection import Node
from outsift.core.step import NO_KIND, Decider, Tally, Verdict, Verdicts
from outsift.core.voting import Votes, pair_counts


class Findings:
    """One entry a candidate in each array. They follow from the evidence alone, whatever order it came in."""

    def __init__(self, graph: Graph, deputies: Mapping[int, int], tallies: Sequence[Tally]) -> None:
        """`deputies` has an entry for each accepted context inlier."""
        self._graph, self._green, self._deputies = graph, graph.green, deputies
        vouching = self._vouching = {*deputies, *deputies.values()}
        self._votes: dict[int, dict[int, Votes]] = defaultdict(dict)
        for (a, b), votes in pair_counts(tally for tally in tallies if tally.closed).items():
            if (a in vouching) != (b in vouching):
                row, inlier = (b, a) if a in vouching else (a, b)
                self._votes[row][inlier] = votes

        shown = [row for tally in tallies if tally.answers for row in (tally.target, *tally.options)]
        self.shown = np.isin(graph.candidates, shown)
        self.verdict = np.zeros(len(graph.candidates), np.int8)
        self.match = np.full(len(graph.candidates), NO_ROW)
        """The context inlier that the candidate matched."""
        for at in np.flatnonzero(self.shown).tolist():
            match, unasked = self._examine(at)
            if match != NO_ROW:
                self.verdict[at], self.match[at] = Verdict.INLIER, match
            elif self._votes[graph.candidates[at]] and not unasked:
                self.verdict[at] = Verdict.OUTLIER

    def nodes(self, among: NDArray[np.bool_]) -> list[Node]:
        """Those of these candidates that are not yet resolved."""
        nodes = []
        for at in np.flatnonzero(among & (self.verdict == Verdict.UNDECIDED)).tolist():
            _, inliers = self._examine(at)
            green = self._green[at] and inliers[0] == self._graph.closest[at, 0]
            nodes.append(Node(int(self._graph.candidates[at]), inliers, green))
        return nodes

    def may_decide(self, tally: Tally) -> bool:
        """Whether a question shows any row of an accepted cluster; the admin may have refused them since."""
        return not self._vouching.isdisjoint([tally.target, *tally.options])

    def _examine(self, at: int) -> tuple[int, list[int]]:
        """The context inlier that a candidate has matched, or else NO_ROW and the rows it has yet to be set against."""
        votes = self._votes[self._graph.candidates[at]]
        closest = [inlier for inlier in self._graph.closest[at].tolist() if inlier != NO_ROW]
        unasked = []
        for inlier in dict.fromkeys([*closest, *filter(self._deputies.__contains__, votes)]):
            shown = inlier
            expected = self._green[at] and inlier == closest[0]
            # A split vote is too little to overturn the model: the same cluster is shown again, by another row.
            if inlier in votes and min(votes[inlier]) and votes[inlier].match != expected:
                shown = self._deputies[inlier]
            if shown not in votes:
                unasked.append(shown)
            elif votes[shown].match:
                return inlier, []
        return NO_ROW, unasked


def derive_verdicts(
    population: Population,
    context: Context,
    decisions: Mapping[int, bool],
    graph: Graph,
    findings: Findings,
    presumed: NDArray[np.int8],
) -> Verdicts:
    """Members of accepted clusters are inliers. A candidate is what annotators found, or else what is presumed."""
    rows = len(population.original)
    verdict = np.full(rows, Verdict.INLIER, np.int8)
    decided_by = np.full(rows, Decider.MODEL, np.int8)
    kind = context.cluster.copy()

    answered = findings.verdict != Verdict.UNDECIDED
    verdict[graph.candidates] = np.where(answered, findings.verdict, presumed)
    decided_by[graph.candidates[answered]] = Decider.ANNOTATORS
    matched = context.cluster[np.where(answered, findings.match, graph.closest[:, 0])]
    own = kind[graph.candidates]
    refused = np.isin(own, [id for id, belongs in decisions.items() if not belongs])
    kind[graph.candidates] = np.select([verdict[graph.candidates] == Verdict.INLIER, refused], [matched, own], NO_KIND)
    for id, row in enumerate(context.inliers):
        if id in decisions:
            verdict[row], decided_by[row] = Verdict.INLIER if decisions[id] else Verdict.OUTLIER, Decider.ADMIN

    verdict, kind = verdict[population.original], kind[population.original]
    decided_by[verdict == Verdict.UNDECIDED] = Decider.NOBODY
    # Outliers take the top third of the scale and inliers the bottom third; the detectors order the rows within each.
    third = np.select([verdict == Verdict.OUTLIER, verdict == Verdict.UNDECIDED], [2, 1], 0)
    return Verdicts(verdict, decided_by, kind, ((third + population.suspicion) / 3).astype(np.float32))
