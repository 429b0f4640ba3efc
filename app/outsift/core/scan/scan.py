"""A scan from start to end: texts and their folders in, explained findings out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.embedding import MAX_CHARACTERS
from outsift.core.features.projection import Matrix
from outsift.core.scan.calibrated import judge_calibrated
from outsift.core.scan.collection import SMALLEST_FOLDER, Collection, collect
from outsift.core.scan.counts import batches
from outsift.core.scan.encoder import load_encoder
from outsift.core.scan.explanation import (
    document_phrases,
    group_phrases,
    nearest_members,
    telling_phrases,
    topic_members,
)
from outsift.core.scan.folder_findings import two_topics
from outsift.core.scan.judgement import Judgement
from outsift.core.scan.own_vectors import own_embedding
from outsift.core.scan.phrases import Phrases, mine_phrases
from outsift.core.scan.published import judge_as_published
from outsift.core.scan.result import (
    NONE,
    DocumentType,
    FolderFinding,
    Progress,
    ScanError,
    ScanMethod,
    ScanResult,
    ScanSettings,
    Topic,
)
from outsift.core.scan.similarity import build_space, centred, top_columns

NEAREST_SHOWN = 5
FOLDERS_SHOWN = 5
_SUSPECT = 0.05
"""Above this Type M score, the suggested folder is explained, flagged or not."""


def scan(
    texts: Sequence[str],
    folders: Sequence[str],
    settings: ScanSettings = ScanSettings(),  # noqa: B008 (it is frozen)
    progress: Progress = lambda share, what: None,
    vectors: NDArray[Any] | None = None,
) -> ScanResult:
    """The same input gives the same result. Raises `ScanError` with a message for the admin."""
    progress(0, "Reading the documents")
    collection = collect(texts, folders)
    read, folder = collection.texts, collection.modelled_folder
    if len(read) < 2:
        raise ScanError("A scan needs two different documents with words in them. Check that the text column is right.")
    encode, parts = load_encoder(settings.embedding), []
    own, told = own_embedding(vectors, collection.first, settings.method)
    for batch in batches(len(read) if own is None else 0, 1000):
        progress(0.05 + 0.25 * batch.start / len(read), "Embedding the documents")
        parts.append(encode(read[batch]))
    embedding = np.vstack(parts) if own is None else own
    del parts
    progress(0.3, "Mining phrases")
    phrases = mine_phrases(read)
    progress(0.45, "Finding each document's neighbours")
    as_published = settings.method == ScanMethod.KJNN and len(collection.modelled) > 1 and bool(phrases.names)
    if as_published:
        judgement = judge_as_published(embedding, encode, phrases, folder, settings)
    else:
        space = build_space(read, embedding, settings.k)
        progress(0.75, "Weighing the folders")
        judgement = judge_calibrated(space, folder)
        del space
    progress(0.9, "Explaining the findings")
    notes = [*judgement.notes, *_notes(collection), *told]
    if settings.method == ScanMethod.KJNN and not as_published:
        notes.append("kj-NN needs phrases and two folders to vote on, so the calibrated method was used.")
    result = _explained(collection, _spare_small_folders(judgement, collection), phrases, centred(embedding), notes)
    progress(1, "Done")
    return result


def _spare_small_folders(judgement: Judgement, collection: Collection) -> Judgement:
    """Nothing is known of such a folder but the documents themselves, so none can be said not to belong in it."""
    spared = (collection.modelled_folder == NONE) & (collection.folder[collection.first] != NONE)
    return replace(
        judgement,
        type=np.where(spared, DocumentType.NONE, judgement.type),
        o_score=np.where(spared, 0, judgement.o_score),
        confidence=np.where(spared, 0.5, judgement.confidence),
        trust=np.where(spared, 0.5, judgement.trust),
    )


def _explained(
    collection: Collection, judgement: Judgement, phrases: Phrases, points: Matrix, notes: list[str]
) -> ScanResult:
    def spread(values: NDArray[Any], if_empty: float, dtype: type[np.generic]) -> NDArray[Any]:
        """From a row for each distinct document to a row for each document."""
        rows = values.astype(dtype)[collection.distinct]
        rows[collection.distinct == NONE] = if_empty
        return rows

    own = collection.folder[collection.first]
    top, top_scores, suggested = _top_folders(collection, judgement.folder_scores)
    found = [*document_phrases(collection.texts, phrases, judgement.nearest), []]  # `NONE` picks the last.
    belonging = np.where(judgement.type == DocumentType.NONE, own, NONE)
    doubted = (judgement.type != DocumentType.O) & ((judgement.m_score > _SUSPECT) | (own == NONE))
    suspects = np.flatnonzero(doubted & (suggested != NONE))
    pairs, examples = np.column_stack([suggested, own])[suspects], np.full((len(own), 2), NONE)
    for suspect, telling in zip(suspects, telling_phrases(phrases, belonging, suspects, pairs), strict=True):
        found[suspect] = telling or found[suspect]
    examples[suspects] = np.column_stack([nearest_members(points, belonging, suspects, folder) for folder in pairs.T])
    return ScanResult(
        folder_names=collection.folder_names,
        folder=collection.folder,
        type=spread(judgement.type, DocumentType.EMPTY, np.int8),
        suggested=spread(suggested, NONE, np.int32),
        m_score=spread(judgement.m_score, 0, np.float64),
        o_score=spread(judgement.o_score, 0, np.float64),
        confidence=spread(judgement.confidence, 1, np.float64),
        trust=spread(judgement.trust, 0, np.float64),
        nearest=spread(collection.first[judgement.nearest.indices[:, :NEAREST_SHOWN]], NONE, np.int32),
        nearest_similarity=spread(judgement.nearest.similarity[:, :NEAREST_SHOWN].clip(0, 1), 0, np.float32),
        top_folders=spread(top, NONE, np.int32),
        top_folder_scores=spread(top_scores, 0, np.float32),
        examples=spread(np.append(collection.first, NONE)[examples], NONE, np.int32),
        phrases=[found[index] for index in collection.distinct.tolist()],
        folder_phrases=group_phrases(phrases, belonging, len(collection.folder_names)),
        folder_findings=_folder_findings(collection, judgement, phrases, points),
        topics=_topics(collection, judgement, phrases, points),
        notes=notes,
    )


def _top_folders(collection: Collection, scores: Matrix) -> tuple[NDArray[np.int32], Matrix, NDArray[np.int32]]:
    """The best folders with the document's own among them, their scores, and the best folder but its own."""
    own = collection.folder[collection.first]
    best = top_columns(scores, min(FOLDERS_SHOWN, scores.shape[1]))
    # A last column holds the document's own folder where that is not among the best.
    top = np.column_stack([collection.modelled[best], own])
    padded = np.column_stack([scores, np.zeros(len(own), np.float32)])
    top_scores = np.take_along_axis(padded, np.column_stack([best, collection.modelled_folder]), axis=1)
    repeated = (top[:, :-1] == own[:, None]).any(axis=1)
    top[repeated, -1], top_scores[repeated, -1] = NONE, 0
    others = np.where(top == own[:, None], NONE, top)
    return top, top_scores, others[np.arange(len(own)), (others != NONE).argmax(axis=1)]


