"""What `calibrated` measures of each document. Each signal is on a scale that means the same in any collection."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import entr, softmax

from outsift.core.features.projection import Matrix
from outsift.core.scan.counts import document_frequency
from outsift.core.scan.experts import centre_scores, vote_weights
from outsift.core.scan.folder_model import FolderModel
from outsift.core.scan.similarity import Space

_LEAST_SLIPS = 0.01
"""Added to the fitted slip rate: no filing is taken to be free of them."""
_NEIGHBOURS_SAY = 0.2
_OVERLAP = (0.05, 0.12)
"""The range in which overlap was seen to matter, beyond which it is not extrapolated."""
_SMALL_FOLDER = 50

Signal = NDArray[np.floating]
Signals = dict[str, Signal]


class Misfiling(NamedTuple):
    """The evidence for Type M."""

    slip: Signal
    """The log-odds that a document was put in its folder without regard to its text: at random, or by a steady leak."""
    document: Signals
    """How far another folder leads its own."""
    collection: Signals
    """How much of such disagreement is more than an overlap of the folders. Each is the same for all documents."""


def isolation_signals(space: Space) -> Signals:
    """How unlike the rest a document is, whatever the folders."""
    around, words = vote_weights(space.nearest), space.words
    likeness = _standard(np.log(space.nearest.similarity[:, :5].mean(axis=1).clip(0.01)))
    rarity = _standard(_mean_over_words(words, -np.log(document_frequency(words))[words.indices]))
    return {"likeness": likeness, "rarity": rarity, "rarity around": around @ rarity}


def misfiling_signals(space: Space, model: FolderModel, filed: NDArray[np.bool_]) -> Misfiling:
    folder, _, folders = model.filing
    # People's mistakes swell the folders that they favour, so here a folder's size counts for nothing.
    balanced = model.scores - np.log(model.sizes, dtype=np.float32)
    around = vote_weights(space.nearest) @ softmax(balanced, axis=1)
    lead = _lead(balanced + _NEIGHBOURS_SAY * np.log(around + 0.02), folder)
    slips = model.slip_rate + _LEAST_SLIPS
    collection = {
        "disagreement": np.log((model.scores.argmax(axis=1) != folder)[filed].mean() + 0.01),
        "overlap": np.clip((around.argmax(axis=1) != balanced.argmax(axis=1))[filed].mean(), *_OVERLAP),
        "slips": np.log(slips),
        "few folders": 1 / folders,
    }
    leaked = _steady_leaks(model, filed)[model.scores.argmax(axis=1), folder]
    return Misfiling(
        np.where(leaked, 0, np.log(slips / (folders - 1))) + _lead(model.fair_scores, folder),
        {"lead": np.arcsinh(lead / 3)},
        {name: np.full(len(folder), value) for name, value in collection.items()},
    )


def foreign_signals(space: Space, model: FolderModel, isolation: Signals) -> Signals:
    """The evidence for Type O: no folder stands out, and the document's neighbours are scattered over the folders."""
    folder, trust, folders = model.filing
    around, surprise = vote_weights(space.nearest), -np.log(model.likelihood / model.landing[folder])
    word_trust = _word_trust(space.words, trust)
    embedding = centre_scores(space.embedding, model.filing)
    peaks = {"blend": model.scores, "embedding": embedding} | {name: model.experts[name] for name in ("vote", "centre")}
    return {
        **{f"{name} peak": _standard(scores.max(axis=1) - scores.mean(axis=1)) for name, scores in peaks.items()},
        "entropy": entr(np.exp(model.scores)).sum(axis=1),
        "surprise": surprise,
        "surprise around": _standard(around @ surprise),
        "likeness": isolation["likeness"],
        "rarity": isolation["rarity"],
        "word trust": word_trust,
        "word trust around": around @ word_trust,
        "small folder": np.log(model.sizes.clip(max=_SMALL_FOLDER) / _SMALL_FOLDER)[folder],
        "few folders": np.full(len(folder), 1 / folders),
    }


def _steady_leaks(model: FolderModel, filed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether the row's folder loses documents to the column's far beyond chance, however typical they are.

    The texts that suit a folder best are halved into its core and its rim: an overlap of two folders is found mostly
    in the rim, and runs both ways, while a leak is in both halves alike.
    """
    folder, folders = model.filing.folder[filed], model.filing.folders
    best, sureness = model.scores.argmax(axis=1)[filed], model.scores.max(axis=1)[filed]
    core, rim = np.zeros((2, folders, folders))
    for suited in np.unique(best):
        members = np.flatnonzero(best == suited)
        halves = np.array_split(folder[members[np.argsort(-sureness[members], kind="stable")]], 2)
        core[suited], rim[suited] = (np.bincount(half, minlength=folders) for half in halves)
    by_chance = np.maximum(1.5 * model.slip_rate * model.landing, 0.015) * core.sum(axis=1, keepdims=True)
    beyond_chance = core - 1.5 * np.sqrt(core) > by_chance + 0.5
    steady, one_way = core + np.sqrt(core) > 0.8 * rim, core > 2 * (core + rim).T
    # A folder that most of its own best texts are not in has no core to speak of.
    distinct = core.diagonal() > 2 / 3 * core.sum(axis=1)
    return beyond_chance & steady & one_way & np.outer(distinct, distinct)


def _lead(scores: Matrix, folder: NDArray[np.integer]) -> Signal:
    """The best other folder's score less that of the document's own."""
    own = np.arange(scores.shape[1]) == folder[:, None]
    return (scores.max(axis=1, where=~own, initial=-np.inf) - scores[own]).astype(np.float64)


def _word_trust(words: csr_array, trust: Signal) -> Signal:
    """How far the other documents with a document's words are trusted. Those on a topic without a folder are not."""
    by_others = ((trust @ words.sign())[words.indices] - np.repeat(trust, np.diff(words.indptr))).clip(0)
    expected = trust.mean() * (document_frequency(words)[words.indices] - 1)
    return _standard(_mean_over_words(words, np.log((by_others + 0.5) / (expected + 0.5))))


def _mean_over_words(words: csr_array, values: Signal) -> Signal:
    """For each document, the mean by TF-IDF of a value for each of its words."""
    weights = (1 + np.log(words.data)) * np.log((1 + words.shape[0]) / document_frequency(words))[words.indices]
    return np.add.reduceat(weights * values, words.indptr[:-1]) / np.add.reduceat(weights, words.indptr[:-1])


def _standard(values: Signal) -> Signal:
    """Deviations from the median, with the far tails drawn in."""
    deviations = values - np.median(values)
    return np.arcsinh(deviations / (1.25 * np.abs(deviations).mean() + 1e-4))
