"""The default method: kj-NN's two types, with probabilities in place of a fixed share of Type O.

Logistic models turn a document's signals into probabilities. `benchmarks/fit_scan_weights.py` fits them.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, logit, softmax

from outsift.core.features.projection import Matrix
from outsift.core.scan.belief import M_THRESHOLD, Belief, confidence_in, types_of
from outsift.core.scan.experts import Filing
from outsift.core.scan.folder_findings import one_topic
from outsift.core.scan.folder_model import FolderModel, fit_folder_model
from outsift.core.scan.judgement import Judgement
from outsift.core.scan.result import NONE
from outsift.core.scan.signals import Misfiling, Signal, Signals, foreign_signals, isolation_signals, misfiling_signals
from outsift.core.scan.similarity import Space

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_LEAST_INFORMATION = 0.05

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Evidence:
    """All that is measured of a collection. Among folders that are all alike, there is only `isolation`."""

    filed: NDArray[np.bool_]
    folder_scores: Matrix
    isolation: Signals
    misfiling: Misfiling | None = None
    foreign: Signals = field(default_factory=dict)
    one_topic: list[list[int]] = field(default_factory=list)
    notes: tuple[str, ...] = ()


def judge_calibrated(space: Space, folder: NDArray[np.int32]) -> Judgement:
    found = weigh(space, folder)
    belief = believe(found, json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
    types, trust = types_of(belief), found.filed * (1 - belief.m - belief.o).clip(0)
    confidence = confidence_in(types, belief)
    return Judgement(
        types, *belief, confidence, trust, found.folder_scores, space.nearest, found.notes, found.one_topic
    )


def weigh(space: Space, folder: NDArray[np.int32]) -> Evidence:
    """Folders that are one topic are weighed as one folder."""
    isolation, filed, folders = isolation_signals(space), folder != NONE, int(folder.max()) + 1
    if folders < 2:
        return Evidence(filed, np.ones((len(folder), folders), np.float32), isolation)
    model = fit_folder_model(space, Filing(folder.clip(0), filed.astype(np.float32), folders))
    groups = one_topic(model.scores[filed], folder[filed])
    if len(groups) == 1 or _information(model, filed) < _LEAST_INFORMATION:
        note = "Only Type O is reported: the texts do not tell the folders apart. Check the folder column."
        return Evidence(filed, softmax(model.fair_scores, axis=1), isolation, notes=(note,))
    topic = np.empty(folders, np.intp)
    for number, group in enumerate(groups):
        topic[group] = number
    if len(groups) < folders:
        model = fit_folder_model(space, Filing(topic[folder], filed.astype(np.float32), len(groups)))
    # A topic's score goes to its largest folder, or to the document's own if that is of the topic.
    scores, rows = np.zeros((len(folder), folders), np.float32), np.flatnonzero(filed)
    largest = np.array([group[0] for group in groups])
    scores[:, largest] = softmax(model.fair_scores, axis=1).clip(1e-30)
    own, its_largest = (rows, folder[rows]), (rows, largest[topic[folder[rows]]])
    scores[own], scores[its_largest] = scores[its_largest], scores[own]
    # Type O shows best once the misfiled documents no longer blur the folders.
    foreign = foreign_signals(space, fit_folder_model(space, model.filing), isolation)
    merged = [group for group in groups if len(group) > 1]
    return Evidence(filed, scores, isolation, misfiling_signals(space, model, filed), foreign, merged)


def believe(found: Evidence, weights: Mapping[str, Weights]) -> Belief:
    """A document without a folder is judged by its isolation alone."""
    alone = log_odds(found.isolation, weights["O alone"])
    if found.misfiling is None:
        return Belief(np.zeros(len(alone)), expit(alone))
    o = np.where(found.filed, log_odds(found.foreign, weights["O"]), alone)
    both = np.array([found.filed * expit(misfiled_odds(found.misfiling, weights["M"]) + log_expit(-o)), expit(o)])
    return Belief(*both / both.sum(axis=0).clip(1))


def misfiled_odds(signals: Misfiling, weights: Weights) -> Signal:
    """A mistake is a random slip, or a plausible one into a neighbouring folder, so their odds add up."""
    # However untidy the collection, a plausible mistake is flagged only where another folder leads.
    at_a_tie = np.minimum(log_odds(signals.collection, weights), logit(M_THRESHOLD))
    return np.logaddexp(signals.slip, at_a_tie + log_odds(signals.document, weights) - weights["bias"])


def log_odds(signals: Signals, weights: Weights) -> NDArray[np.float64]:
    slopes = np.array([weights[name] for name in signals])
    return slopes @ np.array(list(signals.values()), np.float64) + weights["bias"]


def _information(model: FolderModel, filed: NDArray[np.bool_]) -> float:
    """The share of the filing's entropy that the texts account for."""
    by_size_alone = model.sizes[model.filing.folder[filed]] / filed.sum()
    return float(1 - np.log(model.likelihood[filed]).sum() / np.log(by_size_alone).sum())
