"""An admin with no annotators, who marks the rows that are put before them."""

from dataclasses import replace

import numpy as np
import pytest

from outsift.core.methods import advance
from outsift.core.simulation import simulate
from outsift.core.step import Ending, Evidence, Progress, State
from tests.core.search.made_up import DEFAULTS, blobs, catalogue, features_of, flagged

ALONE = replace(DEFAULTS, alone=True)


@pytest.mark.parametrize("case", [blobs, catalogue])
def test_marks_alone_find_the_outliers_and_give_a_bound(case):
    features, people = case()
    result = simulate(features, ALONE, people)
    assert result.f1 == 1
    assert result.questions == 0
    assert len(result.evidence.rows) < features.rows / 2
    assert result.outcome.ending is Ending.AUDITED
    assert result.outcome.missed.audited > 0


@pytest.mark.parametrize("every", [1, 3])
def test_marking_many_outliers_at_once_finds_their_likes_and_does_not_flag_the_rest(every):
    rng = np.random.default_rng(0)
    columns, outliers = rng.lognormal(size=(6, 3000)).round(2), np.arange(3000) < 90
    columns[0, outliers] = 0
    features = features_of(**{f"x{i}": column for i, column in enumerate(columns)})
    review = advance(features, ALONE, State(), Evidence())
    evidence = Evidence(kinds={kind.id: True for kind in review.kinds}, rows=dict.fromkeys(range(0, 90, every), False))
    found = flagged(advance(features, ALONE, review.state, evidence))
    assert found[outliers].mean() > 0.6
    assert found[~outliers].sum() < 15


def test_the_list_holds_still_until_it_is_marked_and_annotators_can_take_over():
    features, people = blobs()
    review = advance(features, ALONE, State(), Evidence())
    evidence = Evidence(kinds={kind.id: people.belongs(kind) for kind in review.kinds})
    listed = advance(features, ALONE, review.state, evidence)
    first, *rest = listed.to_mark
    evidence = replace(evidence, rows={first: not people.outliers[first]})
    marked = advance(features, ALONE, listed.state, evidence)
    assert (marked.progress, marked.to_mark, marked.ask) == (Progress.WAIT, rest, [])
    joined = advance(features, DEFAULTS, marked.state, evidence)
    assert joined.ask and not joined.to_mark
