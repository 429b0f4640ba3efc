"""Whole sessions of the adaptive method, with simulated people on made-up tables."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from outsift.core.methods import advance
from outsift.core.people import Habit, People
from outsift.core.simulation import simulate
from outsift.core.step import Decider, Ending, Evidence, Progress, Question, State, Verdict
from tests.core.search.made_up import DEFAULTS, Session, blobs, catalogue, features_of, flagged, tally

HABITS = (Habit.RANDOM, Habit.LAZY, Habit.STRICT, Habit.BLURRY, Habit.HASTY_ADMIN)


@cache
def finished():
    features, people = blobs()
    return simulate(features, DEFAULTS, people)


def resume(features, people, state, evidence, settings=DEFAULTS):
    """Play on from any evidence, with every question answered in full."""
    while (outcome := advance(features, settings, state, evidence)).progress is not Progress.FINISHED:
        tallies = [old for old in evidence.tallies if old.id not in outcome.withdraw]
        for question in outcome.ask:
            tallies.append(tally(1000 + len(tallies), question, *(people.ticks(who, question) for who in range(3))))
        decisions = {kind.id: people.belongs(kind) for kind in outcome.kinds if kind.pending}
        state, evidence = outcome.state, replace(evidence, tallies=tallies, kinds={**evidence.kinds, **decisions})
    return outcome, evidence


def first_round(features, people):
    review = advance(features, DEFAULTS, State(), Evidence())
    evidence = Evidence(kinds={kind.id: people.belongs(kind) for kind in review.kinds})
    return advance(features, DEFAULTS, review.state, evidence), evidence


def unanswered(questions):
    return [tally(id, question) for id, question in enumerate(questions)]


@pytest.mark.parametrize("case", [blobs, catalogue])
@pytest.mark.parametrize(
    "habits", [{}, {"error": 0.15}, {"shifts": True}, *({"habit": habit} for habit in HABITS)], ids=str
)
def test_it_finds_the_outliers_and_stops_long_before_everything_is_asked(case, habits):
    features, people = case()
    result = simulate(features, DEFAULTS, replace(people, **habits))
    assert result.f1 >= 0.9
    assert 0 < result.questions < features.rows / (2 if "habit" in habits else 4)
    assert result.sittings <= 9
    assert result.outcome.stage == "verdicts"
    assert result.outcome.advice is None


@pytest.mark.parametrize("change", [{"k": 1}, {"k": 2}, {"k": 8}, {"votes": 1}, {"votes": 5}], ids=str)
def test_other_settings_work_too(change):
    features, people = blobs()
    settings = replace(DEFAULTS, **change)
    assert simulate(features, settings, replace(people, annotators=max(3, settings.votes))).f1 >= 0.85


def test_questions_closed_on_two_agreeing_answers_give_the_same_verdicts():
    result = finished()
    tallies = [
        tally(old.id, old, old.ballots[0], old.ballots[1], votes=2) if old.ballots[0] == old.ballots[1] else old
        for old in result.evidence.tallies
    ]
    outcome, _ = resume(*blobs(), result.outcome.state, replace(result.evidence, tallies=tallies))
    assert (flagged(outcome) == flagged(result.outcome)).all()


def test_the_first_review_shows_three_rows_a_kind_and_blocks_until_all_are_decided():
    features, _ = blobs()
    review = advance(features, DEFAULTS, State(), Evidence())
    assert all(kind.pending and len(set(kind.examples)) == 3 for kind in review.kinds)
    partial = advance(features, DEFAULTS, review.state, Evidence(kinds={0: False}))
    assert (partial.stage, partial.progress, list(partial.ask)) == ("kinds", Progress.WAIT, [])
    assert [kind.examples for kind in partial.kinds] == [kind.examples for kind in review.kinds]
    assert [kind.pending for kind in partial.kinds] == [False] + [True] * (len(review.kinds) - 1)
    assert (partial.verdicts.verdict == Verdict.UNDECIDED).all()


def test_clusters_of_one_kind_end_up_listed_once_with_their_size():
    result = finished()
    sizes = sorted(kind.size for kind in result.outcome.kinds if kind.belongs)
    assert sizes[-3:] == pytest.approx([90, 120, 150], abs=3)
    assert set(result.outcome.verdicts.kind) <= {-1, *(kind.id for kind in result.outcome.kinds)}


def test_kinds_missing_from_the_first_review_are_found_and_put_to_the_admin():
    features, people = blobs((20,) * 26, (2, 1, 1), 12)
    result = simulate(features, DEFAULTS, people)
    assert sum(kind.belongs for kind in result.outcome.kinds) > 10
    assert result.f1 >= 0.85


def test_a_single_row_that_the_admin_decided_stays_listed_as_a_kind():
    features, people = blobs((20,) * 12, (1,) * 12, 12)
    result = simulate(features, DEFAULTS, people)
    cards = result.outcome.state.values["cards"]
    refused = {id for id, belongs in result.evidence.kinds.items() if len(cards[id][0]) == 1 and not belongs}
    assert len(refused) > 3
    assert refused <= {kind.id for kind in result.outcome.kinds if not kind.belongs}


def test_a_step_is_pure():
    result = finished()
    evidence = replace(result.evidence, extensions=1)
    one, other = (advance(blobs()[0], DEFAULTS, result.outcome.state, evidence) for _ in range(2))
    assert one.ask == other.ask != []
    assert (one.verdicts.score == other.verdicts.score).all()
    assert one.state.values == other.state.values != result.outcome.state.values


def test_only_rows_that_annotators_saw_are_credited_to_them():
    result = finished()
    seen = {row for asked in result.evidence.tallies for row in (asked.target, *asked.options)}
    decided_by = result.outcome.verdicts.decided_by
    assert set() < set(np.flatnonzero(decided_by == Decider.ANNOTATORS)) <= seen
    assert set(decided_by) == {Decider.ANNOTATORS, Decider.MODEL}


@pytest.mark.parametrize("shifts", [False, True])
def test_people_can_be_made_to_check_every_outlier(shifts):
    features, people = blobs(outliers=(60, 4))
    usual, thorough = (
        simulate(features, replace(DEFAULTS, check_every_outlier=every), replace(people, shifts=shifts)).outcome
        for every in (False, True)
    )
    assert Decider.MODEL in usual.verdicts.decided_by[flagged(usual)]
    assert set(thorough.verdicts.decided_by[flagged(thorough)]) == {Decider.ANNOTATORS}


def test_a_budget_caps_the_questions_until_it_is_raised():
    features, people = blobs()
    settings = replace(DEFAULTS, budget=6)
    result = simulate(features, settings, people)
    assert result.questions == 6
    assert result.outcome.ending is Ending.BUDGET
    assert result.outcome.missed.audited > 0
    _, evidence = resume(
        features, people, result.outcome.state, replace(result.evidence, extensions=1), replace(settings, budget=9)
    )
    assert len(evidence.tallies) == 9


def test_keep_looking_resumes_a_finished_session_which_then_stops_again():
    result = finished()
    outcome, evidence = resume(*blobs(), result.outcome.state, replace(result.evidence, extensions=1))
    assert result.questions + 5 < len(evidence.tallies) < 100
    assert (flagged(outcome) == blobs()[1].outliers).all()


def test_flipping_a_kind_flips_its_rows_and_flipping_it_back_restores_them():
    features, people = blobs()
    result = finished()
    kind = max(result.outcome.kinds, key=lambda kind: kind.size)
    rows = np.array(people.kinds) == people.kinds[kind.examples[0]]
    flipped = replace(result.evidence, kinds={**result.evidence.kinds, kind.id: False})
    outcome = advance(features, DEFAULTS, result.outcome.state, flipped)
    assert flagged(outcome)[rows].all()
    assert not flagged(outcome)[~rows & ~people.outliers].any()
    assert [other.belongs for other in outcome.kinds if other.id == kind.id] == [False]
    assert (flagged(advance(features, DEFAULTS, outcome.state, result.evidence)) == flagged(result.outcome)).all()


def test_an_overruled_row_carries_its_equal_rows_with_it():
    features = features_of(x=[*np.linspace(0, 1, 60), 9, 9])
    people = People(["a"] * 60 + ["b"] * 2, np.arange(62) >= 60, error=0)
    result = simulate(features, DEFAULTS, people)
    assert result.f1 == 1
    outcome, _ = resume(features, people, result.outcome.state, replace(result.evidence, rows={60: True}))
    assert not flagged(outcome).any()
    assert outcome.verdicts.decided_by[60:].tolist() == [Decider.ADMIN, Decider.MODEL]


def test_a_reopened_question_is_awaited():
    result = finished()
    *rest, last = result.evidence.tallies
    reopened = tally(last.id, last, last.ballots[0], last.ballots[1])
    outcome = advance(blobs()[0], DEFAULTS, result.outcome.state, replace(result.evidence, tallies=[*rest, reopened]))
    assert outcome.progress is Progress.WAIT


def test_one_annotator_alone_keeps_getting_questions():
    features, people = blobs()
    outcome, evidence = first_round(features, people)
    tallies = []
    for _ in range(4):
        for question in outcome.ask:
            tallies.append(tally(len(tallies), question, people.ticks(0, question)))
        outcome = advance(features, DEFAULTS, outcome.state, replace(evidence, tallies=tallies))
        assert outcome.ask


def test_unanswered_questions_stay_until_the_admin_changes_course_and_are_withdrawn_once():
    features, people = blobs()
    outcome, evidence = first_round(features, people)
    evidence = replace(evidence, tallies=unanswered(outcome.ask))
    assert not advance(features, DEFAULTS, outcome.state, evidence).withdraw
    evidence = replace(evidence, kinds={**evidence.kinds, 0: not evidence.kinds[0]})
    turned = advance(features, DEFAULTS, outcome.state, evidence)
    assert (turned.progress, list(turned.withdraw)) == (Progress.CONTINUE, [old.id for old in evidence.tallies])
    # Somebody held them all, so they are still there.
    assert advance(features, DEFAULTS, turned.state, evidence).progress is Progress.WAIT


def test_no_single_wrong_question_ruins_a_run():
    features, people = blobs()
    for wrong in range(3):
        outcome, evidence = first_round(features, people)
        tallies = [
            tally(id, q, *[tuple(same != (id == wrong) for same in truth)] * 3)
            for id, q in enumerate(outcome.ask)
            for truth in [replace(people, error=0).ticks(0, q)]
        ]
        outcome, _ = resume(features, people, outcome.state, replace(evidence, tallies=tallies))
        assert (flagged(outcome) != people.outliers).sum() <= 3


def test_fifty_tiny_kinds_that_belong_are_not_flagged():
    features, people = blobs((8,) * 50, (12,), 12)
    result = simulate(features, DEFAULTS, people)
    assert result.f1 >= 0.7
    assert result.recall == 1
    assert "finer" in result.outcome.advice


@pytest.mark.parametrize("kinds", [1, 3, 10, 30, 100])
def test_any_number_of_kinds(kinds):
    features, people = blobs((max(12, 240 // kinds),) * kinds, (5, 1, 1, 1, 1, 1), 12)
    assert simulate(features, DEFAULTS, people).f1 >= 0.9


def test_annotators_who_split_by_brand_condemn_no_kind():
    features, people = blobs()
    brands = np.digitize(features.vectors[:, 0], np.quantile(features.vectors[:, 0], np.linspace(0.1, 0.9, 7)))
    assert simulate(features, DEFAULTS, replace(people, views=[list(zip(people.kinds, brands, strict=True))])).f1 >= 0.9


def test_a_foreign_row_on_an_approved_card_vouches_for_nothing():
    features, people = blobs()
    review = advance(features, DEFAULTS, State(), Evidence())
    foreign = people.kinds.index("3")
    cards = [card for card in review.state.values["cards"] if not people.outliers[card[0]].any()]
    cards[0][0][0] = foreign
    state = replace(review.state, values={**review.state.values, "cards": cards, "seeds": len(cards)})
    outcome, _ = resume(features, people, state, Evidence(kinds=dict.fromkeys(range(len(cards)), True)))
    assert (flagged(outcome) == people.outliers).all()


def test_a_row_that_joined_a_kind_by_mistake_does_not_come_to_stand_for_it():
    features, people = blobs()
    of = {kind: [row for row, own in enumerate(people.kinds) if own == kind] for kind in "0123"}
    stray, *likes = of["3"]
    by_two = [(False,) * 5, (True,) * 5, (True,) * 5]
    tallies = [
        *(tally(int(kind), Question(of[kind][0], tuple(of[kind][1:6])), *by_two) for kind in "012"),
        tally(3, Question(of["0"][0], (stray,)), *[(True,)] * 3),
        tally(4, Question(stray, tuple(likes[:5])), *[(True,) * 5] * 3),
    ]
    state = State({"cards": [[of[kind][:3], True, True] for kind in "012"], "seeds": 3})
    outcome = advance(features, DEFAULTS, state, Evidence(tallies, dict.fromkeys(range(3), True)))
    shown = {row for question in outcome.ask for row in (question.target, *question.options)}
    assert of["0"][0] in shown
    assert stray not in shown


def test_rows_that_only_a_foreign_kind_refused_do_not_make_their_likes_look_familiar():
    features, people = blobs((150, 120, 90), (110,), 12)
    side = features.numeric[:, 0] > np.median(features.numeric[people.outliers, 0])
    people = replace(people, kinds=np.where(people.outliers & side, "4", people.kinds).tolist())
    of = {kind: [row for row, own in enumerate(people.kinds) if own == kind] for kind in "01234"}
    cards = [[of[kind][:3], True, True] for kind in "0123"]
    known = [Question(rows[0], tuple(rows[at : at + 5])) for rows in map(of.get, "0123") for at in range(1, 50, 5)]
    unmet = [Question(of["3"][0], tuple(of["4"][at : at + 5])) for at in (0, 5)]

    def scores(questions):
        tallies = [tally(id, q, *[replace(people, error=0).ticks(0, q)] * 3) for id, q in enumerate(questions)]
        evidence = Evidence(tallies, {0: True, 1: True, 2: True, 3: False})
        return advance(features, DEFAULTS, State({"cards": cards, "seeds": 4}), evidence).verdicts.score

    likes = of["4"][10:]
    assert np.median(scores([*known, *unmet])[likes]) > 0.4 * np.median(scores(known)[likes])


def test_a_row_that_only_its_likeliest_kind_refused_is_probably_of_another():
    features, people = blobs((150, 120, 90), (18, 4, 1), 12)
    done = simulate(features, DEFAULTS, people)
    seen = {row for old in done.evidence.tallies for row in (old.target, *old.options)}
    row = next(row for row, kind in enumerate(people.kinds) if kind == "0" and row not in seen)
    anchor = next(kind.examples[0] for kind in done.outcome.kinds if people.kinds[kind.examples[0]] == "0")
    refusal = tally(999, Question(anchor, (row,)), *[(False,)] * 3)
    evidence = replace(done.evidence, tallies=[*done.evidence.tallies, refusal])
    assert advance(features, DEFAULTS, done.outcome.state, evidence).verdicts.score[row] < 1 / 3


def test_a_foreign_kind_that_was_approved_in_haste_is_shown_again_with_other_rows():
    features, people = blobs()
    review = advance(features, DEFAULTS, State(), Evidence())
    hasty = {row for kind in review.kinds if not people.belongs(kind) for row in kind.examples}
    outcome, evidence = resume(features, people, review.state, Evidence(kinds={kind.id: True for kind in review.kinds}))
    (kind,) = (kind for kind in outcome.kinds if people.kinds[kind.examples[0]] == "3")
    assert hasty and hasty.isdisjoint(kind.examples)
    assert evidence.kinds[kind.id] is False
    assert (flagged(outcome) == people.outliers).all()


def test_a_second_look_goes_to_someone_else():
    features, people = blobs()
    result = simulate(features, replace(DEFAULTS, votes=1), replace(people, habit=Habit.LAZY))
    judges, again = {}, []
    for asked in result.evidence.tallies:
        (who,) = asked.ballots
        again += [who not in judges[row] for row in asked.options if len(judges.get(row, ())) == 1]
        for row in asked.options:
            judges.setdefault(row, set()).add(who)
    assert np.mean(again) > 0.6
    assert result.f1 >= 0.9


def test_overruling_a_row_changes_no_verdict_that_annotators_gave_on_another():
    session = Session(*catalogue())
    before = session.play().outcome
    by_people = before.verdicts.decided_by == Decider.ANNOTATORS
    for row in np.flatnonzero(flagged(before)).tolist():
        after = session.admin(rows={row: True})
        assert set(np.flatnonzero((flagged(after) != flagged(before)) & by_people)) <= {row}
        assert (after.progress, list(after.ask)) == (Progress.FINISHED, [])
        assert (flagged(session.admin(rows={})) == flagged(before)).all()


def test_a_flipped_kind_takes_its_listed_rows_along_at_once():
    session = Session(*catalogue())
    before = session.play().outcome
    for kind in before.kinds:
        rows = [*np.flatnonzero(before.verdicts.kind == kind.id), *kind.examples]
        after = session.admin(kinds={**session.said.kinds, kind.id: not kind.belongs})
        assert (flagged(after)[rows] == kind.belongs).all()
        assert (flagged(session.admin(kinds={**session.said.kinds, kind.id: kind.belongs})) == flagged(before)).all()


def test_a_table_of_which_the_admin_rejects_everything_says_so():
    features, people = blobs()
    result = simulate(features, DEFAULTS, replace(people, outliers=np.ones(features.rows, bool)))
    assert result.outcome.ending is Ending.NOTHING_TO_COMPARE


def test_a_table_without_outliers_ends_soon_and_flags_nothing():
    features, people = blobs(outliers=())
    result = simulate(features, DEFAULTS, people)
    assert not flagged(result.outcome).any()
    assert 0 < result.questions <= 30


RNG = np.random.default_rng(1)
ODD = np.arange(120) < 6


@pytest.mark.parametrize(
    ("columns", "outliers"),
    [
        ({"x": RNG.normal(size=120) + 30 * ODD}, ODD),
        ({"x": RNG.normal(size=20) + 30 * ODD[4:24], "y": RNG.normal(size=20)}, ODD[4:24]),
        ({f"x{i}": RNG.normal(size=120) + 3 * ODD for i in range(200)}, ODD),
        ({"x": np.where(ODD, 50, RNG.integers(3, size=120)), "same": ["a"] * 120, "id": range(120)}, ODD),
        ({"x": np.where(ODD, "blue", "red")}, ODD),
        ({"x": RNG.normal(size=120) + 30 * ODD, "y": RNG.choice(["", "inf", "1,5", "2,25", "7,5"], 120)}, ODD),
    ],
    ids=["one column", "20 rows", "200 columns", "duplicates", "two distinct rows", "blanks"],
)
def test_awkward_tables(columns, outliers):
    result = simulate(features_of(**columns), DEFAULTS, People(list(map(str, outliers)), outliers))
    assert result.f1 == 1
    assert result.questions > 0


@pytest.mark.parametrize("cells", [["a"], ["a", "b"], ["a"] * 30, [""] * 5, [1.5, 2.5, 3.5, 9.5]], ids=str)
@pytest.mark.parametrize("outlier", [False, True])
def test_tables_with_next_to_nothing_in_them_finish(cells, outlier):
    people = People(["a"] * len(cells), np.full(len(cells), outlier), error=0)
    assert simulate(features_of(x=cells), DEFAULTS, people).f1 == 1
