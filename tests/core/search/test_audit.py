"""The bound on missed outliers: its arithmetic, and whole sessions in which looks tell nothing."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from outsift.core.people import People
from outsift.core.search.audit import Audit
from outsift.core.simulation import simulate
from outsift.core.step import Ending
from tests.core.search.made_up import DEFAULTS, Session, blobs, features_of, flagged


def audit(rows, draws, hits=0):
    """Drawn without replacement, where each hit is the only outlier found."""
    return Audit(rows - np.arange(draws), np.zeros(draws), hits, rows - draws)


@settings(derandomize=True, deadline=None)
@given(st.integers(200, 5000), st.integers(10, 150))
def test_with_no_hit_the_bound_is_the_hypergeometric_one(rows, draws):
    exact = (hypergeom.pmf(0, rows, np.arange(rows), draws) > 0.05).sum() - 1
    assert audit(rows, draws).at_most == pytest.approx(exact, abs=1)


@pytest.mark.parametrize("outliers", [5, 40, 200])
def test_the_bound_holds_in_nineteen_samples_of_twenty(outliers):
    hits = np.random.default_rng(0).hypergeometric(outliers, 2000 - outliers, 80, 400)
    assert np.mean([audit(2000, 80, hit).at_most >= outliers - hit for hit in hits]) >= 0.94


@settings(derandomize=True, deadline=None)
@given(st.integers(100, 3000), st.integers(0, 80), st.integers(0, 3), st.integers(0, 90))
def test_the_draws_needed_are_just_enough(rows, draws, hits, bound):
    hits = min(hits, draws)
    more = audit(rows, draws, hits).needed(bound)
    assert audit(rows, draws + more, hits).at_most <= bound
    assert not more or audit(rows, draws + more - 1, hits).at_most > bound


def test_with_no_sample_any_row_may_be_an_outlier():
    assert audit(500, 0).at_most == 500


@pytest.mark.parametrize("seed", range(3))
def test_outliers_that_look_like_inliers_are_owned_up_to(seed):
    rng = np.random.default_rng(seed)
    outliers = rng.random(1000) < 0.08
    features = features_of(**{name: rng.normal(size=1000).round(3) for name in "abc"})
    result = simulate(
        features, replace(DEFAULTS, budget=50, seed=seed), People(list(map(str, outliers)), outliers, seed=seed)
    )
    missed = (outliers & ~flagged(result.outcome)).sum()
    assert result.outcome.ending is Ending.BUDGET
    assert missed <= result.outcome.missed.at_most <= missed + 150


def test_a_recall_can_be_bought_afterwards_at_about_its_price():
    session = Session(*blobs())
    before = session.play()
    price = dict(before.outcome.missed.prices)[0.9]
    session.settings = replace(session.settings, recall=0.9)
    session.admin()
    after = session.play()
    found = flagged(after.outcome).sum()
    assert (before.outcome.ending, after.outcome.ending) == (Ending.AUDITED, Ending.RECALL)
    assert found / (found + after.outcome.missed.at_most) >= 0.9
    assert after.questions - before.questions == pytest.approx(price, rel=0.35)


def test_with_nothing_flagged_a_recall_means_a_bound_under_half_a_percent():
    features, people = blobs(outliers=())
    outcome = simulate(features, replace(DEFAULTS, recall=0.9), people).outcome
    assert outcome.missed.at_most < 0.005 * features.rows
    assert outcome.ending is Ending.RECALL
