"""Says what documents, folders and groups of Type O documents are about, in the collection's own phrases."""

from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from app.core.features.blocks import Matrix
from app.core.features.neighbours import neighbour_graph
from app.core.features.words import fold
from app.core.kjnn.counts import batches, count_matrix, document_frequency
from app.core.kjnn.phrases import Phrases
from app.core.kjnn.result import NONE
from app.core.kjnn.similarity import Nearest
from app.core.kjnn.terms import terms

DOCUMENT_PHRASES = 5
GROUP_PHRASES = 10
_CONTEXT = 10


def document_phrases(texts: Sequence[str], phrases: Phrases, nearest: Nearest) -> list[list[str]]:
    """Of each document's phrases, those most representative of it and its neighbours; failing that, its first words."""
    neighbours = nearest.indices[:, :_CONTEXT]
    occurs = phrases.counts.sign()
    rarity = np.log((len(texts) + 1) / document_frequency(occurs).clip(1))
    found = []
    for batch in batches(len(texts), 5000):
        own, around = phrases.counts[batch], neighbours[batch]
        links = count_matrix(np.indices(around.shape)[0].ravel(), around.ravel(), (len(around), len(texts)))
        popularity = (own + (links @ occurs) * occurs[batch]).log1p() * own.log1p().sqrt()
        found += _best(popularity * (phrases.integrity * rarity), phrases.names, DOCUMENT_PHRASES)
    return [best or _first_words(text) for best, text in zip(found, texts, strict=True)]


def group_phrases(phrases: Phrases, group: NDArray[np.integer], groups: int) -> list[list[str]]:
    """Each group's most representative phrases: integrity × popularity × distinctiveness. `NONE` is in no group."""
    members = np.flatnonzero(group != NONE)
    within = count_matrix(group[members], members, (groups, len(group))) @ phrases.counts.sign()
    sizes = np.repeat(np.bincount(group[members], minlength=groups), np.diff(within.indptr))
    outside = document_frequency(phrases.counts)[within.indices] - within.data
    lift = within.data / sizes * (len(group) - sizes + 2) / (outside + 1)
    within.data = phrases.integrity[within.indices] * np.sqrt(within.data) * np.log1p(lift)
    return _best(within, phrases.names, GROUP_PHRASES)


def topic_members(vectors: Matrix, documents: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """The documents in groups of two or more that are alike, largest group and most typical member first."""
    if len(documents) < 2:
        return []
    points = vectors[documents]
    distances, indices = neighbour_graph(points, 3)
    rows, ranks = np.nonzero(1 - distances**2 / 2 > 0.35)
    links = count_matrix(rows, indices[rows, ranks], (len(points), len(points)))
    # Only links that both ends return count, or one vague document would chain all topics together.
    _, topic = connected_components(links * links.T, directed=False)
    groups = np.split(np.argsort(topic, kind="stable"), np.bincount(topic).cumsum()[:-1])
    groups = sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
    return [documents[group[np.argsort(-points[group] @ points[group].mean(axis=0))]] for group in groups]


def _best(scores: csr_array, names: list[str], most: int) -> list[list[str]]:
    """For each row, the names of its highest scores, leaving out any that is part of a better one or contains it."""
    scores = scores.tocsr()
    found = []
    for start, end in pairwise(scores.indptr):
        chosen: dict[str, str] = {}
        for column in scores.indices[start:end][np.argsort(-scores.data[start:end], kind="stable")]:
            folded = fold(names[column])
            if not any(folded in other or other in folded for other in chosen):
                chosen[folded] = names[column]
                if len(chosen) == most:
                    break
        found.append(list(chosen.values()))
    return found


def _first_words(text: str) -> list[str]:
    return list(islice(dict.fromkeys(term for term in terms(text) if term[0].isalnum()), DOCUMENT_PHRASES))
