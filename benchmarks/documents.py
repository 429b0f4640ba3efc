"""Compares both scan methods with cleanlab, on quality and CPU.

    pip install -e '.[benchmarks]'
    python -m benchmarks.documents CASES [--embedding minilm]

CASES is a folder of cases, each a folder of data.csv (folder, text) and truth.csv (true_folder, kind).
Each scan has a process of its own, so its CPU time includes the imports.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.plantings import FIGURES, Corpus, read_corpus
from outsift.core.scan.result import MINILM, STATIC, DocumentType, ScanMethod, ScanSettings

PEER = "cleanlab"
COLUMNS = (*FIGURES, "Inliers flagged", "CPU s")

Findings = tuple[NDArray[np.integer], NDArray[np.floating], NDArray[np.floating]]
"""Each document's type, Type M score and Type O score."""


def by_outsift(corpus: Corpus, settings: ScanSettings) -> Findings:
    from outsift.core.scan.scan import scan

    result = scan(corpus.texts, corpus.folders, settings)
    return result.type, result.m_score, result.o_score


def by_cleanlab(corpus: Corpus) -> Findings:
    """As in its text tutorial: out-of-sample logistic regression on sentence embeddings, then Datalab."""
    import pyarrow
    from cleanlab import Datalab
    from datasets import Dataset
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    from outsift.core.scan.encoder import load_encoder

    features = load_encoder(MINILM)(corpus.texts)
    predicted = cross_val_predict(LogisticRegression(max_iter=400), features, corpus.folders, method="predict_proba")
    # Left to make a fingerprint of its own, datasets 5.2 fails to pickle the table.
    labels = Dataset(pyarrow.table({"folder": corpus.folders}), fingerprint="corpus")
    lab = Datalab(labels, label_name="folder", verbosity=0)
    in_process = {"clean_learning_kwargs": {"find_label_issues_kwargs": {"n_jobs": 1}}}
    with redirect_stdout(sys.stderr):  # It reports its progress, which must stay out of the table.
        lab.find_issues(pred_probs=predicted, features=features, issue_types={"label": in_process, "outlier": {}})
    issues = {name: column.to_numpy() for name, column in lab.get_issues().items()}
    types = np.select([issues["is_outlier_issue"], issues["is_label_issue"]], [DocumentType.O, DocumentType.M])
    return types, -issues["label_score"], -issues["outlier_score"]


def measure(case: Path, method: str, embedding: str) -> list[float]:
    corpus = read_corpus(case)
    if method == PEER:
        types, m_score, o_score = by_cleanlab(corpus)
    else:
        types, m_score, o_score = by_outsift(corpus, ScanSettings(ScanMethod(method), embedding=embedding))
    seconds = time.process_time()
    flagged = np.isin(types[corpus.kinds == "inlier"], [DocumentType.M, DocumentType.O])
    return [*corpus.score(types, m_score, o_score), float(flagged.mean()), seconds]


def print_row(case: str, method: str, values: list[float]) -> None:
    *quality, flagged, seconds = values
    cells = [case, method, *(f"{value:.2f}" for value in quality), f"{flagged:.1%}", f"{seconds:.1f}"]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--embedding", default=STATIC, help="for Outsift's methods; cleanlab always gets MiniLM")
    arguments = parser.parse_args()
    rows: dict[str, list[list[float]]] = {method: [] for method in (*ScanMethod, PEER)}
    print("| Corpus | Method |", " | ".join(COLUMNS), "|\n" + "|---" * (2 + len(COLUMNS)) + "|", flush=True)
    with ProcessPoolExecutor(max_workers=1, max_tasks_per_child=1) as processes:
        for case in sorted(path.parent for path in arguments.cases.glob("*/truth.csv")):
            for method, measured in rows.items():
                measured.append(processes.submit(measure, case, method, arguments.embedding).result())
                print_row(case.name, method, measured[-1])
    for method, measured in rows.items():
        print_row("mean", method, np.nanmean(measured, axis=0).tolist())


if __name__ == "__main__":
    main()
