"""Verification of made-up findings by simulated annotators."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.people import People
from outsift.core.scan.result import DocumentType
from outsift.core.search.verification import Finding, findings, start
from outsift.core.simulation import Simulation
from outsift.core.step import Evidence, MethodSettings, Progress
from outsift.core.table import Column, ColumnType, Table

NONE, M, O = DocumentType.NONE, DocumentType.M, DocumentType.O  # noqa: E741 (the paper's name)


class Scan:
    """Folders of ten trusted documents each, and then suspects given as (folder, true folder, suggested folder)."""

    def __init__(self, folders, suspects):
        trusted = [folder for folder in folders for _ in range(10)]
        filed, true, suggested = zip(*suspects, strict=True)
        self.true = [*trusted, *true]
        texts = [f"about {kind} and {kind}{row % 3}" for row, kind in enumerate(self.true)]
        self.features = Features(
            Table(
                len(texts),
                (Column("text", ColumnType.TEXT, [f"{t} {i}" for i, t in enumerate(texts)]),),
                [*trusted, *filed],
            )
        )
        self.rows = np.arange(len(trusted), self.features.rows)
        names = sorted({*trusted, *filed} - {""})
        pairs = [*((folder, None) for folder in trusted), *zip(filed, suggested, strict=True)]
        likely = [[names.index(name) if name else -1 for name in pair] for pair in pairs]
        chances = [(0.999 - row * 1e-5, 0) for row in range(len(trusted))] + [(0.2, 0.6)] * len(suspects)
        suspect = np.arange(len(texts)) >= len(trusted)
        self.state = start(names, likely, chances, suspect, np.zeros(len(texts)))

    def verify(self, settings=None, rows=None, **team):
        def step(features, settings, state, evidence):
            return advance(
                features, settings, state if state.arrays else self.state, replace(evidence, rows=rows or {})
            )

        people = People(self.true, np.zeros(len(self.true), bool), **{"error": 0, **team})
        self.result = Simulation(self.features, settings or MethodSettings(), people, step).play()
        found = findings(self.rows, self.result.outcome.verdicts, self.result.outcome.kinds)
        return [found.get(row) for row in self.rows]


SUSPECTS = [("a", "a", "b"), ("a", "b", "b"), ("a", "z", "b"), ("b", "z", None), ("", "b", "b"), ("lone", "a", "a")]
FOUND = [Finding(NONE, "a"), Finding(M, "b"), Finding(O, None), Finding(O, None), Finding(M, "b"), Finding(M, "a")]


@pytest.mark.parametrize("settings", [MethodSettings(), MethodSettings(k=1), MethodSettings(votes=1)])
@pytest.mark.parametrize("shifts", [False, True])
def test_each_suspect_gets_its_type_and_folder_without_the_admin(settings, shifts):
    scan = Scan("ab", SUSPECTS)
    assert scan.verify(settings, shifts=shifts) == FOUND
    assert scan.result.decisions == 0


def test_nothing_is_found_before_people_answer():
    scan = Scan("ab", SUSPECTS)
    outcome = advance(scan.features, MethodSettings(), scan.state, Evidence())
    assert outcome.progress is Progress.WAIT
    assert findings(scan.rows, outcome.verdicts, outcome.kinds) == {}


def test_suspects_that_the_budget_did_not_reach_stay_unverified():
    found = Scan("ab", [("a", "b", "b")] * 12).verify(MethodSettings(budget=2))
    assert None in found
    assert set(found) <= {None, Finding(M, "b")}


def test_further_folders_are_tried_before_a_document_fits_none():
    assert Scan("abcdefgh", [("a", "g", "b"), ("a", "z", "b")]).verify() == [Finding(M, "g"), Finding(O, None)]


def test_it_goes_past_the_scans_findings_and_bounds_what_remains():
    scan = Scan("ab", [("a", "b", "b")] * 20)
    scan.state.arrays["suspect"][25:] = False
    scan.state.arrays["chances"][25:] = (0.7, 0.25)
    assert scan.verify() == [Finding(M, "b")] * 20
    assert scan.result.outcome.missed.at_most <= 2


def test_a_misfiled_target_is_replaced():
    scan = Scan("ab", [("a", "a", "b")] * 3 + [("b", "a", "a")] * 3)
    scan.true[0] = "z"
    assert scan.verify() == [Finding(NONE, "a")] * 3 + [Finding(M, "a")] * 3


def test_the_admin_can_overrule_a_suspect():
    scan = Scan("ab", [("a", "b", "b"), ("a", "a", "b")])
    assert scan.verify(rows={20: True, 21: False}) == [Finding(NONE, "a", True), Finding(O, None, True)]


def test_many_findings_cost_two_questions_for_three_at_most():
    rng = np.random.default_rng(0)
    names = [f"f{i}" for i in range(40)]
    pairs = [rng.choice(names, 2, replace=False).tolist() for _ in range(240)]
    suspects = [(own, own if i % 5 == 0 else other, other) for i, (own, other) in enumerate(pairs)]
    scan = Scan(names, suspects)
    found = scan.verify(error=0.05)
    assert np.mean([finding.folder == true for finding, (_, true, _) in zip(found, suspects, strict=True)]) > 0.98
    assert scan.result.questions <= 160


def test_the_web_process_can_import_it():
    code = "import sys, outsift.core.search.verification; assert not {'scipy', 'sklearn', 'faiss'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
