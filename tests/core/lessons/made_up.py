"""Lessons from rows whose truth is known."""

import numpy as np

from outsift.core.lessons.columns import KnownColumn
from outsift.core.lessons.lessons import Lessons, Rows, TaughtKind
from outsift.core.step import Decider


def lessons_of(columns, outlier, judged=(), kinds=None, names=None):
    """`columns` has a type and cells for each. Without `kinds`, the inliers are one kind and the outliers another."""
    outlier, cells = np.array(outlier), [list(map(str, its)) for _, its in columns]
    names = names or [f"c{place}" for place in range(len(columns))]
    known = [
        KnownColumn(name, type).with_unit_of(its) for name, (type, _), its in zip(names, columns, cells, strict=True)
    ]
    labels, first, kind = np.unique(outlier if kinds is None else kinds, return_index=True, return_inverse=True)
    deciders = [Decider.ANNOTATORS if row in judged else Decider.MODEL for row in range(len(outlier))]
    values = [column.read(its) for column, its in zip(known, cells, strict=True)]
    rows = Rows(values, [""] * len(outlier), outlier.tolist(), kind.tolist(), deciders, [1.0] * len(outlier))
    taught = [TaughtKind(str(label), not outlier[row], True) for label, row in zip(labels, first, strict=True)]
    return Lessons(known, None, taught, rows)
