"""Corpora with a known truth, and new ones planted from them. A case is a folder of data.csv and truth.csv."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import average_precision_score, f1_score

from outsift.core.scan.result import DocumentType

FIGURES = ("M AP", "M F1", "O AP", "O F1")


@dataclass(frozen=True)
class Corpus:
    texts: list[str]
    folders: list[str]
    true_folders: list[str]
    kinds: NDArray[np.str_]
    """inlier, M or O."""

    def take(self, rows: NDArray[np.integer]) -> Corpus:
        texts, folders, true_folders = (
            [cells[i] for i in rows] for cells in (self.texts, self.folders, self.true_folders)
        )
        return Corpus(texts, folders, true_folders, self.kinds[rows])

    def score(
        self, types: NDArray[np.integer], m_score: NDArray[np.floating], o_score: NDArray[np.floating]
    ) -> list[float]:
        """The `FIGURES`; NaN for a type with fewer than five documents."""
        figures = []
        for kind, scores in ((DocumentType.M, m_score), (DocumentType.O, o_score)):
            wanted = self.kinds == kind.name
            enough = wanted.sum() >= 5
            figures += (
                [average_precision_score(wanted, scores), f1_score(wanted, types == kind)] if enough else [np.nan] * 2
            )
        return figures


def read_corpus(case: Path) -> Corpus:
    with (case / "data.csv").open(encoding="utf-8") as data, (case / "truth.csv").open(encoding="utf-8") as truth:
        rows, facts = list(csv.DictReader(data)), list(csv.DictReader(truth))
    texts, folders = [row["text"] for row in rows], [row["folder"] for row in rows]
    return Corpus(texts, folders, [fact["true_folder"] for fact in facts], np.array([fact["kind"] for fact in facts]))


def plant(source: Corpus, seed: int, one_folder: bool = False) -> Corpus:
    """A corpus of random size and rates: some true folders are kept, and the others supply Type O.

    An odd seed misfiles as people do, and an even one at random.
    """
    rng = np.random.default_rng(seed)
    true = np.array(source.true_folders)
    names = _folders_kept(source, rng)[: 1 if one_folder else None]
    caps = np.full(len(names), rng.choice([60, 150, 400, 1000, 1000]))
    if len(names) > 2 and rng.random() < 0.4:
        small = max(1, len(names) // 4)
        caps[:small] = rng.choice([8, 20], small)
    members = [rng.permutation(np.flatnonzero(true == name))[:size] for name, size in zip(names, caps, strict=True)]
    belongs = np.repeat(np.arange(len(names)), [len(rows) for rows in members])
    wanted = round(len(belongs) * rng.choice([0, 0.01, 0.02, 0.02, 0.02, 0.04, 0.08]))
    strangers = rng.permutation(np.flatnonzero(~np.isin(true, names)))[:wanted]
    kept, folder = source.take(np.concatenate([*members, strangers])), belongs.copy()
    shares = np.bincount(belongs).clip(max=200) / np.bincount(belongs).clip(max=200).sum()
    if not one_folder:
        pull = _confusion(kept.texts[: len(belongs)], belongs, rng) if seed % 2 else np.tile(shares, (len(belongs), 1))
        pull[np.arange(len(belongs)), belongs] = 0
        count, chance = round(len(belongs) * rng.choice([0, 0.02, 0.05, 0.05, 0.1, 0.2])), pull.sum(axis=1)
        for row in rng.choice(len(belongs), count, replace=False, p=chance / chance.sum()):
            folder[row] = rng.choice(len(names), p=pull[row] / chance[row])
    folders = names[np.r_[folder, rng.choice(len(names), len(strangers), p=shares)]].tolist()
    kinds = np.r_[np.where(folder != belongs, "M", "inlier"), np.full(len(strangers), "O")]
    return Corpus(kept.texts, folders, kept.true_folders, kinds)


def _folders_kept(source: Corpus, rng: np.random.Generator) -> NDArray[np.str_]:
    sizes = Counter(source.true_folders)
    filed = set(np.array(source.true_folders)[source.kinds != "O"].tolist())
    large = sorted(name for name in filed if sizes[name] >= 40)
    most = min(len(large), len(sizes) - 1)
    # Half the time Type O comes from the many rare folders alone, and otherwise mostly from a few large ones.
    count = most if rng.random() < 0.5 else rng.integers(2, min(most, 12) + 1)
    return rng.choice(large, count, replace=False)


def _confusion(texts: list[str], belongs: NDArray[np.integer], rng: np.random.Generator) -> NDArray[np.float64]:
    """How readily a hasty reader would put each document in each folder: a classifier of a few examples of each."""
    features = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2).fit_transform(t[:150] for t in texts)
    folders = [np.flatnonzero(belongs == folder) for folder in np.unique(belongs)]
    seen = np.concatenate([rng.choice(rows, min(40, len(rows) // 3), replace=False) for rows in folders])
    scores = RidgeClassifier(class_weight="balanced").fit(features[seen], belongs[seen]).decision_function(features)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return softmax(2 * scores / scores.std(), axis=1)
