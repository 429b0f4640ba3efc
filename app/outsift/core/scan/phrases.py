"""Mines a collection's phrases.

It stands in for AutoPhrase (step 1a of kj-NN): a phrase is a frequent run of terms without a stop word, and its
integrity is its normalised pointwise mutual information.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from outsift.core.features.blocks import factorise
from outsift.core.names import fold
from outsift.core.scan.counts import count_matrix, numbered
from outsift.core.scan.terms import is_fragment, joined, stop_words, terms

_LONGEST = 3
_LEAST_DOCUMENTS = 3
_LEAST_INTEGRITY = 0.4
"""Of a phrase of several terms. A single term has just this much."""

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Phrases:
    names: list[str]
    integrity: NDArray[np.float64]
    counts: csr_array
    """Documents by phrases. A term within a longer phrase counts for that phrase alone."""


def mine_phrases(texts: Sequence[str]) -> Phrases:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    written, owners = numbered(([*terms(text), "."] for text in texts), numbers)
    spellings = list(numbers)
    term_of, telling = _vocabulary(spellings, np.bincount(written))
    sequence = term_of[written]
    frequency = np.bincount(sequence)
    free = telling[sequence]
    names: list[str] = []
    integrities, documents, columns = [], [], []
    for length in range(_LONGEST, 0, -1):
        starts = np.flatnonzero(free)
        for offset in range(1, length):
            starts = starts[free[starts + offset]]
        first, which = _distinct_runs(sequence, starts, length)
        parts = sequence[starts[first, None] + np.arange(length)]
        integrity = np.full(len(first), _LEAST_INTEGRITY)
        if length > 1:
            in_documents = count_matrix(which, owners[starts], (len(first), len(texts))).count_nonzero(axis=1)
            integrity = _npmi(np.bincount(which), frequency[parts], len(sequence)) * (in_documents >= _LEAST_DOCUMENTS)
        kept = integrity >= _LEAST_INTEGRITY
        starts, which = starts[kept[which]], (np.cumsum(kept) - 1)[which[kept[which]]]
        free[starts[:, None] + np.arange(length)] = False
        documents.append(owners[starts])
        columns.append(len(names) + which)
        usual = written[_usual_spelling(written, starts, length, which)[:, None] + np.arange(length)]
        names += [joined([spellings[term] for term in phrase]) for phrase in usual.tolist()]
        integrities.append(integrity[kept])
    counts = count_matrix(np.concatenate(documents), np.concatenate(columns), (len(texts), len(names)))
    return Phrases(names, np.concatenate(integrities), counts)


def _distinct_runs(items: NDArray[np.int32], starts: Indices, length: int) -> tuple[Indices, Indices]:
    """Numbers the runs that begin at `starts`: which start is the first of each run, and which run each start has."""
    first = which = np.zeros(len(starts), np.intp)
    for offset in range(length):
        _, first, which = np.unique((which << 31) + items[starts + offset], return_index=True, return_inverse=True)
    return first, which


def _usual_spelling(written: NDArray[np.int32], starts: Indices, length: int, phrase: Indices) -> Indices:
    """For each phrase, a place where it is written as it most often is."""
    first, spelling = _distinct_runs(written, starts, length)
    by_use = first[np.argsort(-np.bincount(spelling), kind="stable")]
    return starts[by_use[np.unique(phrase[by_use], return_index=True)[1]]]


def _vocabulary(spellings: list[str], uses: NDArray[np.int64]) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """The term that each spelling is, and whether each term may be in a phrase."""
    term_of, folded = factorise([fold(term).replace("’", "'") for term in spellings])
    whole = [not is_fragment(term) for term in folded]
    frequency = zip(folded, np.bincount(term_of, uses), whole, strict=True)
    stop = stop_words(Counter({term: int(times) for term, times, is_whole in frequency if is_whole}))
    return term_of, np.array(whole) & np.array([term not in stop for term in folded])


def _npmi(together: NDArray[np.int64], apart: NDArray[np.int64], total: int) -> NDArray[np.float64]:
    """1 for terms that occur only together and 0 for independent ones (Bouma 2009), extended to three terms."""
    joint = np.log(together / total)
    return (joint - np.log(apart / total).sum(axis=1)) / (-joint * (apart.shape[1] - 1))
