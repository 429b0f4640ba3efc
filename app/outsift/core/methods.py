"""The one door to the table methods."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from outsift.core.features.vectors import Features
from outsift.core.hod import step as hod
from outsift.core.search import step as search
from outsift.core.step import Decider, Evidence, Method, MethodSettings, Outcome, State, Verdict, Verdicts

Step = Callable[[Features, MethodSettings, State, Evidence], Outcome]


def advance(features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
    """Take one step of a session. The admin's word on a row stands above the method's."""
    step = hod.step if settings.method == Method.HOD else search.step
    outcome = step(features, settings, state, evidence)
    return replace(outcome, verdicts=_overruled(outcome.verdicts, evidence.rows))


def _overruled(verdicts: Verdicts, belongs: Mapping[int, bool]) -> Verdicts:
    if not belongs:
        return verdicts
    rows = list(belongs)
    verdict, decided_by = verdicts.verdict.copy(), verdicts.decided_by.copy()
    verdict[rows] = np.where(list(belongs.values()), Verdict.INLIER, Verdict.OUTLIER)
    decided_by[rows] = Decider.ADMIN
    return replace(verdicts, verdict=verdict, decided_by=decided_by)
