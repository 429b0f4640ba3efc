"""Columns of vectors, scores and labels."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist

from outsift.core.features.embedding import embed
from outsift.core.features.labels import Labels, UnknownLabel
from outsift.core.features.types import infer_type
from outsift.core.features.vector_cells import parse_vectors, vector_cell, width_of
from outsift.core.features.vectors import Features
from outsift.core.hod.candidates import find_candidates
from outsift.core.search.space import Space
from outsift.core.search.suspicion import Suspicion
from outsift.core.step import MethodSettings
from outsift.core.table import Column, ColumnType, Table

POINTS = np.random.default_rng(0).normal(size=(300, 12))
NUMBERS = [Column(f"x{i}", ColumnType.NUMBER, list(map(str, POINTS[:, i]))) for i in range(3)]


def features(*columns, **options):
    return Features(Table(len(columns[0].cells), columns), **options)


@settings(derandomize=True, max_examples=40)
@given(arrays(np.float32, st.tuples(st.integers(1, 4), st.integers(1, 9)), elements=st.floats(-1e6, 1e6, width=32)))
def test_a_vector_comes_back_from_its_cell(vectors):
    cells = list(map(vector_cell, vectors))
    assert np.array_equal(parse_vectors(cells, width_of(cells)), vectors)


@pytest.mark.parametrize(
    ("cells", "is_vector"),
    [
        (list(map(vector_cell, POINTS)), True),
        ([json.dumps(list(map(str, point))) for point in POINTS], True),
        (["", *map(str, POINTS)], True),
        ([vector_cell(np.tile(point, 100)) for point in POINTS[:20]], True),
        ([vector_cell(point[:2]) for point in POINTS], False),
        ([vector_cell(point[: 8 + row % 4]) for row, point in enumerate(POINTS)], False),
        ([str(list(range(row, row + 12))) for row in range(50)], False),
        ([str(np.tile(point, 100)) for point in POINTS[:20]], False),
    ],
    ids=["json", "quoted", "printed", "wide", "positions", "series of any length", "ids", "printed with an ellipsis"],
)
def test_only_long_lists_of_fractions_of_one_length_are_taken_for_vectors(cells, is_vector):
    assert (infer_type("v", cells) is ColumnType.VECTOR) == is_vector


def test_vectors_keep_their_distances_and_take_the_place_of_the_texts_embedding():
    vectors = Column("v", ColumnType.VECTOR, [*map(vector_cell, 1000 * POINTS), "", "[1, 2]", "[nan]"])
    kept = features(vectors).vectors
    ratios = pdist(kept[:-3]) / pdist(POINTS)
    assert ratios == pytest.approx(ratios[0], rel=1e-3)
    assert np.abs(kept[-3:]).max() < 0.01
    text = Column("t", ColumnType.TEXT, [f"item {row % 7}" for row in range(303)])
    both = features(text, vectors, encode=lambda texts: pytest.fail("The text was embedded."))
    assert np.isfinite(Space(both).spacing).all()


def test_a_small_table_is_embedded_once():
    texts = []
    made = features(Column("t", ColumnType.TEXT, ["oil", "goal", "oil"]), encode=lambda t: texts.extend(t) or embed(t))
    assert len(made.vectors) == len(made.blocks[0].meaning) == 3
    assert texts == ["oil", "goal"]


def test_a_score_joins_the_detectors_and_neither_it_nor_a_label_is_a_feature():
    plain = features(*NUMBERS)
    calmest = int(find_candidates(plain, MethodSettings()).suspicion.argsort()[5])
    score = Column("s", ColumnType.SCORE, ["0,9" if row == calmest else "" if row % 9 else "0,1" for row in range(300)])
    label = Column("known", ColumnType.LABEL, ["outlier", "inlier", ""] * 100)
    scored = features(*NUMBERS, score, label, Column("constant", ColumnType.SCORE, ["1"] * 300))
    assert np.array_equal(scored.vectors, plain.vectors)
    assert np.array_equal(scored.numeric, plain.numeric)
    assert (plain.scores.shape, scored.scores.shape) == ((300, 0), (300, 1))
    assert [find_candidates(each, MethodSettings()).flagged[calmest] for each in (plain, scored)] == [False, True]
    before, after = (Suspicion.of_table(Space(each)).scores for each in (plain, scored))
    assert np.array_equal(after[:, :-1], before)
    assert after[:, -1].argmax() == calmest


@pytest.mark.parametrize(
    ("name", "cells", "one_belongs"),
    [
        ("is_outlier", ["1.0", "0.0", ""], False),
        ("Anomaly", ["TRUE", "FALSE"], False),
        ("belongs", ["yes", "no"], True),
        ("not_outlier", ["1", "0"], None),
        ("anomaly", ["1", "-1"], None),
        ("label", ["1", "0"], None),
    ],
)
def test_only_a_plain_name_says_what_a_flag_means(name, cells, one_belongs):
    labels = Labels(name, cells)
    assert (labels.has_flags, labels.one_belongs) == (True, one_belongs)
    assert labels.belonging(False) == {cells[0]: False, cells[1]: True}


@pytest.mark.parametrize(("cells", "message"), [(["outlier", "maybe"], "“maybe” is none"), (["1", "0", "-1"], "both")])
def test_unclear_labels_are_refused(cells, message):
    with pytest.raises(UnknownLabel, match=message):
        Labels("known", cells)
