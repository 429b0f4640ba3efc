"""Whole grouped sessions on made-up tables, played by simulated people."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.people import People
from outsift.core.simulation import simulate
from outsift.core.step import NO_KIND, Decider, Ending, Evidence, MethodSettings, Progress, State
from outsift.core.table import Column, ColumnType, Table
from tests.core.search.made_up import Session, flagged, tally


def blobs(layout, spread=1.0):
    """Rows of numbers around a centre for each kind. `layout` is {group: {kind: rows}}; kinds in x are outliers."""
    rng = np.random.default_rng(0)
    groups = [group for group, kinds in layout.items() for rows in kinds.values() for _ in range(rows)]
    kinds = [kind for kinds in layout.values() for kind, rows in kinds.items() for _ in range(rows)]
    centres = {kind: rng.normal(0, 3, 5) for kind in dict.fromkeys(kinds)}
    points = np.array([centres[kind] for kind in kinds]) + rng.normal(0, spread, (len(kinds), 5))
    columns = tuple(Column(f"c{i}", ColumnType.NUMBER, [f"{x:.3f}" for x in xs]) for i, xs in enumerate(points.T))
    return Features(Table(len(kinds), columns, groups)), People(kinds, np.array([kind[0] == "x" for kind in kinds]))


def sections(spread=1.5):
    """Six sections, each with rows from the next section and rows from nowhere."""
    layout = {f"s{i}": {f"s{i}": 80, f"s{(i + 1) % 6}": 4, f"x{i}": 2} for i in range(6)}
    features, people = blobs(layout, spread)
    return features, replace(people, outliers=np.array(people.kinds) != np.array(features.table.groups))


def bibliography():
    """Eight pages. Each author, namesakes too, has teams of co-authors; titles say nothing."""
    rng = np.random.default_rng(0)
    pages, kinds, authors = [], [], []
    for page in range(8):
        for person, teams in enumerate([[30, 10, 6, 1], [6], [1], [1]]):
            for team, papers in enumerate(teams):
                for _ in range(papers):
                    others = [f"A{page} P{person}T{team}N{i}" for i in rng.choice(3, 2, replace=False)]
                    pages.append(f"Scholar {page}")
                    kinds.append(f"{page}#{person}")
                    authors.append(", ".join([pages[-1], *others]))
    table = Table(len(pages), (Column("authors", ColumnType.TOKENS, authors),), pages)
    return Features(table), People(kinds, np.array([not kind.endswith("#0") for kind in kinds]))


def shown(evidence):
    return {row for asked in evidence.tallies if asked.answers for row in (asked.target, *asked.options)}


@pytest.mark.parametrize("case", [sections, bibliography])
@pytest.mark.parametrize(
    ("options", "team"),
    [
        ({}, {}),
        ({}, {"shifts": True}),
        ({}, {"error": 0.15}),
        ({"votes": 1}, {}),
        ({"votes": 5}, {"annotators": 5}),
        ({"k": 1}, {}),
        ({"k": 9}, {}),
    ],
)
def test_it_finds_the_outliers_and_stops(case, options, team):
    features, people = case()
    result = simulate(features, MethodSettings(**options), replace(people, **team))
    assert result.f1 >= (0.85 if "error" in team or options.get("votes") == 1 else 0.95)
    assert len(shown(result.evidence)) < 0.7 * features.rows
    assert result.sittings <= 9


def test_a_row_meets_only_its_own_group_and_no_pair_is_shown_twice():
    features, people = sections()
    tallies = simulate(features, MethodSettings(), replace(people, error=0.15)).evidence.tallies
    pairs = [frozenset((tally.target, option)) for tally in tallies for option in tally.options]
    assert len(set(pairs)) == len(pairs)
    assert all(len({features.table.groups[row] for row in pair}) == 1 for pair in pairs)


def test_one_answer_settles_a_circle_of_co_authors_and_the_model_takes_the_credit():
    features, people = bibliography()
    result = simulate(features, MethodSettings(), replace(people, error=0))
    by_people = result.outcome.verdicts.decided_by == Decider.ANNOTATORS
    assert result.f1 == 1
    assert (people.outliers & ~by_people).sum() >= 10
    assert set(np.flatnonzero(by_people)) <= shown(result.evidence)


@pytest.mark.parametrize("shifts", [False, True])
def test_people_can_check_every_outlier(shifts):
    features, people = bibliography()
    outcome = simulate(features, MethodSettings(check_every_outlier=True), replace(people, shifts=shifts)).outcome
    assert flagged(outcome).sum() > 50
    distinct = features.folding.rows[flagged(outcome)[features.folding.rows]]
    checked = features.folding.inverse[outcome.verdicts.decided_by == Decider.ANNOTATORS]
    assert set(features.folding.inverse[distinct]) <= set(checked)


def test_a_clean_table_ends_soon_and_flags_nothing():
    features, people = blobs({f"s{i}": {f"s{i}": 100} for i in range(5)})
    result = simulate(features, MethodSettings(), people)
    assert not flagged(result.outcome).any()
    assert 1 <= result.questions - result.outcome.missed.audited / 5 <= 20


def test_a_budget_caps_the_questions_and_keep_looking_goes_on():
    session = Session(*sections(), budget=6)
    assert session.play().questions == 6
    session.settings = replace(session.settings, budget=9)
    assert session.admin(extensions=1).ask
    assert session.play().questions == 9


def test_keep_looking_resumes_a_session_that_stopped_by_itself():
    session = Session(*sections())
    before = session.play().questions
    assert session.admin(extensions=1).progress is Progress.WAIT
    assert not session.admin().withdraw
    assert session.play().questions > before


def test_flipping_a_kind_turns_its_rows_and_flipping_back_restores_them():
    features, people = sections()
    session = Session(features, people)
    before = session.play().outcome
    kind = next(kind for kind in before.kinds if kind.group == "s0")
    members = before.verdicts.kind == kind.id
    assert kind.belongs
    assert abs(kind.size - 80) <= 2
    after = session.admin(kinds={kind.id: False})
    assert flagged(after)[members].all()
    assert (flagged(after) == flagged(before))[~members].all()
    assert (flagged(session.admin(kinds={kind.id: True})) == flagged(before)).all()


def test_an_overruled_target_is_dropped():
    session = Session(*sections())
    before = session.play()
    target = before.outcome.kinds[0].examples[0]
    assert session.admin(rows={target: False}, extensions=1).verdicts.decided_by[target] == Decider.ADMIN
    after = session.play()
    assert after.f1 > 0.93
    assert all(asked.target != target for asked in after.evidence.tallies[before.questions :])


def test_a_target_overruled_before_any_answer_condemns_nobody():
    session = Session(*blobs({"a": {"a": 60, "x": 4}}))
    target = session.outcome.kinds[0].examples[0]
    session.admin(rows={target: False})
    assert set(np.flatnonzero(flagged(session.play().outcome))) == {target, 60, 61, 62, 63}


def test_a_wrong_target_is_replaced_at_the_cost_of_one_approval_at_most():
    features, people = sections()
    target = advance(features, MethodSettings(), State(), Evidence()).ask[0].target
    kinds, outliers = list(people.kinds), people.outliers.copy()
    kinds[target], outliers[target] = "impostor", True
    result = simulate(features, MethodSettings(), People(kinds, outliers))
    assert flagged(result.outcome)[target]
    assert result.f1 > 0.95
    assert sum(result.evidence.kinds.values()) <= 1


def test_a_question_that_everybody_got_wrong_does_little_harm():
    features, people = sections()

    class Careless(People):
        def ticks(self, annotator, question):
            return tuple(tick != (question == first) for tick in super().ticks(annotator, question))

    for first in advance(features, MethodSettings(), State(), Evidence()).ask:  # noqa: B007 (Careless reads it)
        assert simulate(features, MethodSettings(), Careless(people.kinds, people.outliers)).f1 > 0.85


def test_a_group_without_a_majority_goes_to_the_admin():
    layout = {"mixed": {"a": 45, "b": 40, "x": 35, "x2": 3}, "plain": {"c": 100, "x3": 4}}
    features, people = blobs(layout)
    result = Session(features, people).play()
    decided = [kind for kind in result.outcome.kinds if kind.id in result.evidence.kinds and kind.size > 10]
    assert result.f1 > 0.97
    assert {kind.group for kind in decided} == {"mixed"}
    assert {people.kinds[kind.examples[0]]: kind.belongs for kind in decided} == {"a": True, "b": True, "x": False}
    assert all(len(set(kind.examples)) == 3 for kind in decided)


def test_the_admin_is_spared_where_many_groups_are_mixed():
    features, people = blobs({f"s{i}": {f"a{i}": 8, f"x{i}": 5} for i in range(90)})
    result = simulate(features, MethodSettings(), people)
    assert result.decisions < 150
    assert result.f1 > 0.85


def test_an_annotator_alone_keeps_getting_questions():
    features, people = sections()
    outcome, tallies = advance(features, MethodSettings(), State(), Evidence()), []
    for _ in range(2):
        for question in outcome.ask:
            tallies.append(tally(len(tallies), question, people.ticks(0, question)))
        outcome = advance(features, MethodSettings(), outcome.state, Evidence(tuple(tallies)))
        assert outcome.ask


def test_a_reopened_question_reopens_the_session_and_steps_are_pure():
    features, people = sections()
    done = simulate(features, MethodSettings(), people)
    *kept, last = done.evidence.tallies
    evidence = replace(done.evidence, tallies=[*kept, tally(last.id, last, last.ballots[0])])
    first, second = (advance(f, MethodSettings(), done.outcome.state, evidence) for f in (features, sections()[0]))
    assert first.progress is Progress.WAIT
    assert (first.ask, first.kinds) == (second.ask, second.kinds)
    assert (first.verdicts.score == second.verdicts.score).all()


def test_annotators_who_match_nothing_stop_the_spending_and_the_admin_is_told():
    features, people = blobs({f"s{i}": {f"s{i}": 100} for i in range(30)})
    result = simulate(features, MethodSettings(), replace(people, kinds=list(map(str, range(3000))), error=0))
    assert result.outcome.ending is Ending.NO_MATCHES
    assert result.questions < 60


def test_rows_without_a_group_or_company_are_left_alone():
    layout = {"a": {"a": 40, "x": 3}, "": {"b": 5, "c": 5}, "one": {"d": 1}, "two": {"e": 2}}
    features, people = blobs(layout)
    result = simulate(features, MethodSettings(), people)
    assert result.f1 == 1
    assert shown(result.evidence).isdisjoint(range(43, 54))
    assert (result.outcome.verdicts.kind[43:53] == NO_KIND).all()
    assert "blank in 10" in result.outcome.advice


def test_a_group_column_of_ids_finishes_and_says_why():
    features, people = blobs({f"g{i}": {"a": 1} for i in range(30)})
    result = simulate(features, MethodSettings(), people)
    assert not flagged(result.outcome).any()
    assert result.outcome.ending is Ending.NOTHING_TO_COMPARE


CELLS = st.sampled_from(["", "1", "2,5", "inf", "a, b", "b; c", "2020-01-31", "Größe", "北京 大学"])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "A ", "b"]), st.sampled_from("pppqx"), CELLS, CELLS),
        min_size=1,
        max_size=60,
    ),
    st.tuples(st.sampled_from(ColumnType), st.sampled_from(ColumnType)),
    st.fixed_dictionaries(
        {
            "k": st.integers(1, 6),
            "budget": st.none() | st.integers(1, 9),
            "recall": st.none() | st.just(0.9),
            "votes": st.sampled_from([1, 3]),
            "check_every_outlier": st.booleans(),
        }
    ),
    st.sampled_from([0, 0.4]),
    st.booleans(),
    st.booleans(),
    st.randoms(use_true_random=False),
)
def test_any_table_and_any_admin_end_with_honest_verdicts(rows, types, options, error, shifts, grouped, random):
    groups, kinds, *cells = zip(*rows, strict=True)
    table = Table(len(rows), (*map(Column, "ab", types, cells, strict=True), Column("g", ColumnType.ID, groups)))
    table = table.grouped_by("g") if grouped else table
    session = Session(Features(table), People(kinds, np.array(kinds) == "x", error, shifts=shifts), **options)
    for extensions in range(3):
        result = session.play()
        verdicts = result.outcome.verdicts
        assert set(np.flatnonzero(verdicts.decided_by == Decider.ANNOTATORS)) <= shown(result.evidence)
        assert set(verdicts.kind) <= {NO_KIND, *(kind.id for kind in result.outcome.kinds)}
        assert ((verdicts.score >= 0) & (verdicts.score <= 1)).all()
        missed = result.outcome.missed
        assert 0 <= missed.estimate <= missed.at_most <= len(rows)
        assert result.questions <= (options["budget"] or np.inf)
        flips = {kind.id: random.random() < 0.5 for kind in result.outcome.kinds if random.random() < 0.5}
        overruled = {random.randrange(len(rows)): random.random() < 0.5}
        session.admin(kinds={**session.said.kinds, **flips}, rows=overruled, extensions=extensions)
