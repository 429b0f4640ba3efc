"""How alike documents are: by their words, their characters and their embedding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from outsift.core.features.embedding import unit_rows
from outsift.core.features.neighbours import cluster
from outsift.core.features.projection import Matrix, Rows, sample
from outsift.core.scan.counts import batches, character_counts, document_frequency, used_by, word_counts

EXACT_UP_TO = 8000
"""In a larger collection, a document's neighbours are sought among `_CANDIDATES` documents only."""
_CANDIDATES = 5000
_CELL = 500
_THEMES = 200
_THEME_DOCUMENTS = 8000
_THEME_COLUMNS = 50_000


class Nearest(NamedTuple):
    """One row for each document, nearest first. A document is not its own neighbour."""

    indices: NDArray[np.int32]
    similarity: Matrix


@dataclass(frozen=True)
class Space:
    """The documents in the forms that `calibrated` reads."""

    words: csr_array
    """How often each document has each word."""
    wording: csr_array
    """TF-IDF of the words and pairs of words, then of the character n-grams, that two documents or more have."""
    vectors: Matrix
    """The centred embedding, then the latent semantic themes of the wording."""
    nearest: Nearest

    @property
    def embedding(self) -> Matrix:
        return self.vectors[:, : -min(_THEMES, len(self.vectors))]


def build_space(texts: Sequence[str], embedding: Matrix, k: int) -> Space:
    """The similarity is the mean of three cosines: TF-IDF of words, TF-IDF of characters, and the embedding."""
    words, pairs = word_counts(texts)
    pairs = tf_idf(hstack([used_by(2, words), used_by(2, pairs)], format="csr"))
    wording, embedding = hstack([pairs, tf_idf(character_counts(texts))], format="csr"), centred(embedding)
    del pairs
    vectors = np.hstack([embedding, centred(_themes(wording))])
    return Space(words, wording, vectors, _nearest(wording, embedding, vectors, k))


def centred(vectors: Matrix) -> Matrix:
    return unit_rows(vectors - vectors.mean(axis=0))


def tf_idf(counts: csr_array) -> csr_array:
    idf = 1 + np.log((1 + counts.shape[0]) / (1 + document_frequency(counts)), dtype=np.float32)
    weighted = csr_array(((1 + np.log(counts.data)) * idf[counts.indices], counts.indices, counts.indptr), counts.shape)
    weighted.data /= np.repeat(np.sqrt(weighted.power(2).sum(axis=1)), np.diff(counts.indptr))
    return weighted


def _themes(weighted: csr_array) -> Matrix:
    """Latent semantic analysis by a randomised range finder (Halko, Martinsson and Tropp 2011, algorithm 4.3)."""
    common = weighted[:, np.sort(np.argsort(-document_frequency(weighted), kind="stable")[:_THEME_COLUMNS])]
    rows = sample(common.shape[0], _THEME_DOCUMENTS)
    known = common[rows].tocsc()  # by columns, the products jump about in the small matrix, which stays in the cache
    basis = np.random.default_rng(0).standard_normal((len(rows), min(_THEMES, len(rows))), np.float32)
    for _ in range(2):
        basis = known @ (known.T @ basis)
    basis = np.linalg.qr(basis).Q
    themes = common @ (known.T @ basis)
    # Without its likeness to itself, a document of rare words gets no theme of its own.
    themes[rows] -= known.power(2).sum(axis=1)[:, None] * basis
    return themes


def _nearest(wording: csr_array, embedding: Matrix, vectors: Matrix, k: int) -> Nearest:
    k = min(k, len(vectors) - 1, _CANDIDATES - 1)
    found = Nearest(np.empty((len(vectors), k), np.int32), np.empty((len(vectors), k), np.float32))
    for members, candidates in _cells(vectors):
        their_wording, their_embedding = wording[candidates], embedding[candidates]
        their_share = document_frequency(their_wording) / len(candidates)
        for batch in batches(len(members), 2 * _CELL):
            rows = members[batch]
            ours = wording[rows]
            # Columns that many on both sides use are quicker to multiply as a dense matrix.
            common = document_frequency(ours) / len(rows) * their_share > 0.003
            similarity = embedding[rows] @ their_embedding.T
            similarity += ours[:, common].toarray() @ their_wording[:, common].toarray().T
            ours.data[common[ours.indices]] = 0
            ours.eliminate_zeros()
            similarity += (their_wording @ ours.T).toarray().T
            similarity[rows[:, None] == candidates] = -np.inf
            best = top_columns(similarity, k)
            found.indices[rows] = candidates[best]
            found.similarity[rows] = np.take_along_axis(similarity, best, axis=1) / 3
    return found


def _cells(vectors: Matrix) -> Iterator[tuple[Rows, Rows]]:
    """Groups of similar documents, each with the documents among which its neighbours are sought."""
    if len(vectors) <= EXACT_UP_TO:
        yield np.arange(len(vectors)), np.arange(len(vectors))
        return
    centres, cell = cluster(vectors, len(vectors) // _CELL)
    closeness = unit_rows(centres) @ vectors.T
    # Measured against its own centre, a document that is far from every centre is still a candidate near home.
    closeness -= closeness[cell, np.arange(len(vectors))]
    for number in np.unique(cell):
        yield np.flatnonzero(cell == number), np.sort(top_columns(closeness[[number]], _CANDIDATES)[0])


def top_columns(scores: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """For each row, the columns of its k highest scores, highest first."""
    best = np.argpartition(scores, -k, axis=1)[:, scores.shape[1] - k :]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1), axis=1)
