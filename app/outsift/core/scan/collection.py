"""The documents as a method sees them: none empty, none repeated, and in folders large enough to learn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.embedding import MAX_CHARACTERS
from outsift.core.features.words import word_spans
from outsift.core.names import fold, name_key
from outsift.core.scan.limits import refuse_if_too_large
from outsift.core.scan.result import NONE

SMALLEST_FOLDER = 3
_CHARACTERS_IN_ALL = 120_000_000


@dataclass(frozen=True)
class Collection:
    folder_names: list[str]
    folder: NDArray[np.int32]
    """For each document as given, an index into `folder_names`."""
    distinct: NDArray[np.int32]
    """For each document as given, an index into `texts`, or `NONE` if it is empty."""
    texts: list[str]
    """What is read of each distinct document. Copies within a folder are one, or they would vouch for each other."""
    first: NDArray[np.int32]
    """For each of `texts`, the first document that has it."""
    modelled: NDArray[np.int32]
    """The folders that have `SMALLEST_FOLDER` distinct documents."""
    modelled_folder: NDArray[np.int32]
    """For each of `texts`, an index into `modelled`, or `NONE`."""
    characters: int
    """The most that is read of a document."""

    def copies(self, distinct: NDArray[np.intp]) -> list[int]:
        """The documents as given that have these texts, in the texts' order."""
        place = np.full(len(self.texts) + 1, NONE)  # The last is that of `NONE`.
        place[distinct] = np.arange(len(distinct))
        documents = np.flatnonzero(place[self.distinct] != NONE)
        return documents[np.argsort(place[self.distinct[documents]], kind="stable")].tolist()


def collect(texts: Sequence[str], folders: Sequence[str]) -> Collection:
    names, folder = _number_folders(folders)
    refuse_if_too_large(len(texts), len(names))
    characters = _characters_to_read(texts)
    seen: dict[tuple[str, int], int] = {}
    read: list[str] = []
    distinct, first = np.full(len(texts), NONE, np.int32), []
    for document, (text, its_folder) in enumerate(zip(texts, folder.tolist(), strict=True)):
        start = next(word_spans(text), ("", NONE))[1]
        if start != NONE:
            opening = text[start : start + characters]
            distinct[document] = seen.setdefault((" ".join(fold(opening).split()), its_folder), len(seen))
            if len(seen) > len(read):
                # To the embedding, capitals are other words, which would make a shouted text look out of place.
                read.append(opening.lower() if opening.isupper() else opening)
                first.append(document)
    filed, sizes = np.unique(folder[first], return_counts=True)
    modelled = filed[(filed != NONE) & (sizes >= SMALLEST_FOLDER)]
    index = np.where(np.isin(folder[first], modelled), np.searchsorted(modelled, folder[first]), NONE)
    return Collection(
        names, folder, distinct, read, np.array(first, np.int32), modelled, index.astype(np.int32), characters
    )


def _number_folders(cells: Sequence[str]) -> tuple[list[str], NDArray[np.int32]]:
    """Names that differ only in case or spacing are one folder, which takes the commonest spelling."""
    keys = {cell: name_key(cell) for cell, _ in Counter(cells).most_common()}
    spellings = {key: cell.strip() for cell, key in reversed(keys.items()) if key}
    names = sorted(spellings.values())
    number = {name_key(name): index for index, name in enumerate(names)}
    return names, np.array([number.get(keys[cell], NONE) for cell in cells], np.int32)


def _characters_to_read(texts: Sequence[str]) -> int:
    """Less of each document is read in a very large collection, which bounds a scan's memory."""
    lengths, characters = np.array([len(text) for text in texts]), MAX_CHARACTERS
    while np.minimum(lengths, characters).sum() > _CHARACTERS_IN_ALL:
        characters -= 100
    return characters
