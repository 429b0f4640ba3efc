"""The stages of `hod` in order.

The stages up to the clustering run once and stay frozen in the state. All that follows is derived from the evidence
at every step, so a reopened question or a flipped context inlier needs no handling of its own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.vectors import Features
from outsift.core.hod import pruning, threshold, training
from outsift.core.hod.candidates import Population, find_candidates
from outsift.core.hod.context import Context, find_context
from outsift.core.hod.graph import NO_ROW, Graph, build_graph
from outsift.core.hod.selection import Select, aqs
from outsift.core.hod.verdicts import Findings, derive_verdicts
from outsift.core.packing import pack
from outsift.core.step import (
    Evidence,
    Kind,
    MethodSettings,
    Outcome,
    Progress,
    Pruning,
    Question,
    State,
    Tally,
    Verdict,
    Verdicts,
)
from outsift.core.voting import Pair, pair, pair_counts, pair_labels


def step(
    features: Features, settings: MethodSettings, state: State, evidence: Evidence, select: Select = aqs
) -> Outcome:
    run = _Step(features, settings, state, evidence)
    if not state.arrays:
        return run.detect()
    if "theta" not in state.values:
        return run.train()
    if "tau" not in state.values:
        return run.set_threshold()
    if "cluster" not in state.arrays:
        return run.cluster()
    if "refused" not in state.values and any(kind.pending for kind in run.kinds):
        return run.outcome("context", Progress.WAIT, "Some context inliers still await the admin.")
    return run.resolve(select)


class _Step:
    def __init__(self, features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> None:
        self.features, self.settings, self.evidence = features, settings, evidence
        self.values, self.arrays = dict(state.values), dict(state.arrays)
        self.rng = np.random.default_rng(settings.seed % 2**64)

    def detect(self) -> Outcome:
        population = self._save(find_candidates(self.features, self.settings))
        log = f"The detectors flagged {population.flagged.sum():,} of {self.features.rows:,} rows."
        return self.outcome("candidates", Progress.CONTINUE, log)

    def train(self) -> Outcome:
        if self._open():
            return self._wait("training")
        labels = pair_labels(self.evidence.tallies)
        pairs = []
        if not labels:
            pairs = training.first_pairs(self.features, self.population, self.rng)
        elif not training.has_both_classes(labels) and not self.values.get("widened"):
            self.values["widened"] = True
            farther = 2 * sum(labels.values()) > len(labels)
            pairs = training.extra_pairs(self.features, self.population, farther, self.rng)
        if questions := self._one_off(pairs):
            return self._ask("training", questions, "on near and far rows, to learn what makes two rows alike")
        self.values["theta"] = training.fit(self.features, labels)
        log = f"Learnt what makes two rows alike from {len(labels)} pairs, of which {sum(labels.values())} matched."
        return self.outcome("training", Progress.CONTINUE, log)

    def set_threshold(self) -> Outcome:
        if self._open():
            return self._wait("threshold")
        sampler = threshold.Sampler(self.model, self.population, self.rng)
        votes = pair_counts(self.evidence.tallies)
        while True:
            probes = self.values.get("probes", [])
            tau, wanted = threshold.advance_search(sampler, probes, votes, self.settings.k)
            if not wanted:
                break
            self.values["probes"] = [*probes, *map(list, wanted)]
            if questions := self._one_off((target, option) for _, target, option in wanted):
                return self._ask("threshold", questions, "to find how alike the rows of one cluster must be")
        self.values["tau"] = tau
        self.values["one_off"] = [tally.id for tally in self.evidence.tallies]
        log = f"Two rows will share a cluster when they are over {tau:.0%} likely to be of one kind."
        return self.outcome("threshold", Progress.CONTINUE, log)

    def cluster(self) -> Outcome:
        tau, beta = self.values["tau"], self.settings.beta
        context = self._save(find_context(self.features, self.population, self.model, tau, beta, self.rng))
        log = f"Found {len(context.inliers):,} big clusters; the admin is to confirm {context.reviewed.sum()}."
        return self.outcome("context", Progress.WAIT, log)

    def resolve(self, select: Select) -> Outcome:
        """Pruning, question selection and verdicts."""
        first = "refused" not in self.values
        context = self._load(Context)
        graph = self._graph(context)
        deputies = {kind.examples[0]: int(context.deputies[kind.id]) for kind in self.kinds if kind.belongs}
        tallies = [tally for tally in self.evidence.tallies if tally.id not in self.values["one_off"]]
        findings = Findings(graph, deputies, tallies)

        pruned, audited = self._pruned(context, graph, findings)
        presumed = np.where(audited | findings.shown, Verdict.UNDECIDED, pruned).astype(np.int8)
        presumed[graph.closest[:, 0] == NO_ROW] = Verdict.OUTLIER
        verdicts = derive_verdicts(self.population, context, self.evidence.kinds, graph, findings, presumed)

        if first:
            log = f"Pruning set aside {np.count_nonzero(pruned):,} of {len(pruned):,} candidates."
            return self.outcome("pruning", Progress.CONTINUE, log, verdicts=verdicts)
        asked_about = presumed == Verdict.UNDECIDED
        audit = findings.nodes(asked_about & audited)
        stage = "pruning" if audit else "selection"
        needless = [tally.id for tally in self._open() if not tally.answers and not findings.may_decide(tally)]
        if len(self._open()) > len(needless):
            return self._wait(stage, verdicts=verdicts, withdraw=needless)
        if (nodes := audit or findings.nodes(asked_about)) and self._may_not_ask():
            return self._guess(context, graph, findings, presumed, needless)
        if nodes:
            purpose = f"to check {len(nodes):,} {'pruned rows' if audit else 'candidates'}"
            return self._ask(stage, select(nodes, self.settings.k), purpose, verdicts=verdicts, withdraw=needless)
        log = f"Every row has a verdict, and {(verdicts.verdict == Verdict.OUTLIER).sum():,} are outliers."
        return self.outcome("verdicts", Progress.FINISHED, log, verdicts=verdicts, withdraw=needless)

    def _may_not_ask(self) -> bool:
        """A session that has finished is stepped with its budget spent, so that a correction brings no questions."""
        return self.settings.budget is not None and self.settings.budget <= len(self.evidence.tallies)

    def _guess(
        self, context: Context, graph: Graph, findings: Findings, presumed: NDArray[np.int8], withdraw: Sequence[int]
    ) -> Outcome:
        """The rows of a refused cluster go with it, and other candidates go by their likelihood."""
        refused = np.isin(context.cluster[graph.candidates], self.values["refused"])
        guessed = (presumed == Verdict.UNDECIDED) & (findings.verdict == Verdict.UNDECIDED)
        presumed[guessed] = np.where(graph.green & ~refused, Verdict.INLIER, Verdict.OUTLIER)[guessed]
        verdicts = derive_verdicts(self.population, context, self.evidence.kinds, graph, findings, presumed)
        rows = "1 row that annotators have" if guessed.sum() == 1 else f"{guessed.sum():,} rows that annotators have"
        log = f"The model decided {rows} yet to compare."
        advice = f"{log} To have them asked, keep looking."
        return self.outcome("verdicts", Progress.FINISHED, log, verdicts=verdicts, withdraw=withdraw, advice=advice)

    @cached_property
    def population(self) -> Population:
        return self._load(Population)

    @cached_property
    def model(self) -> training.Model:
        return training.Model(self.features, self.values["theta"])

    @cached_property
    def kinds(self) -> list[Kind]:
        if "cluster" not in self.arrays:
            return []
        return self._load(Context).kinds(self.features, self.population, self.evidence.kinds)

    def outcome(self, stage: str, progress: Progress, log: str, **parts: Any) -> Outcome:
        if "verdicts" not in parts:
            parts["verdicts"] = Verdicts.undecided(self.features.rows)
            if "cluster" in self.arrays:
                parts["verdicts"].kind[:] = self.arrays["cluster"][self.population.original]
        return Outcome(State(self.values, self.arrays), stage, progress, log, kinds=self.kinds, **parts)

    def _graph(self, context: Context) -> Graph:
        """Built again only when the admin has changed which context inliers are refused."""
        refused = [kind.id for kind in self.kinds if not kind.belongs]
        if refused == self.values.get("refused"):
            return self._load(Graph)
        self.values["refused"] = refused
        return self._save(build_graph(self.model, self.population, context, refused, self.settings.h))

    def _pruned(self, context: Context, graph: Graph, findings: Findings) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        """Each candidate's verdict by pruning, and whether the audit has reached it."""
        pruned = pruning.prune(graph.likelihood, self.values["tau"])
        # The admin's refusal of a cluster outweighs the likelihood of its members.
        refused = np.isin(context.cluster[graph.candidates], self.values["refused"])
        pruned[refused & (pruned == Verdict.INLIER)] = Verdict.UNDECIDED
        if self.settings.pruning == Pruning.OFF:
            pruned[:] = Verdict.UNDECIDED
        if self.settings.pruning == Pruning.PAPER:
            return pruned, np.zeros(len(pruned), bool)
        suspicion = self.population.suspicion[graph.candidates]
        return pruned, pruning.audit(pruned, graph.likelihood, suspicion, findings.verdict)

    def _open(self) -> list[Tally]:
        return [tally for tally in self.evidence.tallies if not tally.closed]

    def _one_off(self, pairs: Iterable[Pair]) -> list[Question]:
        known = pair_labels(self.evidence.tallies)
        return pack((rows for rows in pairs if pair(*rows) not in known), self.settings.k, one_off=True)

    def _ask(self, stage: str, questions: Sequence[Question], purpose: str, **parts: Any) -> Outcome:
        count = "1 question" if len(questions) == 1 else f"{len(questions):,} questions"
        return self.outcome(stage, Progress.WAIT, f"Asked {count} {purpose}.", ask=questions, **parts)

    def _wait(self, stage: str, **parts: Any) -> Outcome:
        return self.outcome(stage, Progress.WAIT, "Some questions still await their votes.", **parts)

    def _save[Saved: (Population, Context, Graph)](self, part: Saved) -> Saved:
        self.arrays |= {field.name: getattr(part, field.name) for field in fields(part)}
        return part

    def _load[Saved: (Population, Context, Graph)](self, part: type[Saved]) -> Saved:
        return part(**{field.name: self.arrays[field.name] for field in fields(part)})
