"""kj-NN as published: Fouché et al., "Mining Text Outliers in Document Directories", ICDM 2020."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from outsift.core.features.neighbours import Neighbours, nearest, neighbour_graph
from outsift.core.features.projection import Matrix
from outsift.core.scan.counts import count_matrix, document_frequency
from outsift.core.scan.judgement import Judgement
from outsift.core.scan.phrases import Phrases
from outsift.core.scan.result import NONE, DocumentType, ScanSettings
from outsift.core.scan.similarity import Nearest

_MOST_PHRASES = 10_000


def judge_as_published(
    embedding: Matrix,
    embed: Callable[[Sequence[str]], Matrix],
    phrases: Phrases,
    folder: NDArray[np.int32],
    settings: ScanSettings,
) -> Judgement:
    """Steps 1b to 3 of the paper's framework. It takes two folders or more, and at least one phrase."""
    common = np.argsort(-document_frequency(phrases.counts), kind="stable")[:_MOST_PHRASES]
    phrases = Phrases([phrases.names[index] for index in common], phrases.integrity[common], phrases.counts[:, common])
    near_documents = _by_similarity(neighbour_graph(embedding, settings.k))
    near_phrases = _by_similarity(nearest(embed(phrases.names), embedding, settings.j))
    scores = kj_scores(near_documents, near_phrases, representativeness(phrases, folder), folder)
    return decide(scores, folder, settings.p_star, near_documents)


def representativeness(phrases: Phrases, folder: NDArray[np.int32]) -> NDArray[np.float64]:
    """r(p, c) = integrity × popularity × distinctiveness, as folders by phrases (step 2)."""
    filed = np.flatnonzero(folder != NONE)
    members = count_matrix(folder[filed], filed, (int(folder.max()) + 1, len(folder)))
    tf, df = (members @ phrases.counts).toarray(), (members @ phrases.counts.sign()).toarray()
    length = tf.sum(axis=1, keepdims=True)
    ntf = 2.2 * tf / (tf + 1.2 * (0.25 + 0.75 * length / (length.mean() or 1)))
    ndf = np.log1p(df) / np.log1p(np.maximum(tf.max(axis=1, keepdims=True), 1))
    relevance = np.exp(ntf * ndf)
    return phrases.integrity * np.log1p(tf) * relevance / (1 + relevance.sum(axis=0))


def kj_scores(documents: Nearest, phrases: Nearest, r: NDArray[np.float64], folder: NDArray[np.int32]) -> Matrix:
    """score(d, c) = Σ S(d, d′) Σ S(d′, p) r(p, c), over d's neighbours d′ in c and their nearest phrases p.

    Each row is divided by its sum. A document that gets no vote scores the same for every folder.
    """
    weight = (phrases.similarity * r[folder[:, None], phrases.indices]).sum(axis=1) * (folder != NONE)
    scores = np.full((len(folder), len(r)), 1e-12, np.float32)
    voted_for = np.arange(len(folder))[:, None], folder[documents.indices]
    np.add.at(scores, voted_for, documents.similarity * weight[documents.indices])
    return scores / scores.sum(axis=1, keepdims=True)


def decide(scores: Matrix, folder: NDArray[np.int32], p_star: float, near: Nearest) -> Judgement:
    """Type O where the entropy is above its p* quantile; else Type M where another folder scores higher."""
    entropy = np.minimum(entr(scores).sum(axis=1, dtype=np.float64) / np.log(scores.shape[1]), 1)
    filed = folder != NONE
    own = scores[np.arange(len(folder)), folder] * filed
    is_o = entropy > np.quantile(entropy, p_star)
    outvoted = filed & (scores.max(axis=1) > own)
    return Judgement(
        type=np.select([is_o, outvoted], [DocumentType.O, DocumentType.M], DocumentType.NONE),
        # Type M is ranked by rising entropy; the rest follow it by how little of the vote their folder got.
        m_score=np.where(outvoted, 1 - entropy / 2, filed * (1 - own) / 2),
        o_score=entropy,
        confidence=np.where(is_o, entropy, scores.max(axis=1)),
        trust=own,
        folder_scores=scores,
        nearest=near,
    )


def _by_similarity(found: Neighbours) -> Nearest:
    """S = (1 + cos) / 2, from the distances between unit vectors."""
    return Nearest(found.indices, (1 - found.distances**2 / 4).astype(np.float32))
