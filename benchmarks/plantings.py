"""Corpora with a known truth, and new ones planted from them. A case is a folder of data.csv and truth.csv."""

import csv
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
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

    def take(self, rows: NDArray[np.integer]) -> "Corpus":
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
    """A corpus of random size and rates: some true folders are kept, and the others supply Type O."""
    rng = np.random.default_rng(seed)
    true = np.array(source.true_folders)
    sizes = Counter(source.true_folders)
    large = sorted({name for name in set(true[source.kinds != "O"].tolist()) if sizes[name] >= 40})
    most = min(len(large), len(sizes) - 1)
    # Half the time Type O comes from the many rare folders alone, and otherwise mostly from a few large ones.
    count = most if rng.random() < 0.5 else rng.integers(2, most + 1)
    if count > 10 and seed % 3 == 0:  # A few folders out of many are far apart, as in an easy collection.
        count = 2 + count % 5
    names = rng.choice(large, 1 if one_folder else count, replace=False)
    cap = rng.choice([25, 60, 150, 400, 1000, 1000])
    caps = rng.integers(cap // 5, cap + 1, len(names)) if rng.random() < 0.3 else np.full(len(names), cap)
    members = [rng.permutation(np.flatnonzero(true == name))[:size] for name, size in zip(names, caps, strict=True)]
    folder = np.repeat(np.arange(len(names)), [len(rows) for rows in members])
    moved = rng.random(len(folder)) < rng.choice([0, 0.02, 0.005, 0.05, 0.05, 0.1, 0.2]) * (not one_folder)
    steps = rng.integers(1, max(2, len(names)), len(folder))
    if rng.random() < 0.2:  # As in life, only some folders leak, and each into one other.
        moved, steps = moved & (folder % 2 == 0), steps[folder]
    folder = (folder + moved * steps) % len(names)
    wanted = round(len(folder) * rng.choice([0, 0.01, 0.02, 0.02, 0.02, 0.04]))
    strangers = rng.permutation(np.flatnonzero(~np.isin(true, names)))[:wanted]
    kept = source.take(np.concatenate([*members, strangers]))
    folders = names[np.r_[folder, rng.integers(len(names), size=len(strangers))]].tolist()
    kinds = np.r_[np.where(moved, "M", "inlier"), np.full(len(strangers), "O")]
    if not one_folder and rng.random() < 0.15:  # Two folders on one topic, neither of which is wrong.
        folders = [f"{name} too" if name == names[0] and rng.random() < 0.4 else name for name in folders]
    return Corpus(kept.texts, folders, kept.true_folders, kinds)
