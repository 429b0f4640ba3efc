"""What `calibrated` measures of each document. Each signal is on a scale that means the same in any collection."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from app.core.kjnn.counts import document_frequency
from app.core.kjnn.folder_model import FolderModel, vote_weights
from app.core.kjnn.similarity import Space

Signal = NDArray[np.floating]


def isolation_signals(space: Space) -> dict[str, Signal]:
    """How unlike the rest a document is, whatever the folders."""
    around = vote_weights(space.nearest)
    likeness = np.log(space.nearest.similarity[:, :5].mean(axis=1).clip(0.01))
    idf = np.log(space.words.shape[0] / document_frequency(space.words))
    rarity = _standard(space.words.sign() @ idf**2 / (space.words.sign() @ idf + 1e-6))
    return {
        "likeness": _standard(likeness),
        "likeness around": around @ _standard(likeness),
        "rarity": rarity,
        "rarity around": around @ rarity,
    }


def filing_signals(space: Space, model: FolderModel, folder: NDArray[np.int32]) -> dict[str, Signal]:
    """How well a document suits its own folder and the others."""
    own, folders = (np.arange(len(folder)), folder), model.by_text.shape[1]
    surprise = -np.log(folders * model.likelihood)
    trust = model.posterior[own].astype(np.float64)
    return {
        "odds against": np.arcsinh(np.log((1 - trust + 1e-6) / (trust + 1e-6)) / 2),
        "surprise": surprise,
        "surprise around": _standard(vote_weights(space.nearest) @ surprise),
        "entropy": entr(model.by_text).sum(axis=1),
        "word margin": _standard(model.word_evidence.max(axis=1) - model.word_evidence.mean(axis=1)),
    }


def _standard(values: Signal) -> Signal:
    """Deviations from the median, with the far tails drawn in."""
    deviations = values - np.median(values)
    return np.arcsinh(deviations / (1.25 * np.abs(deviations).mean() + 1e-4))