def _topics(collection: Collection, judgement: Judgement, phrases: Phrases, points: Matrix) -> list[Topic]:
    ranked = np.argsort(-judgement.o_score, kind="stable")
    groups = topic_members(points, phrases, ranked[judgement.type[ranked] == DocumentType.O])
    return sorted(_named(collection, phrases, groups), key=lambda topic: -len(topic.documents))


def _folder_findings(
    collection: Collection, judgement: Judgement, phrases: Phrases, points: Matrix
) -> list[FolderFinding]:
    found = [FolderFinding("one topic", collection.modelled[group].tolist(), []) for group in judgement.one_topic]
    for number, folder in enumerate(collection.modelled.tolist() if len(collection.modelled) > 1 else []):
        if parts := two_topics(points, judgement.nearest, np.flatnonzero(collection.modelled_folder == number)):
            found.append(FolderFinding("two topics", [folder], _named(collection, phrases, parts)))
    return found


def _named(collection: Collection, phrases: Phrases, groups: list[NDArray[np.intp]]) -> list[Topic]:
    topic = np.full(len(collection.texts), NONE)
    for number, members in enumerate(groups):
        topic[members] = number
    named = zip(groups, group_phrases(phrases, topic, len(groups)), strict=True)
    return [Topic(collection.copies(members), names) for members, names in named]


def _notes(collection: Collection) -> list[str]:
    has_words = collection.distinct != NONE
    small = [
        collection.folder_names[f] for f in np.setdiff1d(collection.folder[has_words], [*collection.modelled, NONE])
    ]
    blank = int((collection.folder[has_words] == NONE).sum())
    notes = []
    if len(collection.modelled) < 2:
        notes.append(
            "Only Type O is reported: a document can be misfiled only when there is another folder to suit it."
        )
    if small:
        listed = ", ".join(small[:5]) + (f" and {len(small) - 5:,} more" if len(small) > 5 else "")
        notes.append(
            f"A folder with fewer than {SMALLEST_FOLDER} different documents is too small to learn from, "
            f"so it is never suggested and nothing in it is flagged: {listed}."
        )
    if blank:
        notes.append(f"Documents without a folder ({blank:,}) can be Type O but not Type M.")
    if collection.characters < MAX_CHARACTERS:
        notes.append(
            f"In a collection this large, only a document's first {collection.characters:,} characters are read."
        )
    return notes
