"""Made-up files of any size."""

import csv
import io
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.catalogue import WORDS, catalogue

SEED = 7
FOLDERS, WORDS_A_DOCUMENT, MISFILED = 20, 180, 0.05


def table(rows: int) -> tuple[bytes, list[str], set[str]]:
    """A catalogue's CSV, each row's kind, and the kinds that do not belong."""
    made, truth = catalogue(rows, SEED)
    content = as_csv([column.name for column in made.columns], zip(*(c.cells for c in made.columns), strict=True))
    return content, list(truth.kinds), {truth.kinds[row] for row in np.flatnonzero(truth.outliers).tolist()}


def collection(documents: int) -> bytes:
    """Texts as long as abstracts: common words, a shared vocabulary, and some words of their folder's own."""
    rng = np.random.default_rng(SEED)
    words = np.concatenate([sorted(ENGLISH_STOP_WORDS), rng.permutation(WORDS)])
    topics = rng.integers(FOLDERS, size=documents)
    folders = np.where(rng.random(documents) < MISFILED, rng.integers(FOLDERS, size=documents), topics)

    def text(topic: int) -> str:
        shared = rng.zipf(1.05, WORDS_A_DOCUMENT) % 3400
        own = 3400 + 120 * topic + rng.zipf(1.2, WORDS_A_DOCUMENT) % 120
        return " ".join(words[np.where(rng.random(WORDS_A_DOCUMENT) < 0.06, own, shared)].tolist())

    return as_csv(["folder", "text"], ((f"folder {f}", text(t)) for f, t in zip(folders, topics, strict=True)))


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue().encode()
