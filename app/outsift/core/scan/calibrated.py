"""The default method: kj-NN's two types, with probabilities in place of a fixed share of Type O.

Three logistic models turn a document's signals into probabilities. `benchmarks/fit_scan_weights.py` fits them.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from outsift.core.scan.folder_model import FolderModel, fit_folder_model
from outsift.core.scan.judgement import Judgement
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.scan.signals import Signal, filing_signals, isolation_signals
from outsift.core.scan.similarity import Space

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
M_THRESHOLD = 0.4
O_THRESHOLD = 0.17
_O_AGAINST_M = 0.55
_USUAL_O_RATE = 0.018
_HIGHEST_O_RATE = 0.04
_LEAST_INFORMATION = 0.05

Weights = Mapping[str, float]


def judge_calibrated(space: Space, folder: NDArray[np.int32]) -> Judgement:
    """A document without a folder, or among folders that are all alike, is judged by its isolation alone."""
    weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    signals, filed, folders = isolation_signals(space), folder != NONE, int(folder.max()) + 1
    p_o, p_m = probability(signals, weights["O alone"]), np.zeros(len(folder))
    scores = np.ones((len(folder), folders), np.float32)
    notes: tuple[str, ...] = ()
    if folders > 1:
        model = fit_folder_model(space, folder, folders)
        scores = model.by_text
        if _information(model, filed) < _LEAST_INFORMATION:
            notes = ("Only Type O is reported: the texts do not tell the folders apart. Check the folder column.",)
        else:
            signals |= filing_signals(space, model)
            of_filed = {name: values[filed] for name, values in signals.items()}
            p_m[filed], p_o[filed] = probabilities(of_filed, weights)
    types, p_neither = types_of(p_m, p_o), (1 - p_m - p_o).clip(0)
    confidence = np.select([types == DocumentType.M, types == DocumentType.O], [p_m, p_o], p_neither)
    return Judgement(types, p_m, p_o, confidence, filed * p_neither, scores, space.nearest, notes)


def _information(model: FolderModel, filed: NDArray[np.bool_]) -> float:
    """The share of the filing's entropy that the texts account for."""
    folder = model.filing.folder[filed]
    by_size_alone = np.bincount(folder)[folder] / len(folder)
    return float(1 - np.log(model.likelihood[filed]).sum() / np.log(by_size_alone).sum())


def probabilities(signals: Mapping[str, Signal], weights: Mapping[str, Weights]) -> tuple[Signal, Signal]:
    """Of Type M and of Type O. The model of Type M is of documents that are not Type O."""
    p_o = _at_own_rate(probability(signals, weights["O"]))
    return (1 - p_o) * probability(signals, weights["M"]), p_o


def probability(signals: Mapping[str, Signal], weights: Weights) -> Signal:
    total = sum(weight * signals[name].astype(np.float64) for name, weight in weights.items() if name != "bias")
    return expit(total + weights["bias"])


def _at_own_rate(p_o: Signal) -> Signal:
    """Moves the prior part of the way to this collection's share of Type O, so that a clean one gets fewer flags.

    The method is the EM of Saerens, Latinne and Decaestecker (2002). Made-up documents at the usual rate hold it back.
    """
    made_up, shift = 300 + len(p_o) / 2, 0.0
    odds = logit(p_o.clip(1e-12, 1 - 1e-12))
    for _ in range(30):
        rate = (expit(odds + shift).sum() + made_up * _USUAL_O_RATE) / (len(p_o) + made_up)
        shift = logit(rate) - logit(_USUAL_O_RATE)
    # Where most documents seem out of place, the signals have failed; only those that stand out are kept.
    while expit(odds + shift).mean() > _HIGHEST_O_RATE:
        shift -= 0.05
    return expit(odds + shift)


def types_of(p_m: Signal, p_o: Signal) -> NDArray[np.integer]:
    """Type O is the rarer and the harder to be sure of, so it takes less probability, also where both are likely."""
    is_m = p_m > M_THRESHOLD
    is_o = (p_o > O_THRESHOLD) & ~(is_m & (p_o < _O_AGAINST_M * p_m))
    return np.select([is_o, is_m], [DocumentType.O, DocumentType.M], DocumentType.NONE)
