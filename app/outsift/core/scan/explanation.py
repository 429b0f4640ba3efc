"""Says what documents, folders and groups of Type O documents are about, in the collection's own phrases."""

from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from outsift.core.features.projection import Matrix, sample
from outsift.core.names import fold
from outsift.core.scan.counts import batches, count_matrix, document_frequency
from outsift.core.scan.phrases import Phrases
from outsift.core.scan.result import NONE
from outsift.core.scan.similarity import Nearest, tf_idf
from outsift.core.scan.terms import terms

DOCUMENT_PHRASES = 5
GROUP_PHRASES = 10
_CONTEXT = 10
_STEM = 6
_MOST_GROUPED = 3000
_MOST_COMPARED = 5000
_TOPIC_LIKENESS = 0.16

Rows = NDArray[np.intp]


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


def telling_phrases(
    phrases: Phrases, belonging: NDArray[np.integer], suspects: Rows, pairs: NDArray[np.integer]
) -> list[list[str]]:
    """Each suspect's phrases that are commoner in its suggested folder than in its own, which are its row of `pairs`.

    `belonging` has the folder of each unflagged document. For a suspect with no folder, the rest stand for its own.
    """
    occurs, folders = phrases.counts.sign(), int(max(belonging.max(), pairs.max(initial=0))) + 1
    members = np.flatnonzero(belonging != NONE)
    # The last row, which `NONE` picks, is of all folders.
    rows = np.r_[belonging[members], np.full(len(members), folders)]
    uses, sizes = (
        count_matrix(rows, np.tile(members, 2), (folders + 1, len(belonging))) @ occurs,
        np.bincount(rows, minlength=folders + 1),
    )
    uses.sum_duplicates()
    theirs = phrases.counts[suspects]
    if not theirs.nnz:
        return [[] for _ in suspects]
    suggested, own = np.repeat(pairs, np.diff(theirs.indptr), axis=0).T
    there, here = (uses[folder, theirs.indices.copy()] for folder in (suggested, own))
    usual = document_frequency(occurs)[theirs.indices] / len(belonging)
    share, own_share = (there + usual) / (sizes[suggested] + 1), (here + 5 * usual) / (sizes[own] + 5)
    theirs.data = np.sqrt(share * np.log1p(theirs.data)) * np.log(share / own_share / 2).clip(0) * (there > 1)
    theirs.eliminate_zeros()
    return _best(theirs, phrases.names, DOCUMENT_PHRASES)


def nearest_members(
    points: Matrix, belonging: NDArray[np.integer], suspects: Rows, folder: NDArray[np.integer]
) -> Rows:
    """For each suspect, the nearest other document that belongs in the folder given for it, or `NONE`."""
    found = np.full(len(suspects), NONE)
    for number in np.setdiff1d(folder, [NONE]):
        members, seekers = np.flatnonzero(belonging == number), np.flatnonzero(folder == number)
        members = members[sample(len(members), _MOST_COMPARED)]
        for batch in batches(len(seekers) if len(members) > 1 else 0, 1000):
            rows = suspects[seekers[batch]]
            likeness = np.where(rows[:, None] == members, -np.inf, points[rows] @ points[members].T)
            found[seekers[batch]] = members[likeness.argmax(axis=1)]
    return found


def group_phrases(phrases: Phrases, group: NDArray[np.integer], groups: int) -> list[list[str]]:
    """Each group's most representative phrases: integrity × popularity × distinctiveness. `NONE` is in no group."""
    members = np.flatnonzero(group != NONE)
    within = count_matrix(group[members], members, (groups, len(group))) @ phrases.counts.sign()
    sizes = np.repeat(np.bincount(group[members], minlength=groups), np.diff(within.indptr))
    outside = document_frequency(phrases.counts)[within.indices] - within.data
    lift = within.data / sizes * (len(group) - sizes + 2) / (outside + 1)
    popularity = np.sqrt(within.data - 0.9)  # A phrase of one member says little of the group.
    within.data = np.sqrt(phrases.integrity[within.indices]) * popularity * np.log1p(lift**2)
    return _best(within, phrases.names, GROUP_PHRASES)


def topic_members(points: Matrix, phrases: Phrases, documents: Rows) -> list[Rows]:
    """Groups of like documents that share a phrase, by average linkage; the most typical member comes first.

    Only the first `_MOST_GROUPED` documents are considered.
    """
    documents = documents[:_MOST_GROUPED]
    if len(documents) < 2:
        return []
    points, wording = points[documents], tf_idf(phrases.counts)[documents]
    likeness = (points @ points.T + (wording @ wording.T).toarray()) / 2
    tree = linkage((1 - likeness[np.triu_indices(len(documents), 1)]).clip(0), "average")
    topic = fcluster(tree, 1 - _TOPIC_LIKENESS, "distance")
    groups = (np.flatnonzero(topic == number) for number in np.flatnonzero(np.bincount(topic) > 1))
    with_shared_phrase = (group for group in groups if wording[group].sign().sum(axis=0).max(initial=0) > 1)
    return [documents[group[np.argsort(-likeness[group][:, group].sum(axis=1))]] for group in with_shared_phrase]


def _best(scores: csr_array, names: list[str], most: int) -> list[list[str]]:
    """For each row, the names of its highest scores, leaving out any that repeats a word of a better one."""

    @cache
    def stems(column: int) -> frozenset[str]:
        return frozenset(term[:_STEM].rstrip("es'") or term for term in terms(fold(names[column])))

    scores = scores.tocsr()
    found = []
    for start, end in pairwise(scores.indptr):
        chosen: list[str] = []
        used: set[str] = set()
        for column in scores.indices[start:end][np.argsort(-scores.data[start:end], kind="stable")].tolist():
            if used.isdisjoint(stems(column)):
                used |= stems(column)
                chosen.append(names[column])
                if len(chosen) == most:
                    break
        found.append(chosen)
    return found


def _first_words(text: str) -> list[str]:
    return list(islice(dict.fromkeys(term for term in terms(text) if term[0].isalnum()), DOCUMENT_PHRASES))
