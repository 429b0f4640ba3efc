"""What `calibrated` measures of each document. Each signal is on a scale that means the same in any collection."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import entr

from outsift.core.scan.counts import document_frequency
from outsift.core.scan.experts import Filing, centre_scores, vote_weights
from outsift.core.scan.folder_model import FolderModel
from outsift.core.scan.similarity import Space

_MOST_FOLDERS = 60
"""The weights were fitted on collections of up to about so many."""

Signal = NDArray[np.floating]


def isolation_signals(space: Space) -> dict[str, Signal]:
    """How unlike the rest a document is, whatever the folders."""
    around, words = vote_weights(space.nearest), space.words
    likeness = _standard(np.log(space.nearest.similarity[:, :5].mean(axis=1).clip(0.01)))
    rarity = _standard(_mean_over_words(words, -np.log(document_frequency(words))[words.indices]))
    return {
        "likeness": likeness,
        "likeness around": around @ likeness,
        "rarity": rarity,
        "rarity around": around @ rarity,
    }


def filing_signals(space: Space, model: FolderModel) -> dict[str, Signal]:
    """How well a document and its neighbours suit their own folders and the others."""
    folder, trust, folders = model.filing
    rows, around, by_text = np.arange(len(folder)), vote_weights(space.nearest), model.by_text
    own = rows, folder
    rival = rows, np.where(np.arange(folders) == folder[:, None], -1, by_text).argmax(axis=1)
    surprise, doubt = -np.log(folders * model.likelihood), np.log(1.0001 - by_text.max(axis=1))
    overlap = (by_text.T @ by_text).astype(np.float64) + 1e-9
    overlap /= np.sqrt(np.outer(overlap.diagonal(), overlap.diagonal()))
    word_trust = _word_trust(space.words, trust)
    signals = {
        "distrust": 1 - trust,
        "odds against": np.arcsinh(model.odds_against / 2),
        "surprise": surprise,
        "surprise around": _standard(around @ surprise),
        "entropy": entr(by_text).sum(axis=1),
        "doubt": doubt,
        "doubt around": around @ doubt,
        "own folder around": np.log((around @ by_text)[own] + 1e-3),
        # A plain Type M document is further still from its folder than a Type O one, so these two are capped.
        "likeness to own folder": _likeness_to_own_folder(space, model.filing).clip(-2, 2),
        "familiar words": _familiar_words(space.words, model.filing).clip(-2, 2),
        "sure of rival": (1 - trust) * (-doubt - 2).clip(0, 4),
        "word trust": word_trust,
        "word trust around": around @ word_trust,
        "overlap with rival": np.log(overlap[folder, rival[1]] + 1e-3),
    }
    for name, scores in (model.experts | {"embedding": centre_scores(space.embedding, model.filing)}).items():
        signals[f"{name} peak"] = _standard(scores.max(axis=1) - scores.mean(axis=1))
        signals[f"{name} margin"] = np.arcsinh((scores[rival] - scores[own]) / (scores.std(axis=1).mean() + 1e-6))
    of_collection = {
        "folders": np.log(min(folders, _MOST_FOLDERS)),
        "misfiling rate": np.log(1 - model.misfiling.diagonal()[folder].mean()),
    }
    return signals | {name: np.full(len(rows), value) for name, value in of_collection.items()}


def _likeness_to_own_folder(space: Space, filing: Filing) -> Signal:
    """To its five nearest trusted documents. The last neighbour stands for those that are further off."""
    indices, similarity = space.nearest
    trusted = similarity * filing.weight[indices] * (filing.folder[indices] == filing.folder[:, None])
    return _standard(np.log((np.sort(trusted, axis=1)[:, -5:].mean(axis=1) + 0.3 * similarity[:, -1]).clip(0.003)))


def _familiar_words(words: csr_array, filing: Filing) -> Signal:
    """How often the other trusted documents of its folder use a document's words."""
    lengths = np.diff(words.indptr)
    uses = csr_array(filing.matrix().T) @ words.sign()
    uses.sum_duplicates()
    folder = np.repeat(filing.folder, lengths)
    by_others = (uses[folder, words.indices] - np.repeat(filing.weight, lengths)).clip(0)
    return _standard(_mean_over_words(words, np.log((by_others + 0.3) / (uses.sum(axis=1)[folder] + 1))))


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
