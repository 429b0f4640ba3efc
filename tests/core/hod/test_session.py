"""Whole sessions of `hod`, played by simulated people."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.simulation import simulate
from outsift.core.stages import STAGES
from outsift.core.step import Decider, Method, MethodSettings, Progress, Pruning, Tally, Verdict
from tests.core.hod.made_up import blobs, features_of, people_of, table_of

HOD = MethodSettings(Method.HOD)
COLUMNS, KINDS = blobs()
FEATURES = features_of(**COLUMNS)


@pytest.fixture(scope="module")
def steps():
    """Each step of one session: its state, its evidence and its outcome."""
    taken = []

    def recording(features, settings, state, evidence):
        taken.append((state, evidence, advance(features, settings, state, evidence)))
        return taken[-1][2]

    simulate(FEATURES, replace(HOD, pruning=Pruning.OFF), people_of(KINDS), recording)
    return taken


def again(outcome, evidence, **changes):
    return advance(FEATURES, replace(HOD, pruning=Pruning.OFF), outcome.state, replace(evidence, **changes))


def test_a_session_passes_through_the_stages_in_order(steps):
    assert [stage for stage, _ in groupby(outcome.stage for *_, outcome in steps)] == list(STAGES[Method.HOD])


def test_training_takes_fifty_pairs_in_ten_one_off_questions(steps):
    assert [len(question.options) for question in steps[1][2].ask] == [5] * 10
    for *_, outcome in steps:
        assert all(question.one_off == (outcome.stage in ("training", "threshold")) for question in outcome.ask)


def test_a_step_run_twice_gives_the_same_outcome(steps):
    for state, evidence, outcome in steps:
        repeated = advance(features_of(**COLUMNS), replace(HOD, pruning=Pruning.OFF), state, evidence)
        assert (repeated.ask, repeated.kinds, repeated.log) == (outcome.ask, outcome.kinds, outcome.log)
        assert (repeated.verdicts.verdict == outcome.verdicts.verdict).all()


def test_nothing_is_asked_twice_while_questions_are_open(steps):
    for _, evidence, outcome in steps:
        opened = [
            Tally(1000 + i, q.target, q.options, (0,) * len(q.options), 0, False) for i, q in enumerate(outcome.ask)
        ]
        if outcome.progress is Progress.WAIT:
            early = again(outcome, evidence, tallies=[*evidence.tallies, *opened])
            assert (early.progress, list(early.ask), list(early.withdraw)) == (Progress.WAIT, [], [])


def test_verdicts_name_who_decided(steps):
    _, evidence, outcome = steps[-1]
    verdicts, outliers = outcome.verdicts, np.array(KINDS) < 0
    assert ((verdicts.verdict == Verdict.OUTLIER) == outliers).all()
    assert (verdicts.decided_by[outliers] == Decider.ANNOTATORS).all()
    assert set(np.flatnonzero(verdicts.decided_by == Decider.ADMIN)) == {kind.examples[0] for kind in outcome.kinds}
    shown = {row for tally in evidence.tallies for row in (tally.target, *tally.options)}
    assert set(np.flatnonzero(verdicts.decided_by == Decider.ANNOTATORS)) <= shown
    assert 0 <= verdicts.score[~outliers].max() < verdicts.score[outliers].min() <= 1
    assert all(KINDS[outcome.kinds[verdicts.kind[row]].examples[0]] == KINDS[row] for row in np.flatnonzero(~outliers))


def test_a_reopened_question_undecides_its_row_until_it_closes(steps):
    _, evidence, outcome = steps[-1]
    stray = len(KINDS) - 1
    *_, tally = (tally for tally in evidence.tallies if stray in (tally.target, *tally.options))
    others = [other for other in evidence.tallies if other is not tally]

    reopened = again(outcome, evidence, tallies=[*others, replace(tally, answers=2, closed=False)])
    assert (reopened.progress, list(reopened.ask)) == (Progress.WAIT, [])
    assert reopened.verdicts.verdict[stray] == Verdict.UNDECIDED

    closed = again(reopened, evidence, tallies=[*others, replace(tally, ticks=(3,) * len(tally.options))])
    assert (closed.progress, closed.verdicts.verdict[stray]) == (Progress.FINISHED, Verdict.INLIER)


def test_flipping_a_context_inlier_after_the_end_sends_its_cluster_to_the_annotators(steps):
    _, evidence, outcome = steps[-1]
    flipped = {kind.id: KINDS[kind.examples[0]] != 2 for kind in outcome.kinds}
    after = again(outcome, evidence, kinds=flipped)
    assert (after.verdicts.verdict[np.array(KINDS) == 2] != Verdict.INLIER).all()

    people, tallies = people_of(KINDS), list(evidence.tallies)
    while after.progress is not Progress.FINISHED:
        assert after.ask
        for question in after.ask:
            ticks = tuple(3 * tick for tick in people.ticks(0, question))
            tallies.append(Tally(1000 + len(tallies), question.target, question.options, ticks, 3, True))
        after = again(after, evidence, kinds=flipped, tallies=tallies)
    assert ((after.verdicts.verdict == Verdict.OUTLIER) == [kind < 0 or kind == 2 for kind in KINDS]).all()

    restored = again(after, evidence, tallies=tallies)
    assert restored.progress is Progress.FINISHED
    assert (restored.verdicts.verdict == outcome.verdicts.verdict).all()


def test_refusing_every_context_inlier_withdraws_the_questions_and_leaves_only_outliers(steps):
    _, evidence, outcome = next(step for step in steps if step[2].stage == "selection")
    question = outcome.ask[0]
    opened = Tally(1000, question.target, question.options, (0,) * len(question.options), 0, False)
    after = again(outcome, evidence, tallies=[*evidence.tallies, opened], kinds=dict.fromkeys(evidence.kinds, False))
    assert (after.progress, list(after.withdraw)) == (Progress.FINISHED, [1000])
    assert (after.verdicts.verdict == Verdict.OUTLIER).all()


def test_the_admin_can_overrule_a_row(steps):
    _, evidence, outcome = steps[-1]
    verdicts = again(outcome, evidence, rows={0: False, len(KINDS) - 1: True}).verdicts
    assert verdicts.verdict[[0, -1]].tolist() == [Verdict.OUTLIER, Verdict.INLIER]
    assert verdicts.decided_by[[0, -1]].tolist() == [Decider.ADMIN] * 2


def test_a_dense_kind_that_the_admin_refuses_is_found():
    columns, kinds = blobs(sizes=(200, 150, 70), strays=0)
    result = simulate(features_of(**columns), HOD, people_of([-1 if kind == 2 else kind for kind in kinds]))
    assert result.f1 == 1


def test_pruning_saves_questions():
    features, kinds = features_of(**(made := blobs(sizes=(600, 500, 400)))[0]), made[1]
    paper, audited, off = (
        simulate(features, replace(HOD, pruning=pruning), people_of(kinds))
        for pruning in (Pruning.PAPER, Pruning.AUDITED, Pruning.OFF)
    )
    assert paper.questions < audited.questions < off.questions
    assert audited.f1 == off.f1 == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sizes", [(300,), (240, 30, 30)])
def test_a_table_without_outliers_has_none_flagged(sizes, seed):
    columns, kinds = blobs(sizes, strays=0, seed=seed)
    result = simulate(features_of(**columns), replace(HOD, seed=seed), people_of(kinds, error=0.05, seed=seed))
    assert not (result.outcome.verdicts.verdict == Verdict.OUTLIER).any()
    assert result.questions < 70


def test_a_row_is_set_against_its_own_group_only():
    columns, kinds = blobs(sizes=(100, 100, 100), strays=0)
    pages = [(kind + (row % 100 < 3)) % 3 for row, kind in enumerate(kinds)]
    people = replace(people_of(kinds), outliers=np.array(pages) != kinds)
    result = simulate(Features(table_of(page=pages, **columns).grouped_by("page")), HOD, people)
    assert result.f1 == 1
    assert all(pages[option] == pages[tally.target] for tally in result.evidence.tallies for option in tally.options)
    assert {kind.group for kind in result.outcome.kinds} == {"0", "1", "2"}


def awkward_tables():
    rng = np.random.default_rng(0)
    yield "duplicates", {name: np.repeat(cells, 5) for name, cells in COLUMNS.items()}, np.repeat(KINDS, 5)
    holes = [
        ["", "inf", "n/a"][row % 3] if row % 20 == 0 else f"{value:.1f}" for row, value in enumerate(rng.random(308))
    ]
    yield "blanks and inf", {**COLUMNS, "holes": holes, "empty": [""] * 308}, KINDS
    yield "constant and id", {**COLUMNS, "id": range(308), "same": ["x"] * 308}, KINDS
    yield "decimal commas", {name: [str(v).replace(".", ",") for v in cells] for name, cells in COLUMNS.items()}, KINDS
    days = [*(np.datetime64("2024-01-01") + rng.integers(0, 300, 97)), "1970-01-01", "1985-05-05", "2099-12-31"]
    yield "dates", {"day": days}, [0] * 97 + [-1, -2, -3]
    yield "one category", {"colour": ["red"] * 60 + ["blue"] * 38 + ["loud"] * 2}, [0] * 60 + [1] * 38 + [-1] * 2
    yield "20 rows", *blobs(sizes=(19,), strays=1)
    yield "200 columns", *blobs(sizes=(150,), strays=4, width=200)
    phones = [
        f"{brand}智能手机 {size}GB {colour}色"
        for brand in ("华为", "小米", "苹果")
        for size in (32, 64, 128, 256)
        for colour in "黑白蓝金"
    ]
    yield "Chinese", {"名称": [*phones, "不锈钢炒锅", "纯棉男士袜子"]}, [0] * 48 + [-1, -2]


@pytest.mark.parametrize(("columns", "kinds"), [pytest.param(*case, id=name) for name, *case in awkward_tables()])
def test_awkward_tables_have_their_outliers_found(columns, kinds):
    assert simulate(features_of(**columns), HOD, people_of(kinds)).f1 == 1


CELLS = st.sampled_from(["", "0", "1", "2,5", "-1e308", "1e308", "inf", "a", "a b c", "x; y", "2024-01-31", "日本"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS, CELLS, st.integers(-1, 2)), min_size=1, max_size=30),
    grouped=st.booleans(),
    chosen=st.builds(
        MethodSettings,
        method=st.just(Method.HOD),
        seed=st.integers(),
        k=st.integers(1, 6),
        h=st.integers(1, 6),
        votes=st.sampled_from([1, 3]),
        pruning=st.sampled_from(Pruning),
        candidate_share=st.sampled_from([0.01, 0.1, 0.9]),
    ),
)
def test_any_table_ends_with_a_verdict_on_every_row(rows, grouped, chosen):
    a, b, c, kinds = zip(*rows, strict=True)
    table = table_of(a=a, b=b, c=c)
    result = simulate(Features(table.grouped_by("c") if grouped else table), chosen, people_of(kinds, error=0.2))
    verdicts = result.outcome.verdicts
    assert (verdicts.verdict != Verdict.UNDECIDED).all()
    assert (verdicts.decided_by != Decider.NOBODY).all()
    assert ((verdicts.score >= 0) & (verdicts.score <= 1)).all()


def test_the_threshold_is_asked_again_if_its_answers_are_all_dropped(steps):
    _, evidence, outcome = next(step for step in steps if step[2].stage == "threshold")
    emptied = [
        Tally(1000 + place, question.target, question.options, (0,) * len(question.options), 0, True)
        for place, question in enumerate(outcome.ask)
    ]
    assert again(outcome, evidence, tallies=[*evidence.tallies, *emptied]).ask == outcome.ask
