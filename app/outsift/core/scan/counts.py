"""Counts of words, word pairs and character n-grams, made with array operations."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from outsift.core.features.words import words

_OPENING = 300
"""Character n-grams are taken from this many characters, or fewer if that would make more than `_OPENINGS` in all."""
_OPENINGS = 30_000_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 2000

Runs = tuple[NDArray[np.int32], NDArray[np.int32]]
"""The items of many documents end to end, and the document that each is from."""


def numbered(documents: Iterable[Sequence[str]], numbers: defaultdict[str, int]) -> Runs:
    """The documents' strings as their numbers."""
    return _joined([np.fromiter(map(numbers.__getitem__, strings), np.int32, len(strings)) for strings in documents])


def word_counts(texts: Sequence[str]) -> list[csr_array]:
    """Documents by hashed words, and documents by hashed pairs of words."""
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__)
    return _gram_counts(texts, lambda batch: numbered(map(words, batch), numbers), (1, 2))


def character_counts(texts: Sequence[str]) -> csr_array:
    """Documents by the runs of three and four characters that recur, which match inflections and parts of compounds."""
    opening = min(_OPENING, _OPENINGS // len(texts))

    def characters(batch: Sequence[str]) -> Runs:
        openings = (f" {' '.join(text[:opening].casefold().split())} " for text in batch)
        return _joined([np.frombuffer(text.encode("utf-32-le", "replace"), np.int32) for text in openings])

    return used_by(2, hstack(_gram_counts(texts, characters, (3, 4)), format="csr"))


def count_matrix(documents: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    """How often each (document, column) pair occurs."""
    return csr_array((np.ones(len(columns), np.float32), (documents.astype(np.int32), columns.astype(np.int32))), shape)


def document_frequency(counts: csr_array) -> NDArray[np.int64]:
    frequency = np.zeros(counts.shape[1], np.int64)
    np.add.at(frequency, counts.indices, 1)  # `bincount` would first copy the indices at twice their size.
    return frequency


def used_by(least: int, counts: csr_array) -> csr_array:
    """The columns that at least so many documents use."""
    return counts[:, document_frequency(counts) >= least]


def batches(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))


def _joined(arrays: list[NDArray[np.int32]]) -> Runs:
    return np.concatenate(arrays), np.repeat(np.arange(len(arrays), dtype=np.int32), [len(a) for a in arrays])


def _gram_counts(
    texts: Sequence[str], split: Callable[[Sequence[str]], Runs], lengths: tuple[int, ...]
) -> list[csr_array]:
    """For each length, the counts of the n-grams that occur."""
    bits = min(24, sum(map(len, texts)).bit_length() + 3)
    parts: dict[int, list[csr_array]] = {length: [] for length in lengths}
    for batch in batches(len(texts), _BATCH):
        items, owners = split(texts[batch])
        hashes = np.zeros(len(items) + 1, np.uint64)
        for length in range(1, max(lengths) + 1):
            hashes = (hashes[:-1] ^ items[length - 1 :].astype(np.uint64)) * _MIXER
            if length in lengths:
                starts = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
                columns = hashes[starts] >> np.uint64(64 - bits)
                parts[length].append(count_matrix(owners[starts], columns, (len(texts[batch]), 1 << bits)))
    return [used_by(1, vstack(parts.pop(length), format="csr")) for length in lengths]
