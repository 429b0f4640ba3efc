"""The simulator's people and accounts, and `outsift simulate`."""

import csv
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from typer.testing import CliRunner

from outsift.cli import cli
from outsift.cli.simulate import Habits
from outsift.core.people import Habit
from outsift.core.simulation import Quality, SimulationError, simulate
from outsift.core.step import Kind, Method, MethodSettings, Outcome, Progress, Question, State, Verdict, Verdicts
from outsift.sessions.simulating import read_case
from tests.core.hod.made_up import blobs, features_of, people_of

COLUMNS, KINDS = blobs(sizes=(60, 40), strays=3)
FEATURES = features_of(**COLUMNS)


def scripted(*script):
    """A method whose steps give these parts of an outcome in turn, and which then finishes."""

    def step(features, settings, state, evidence):
        taken, verdicts = state.values.get("taken", 0), Verdicts.undecided(features.rows)
        verdicts.verdict[:] = Verdict.INLIER
        progress, parts = (Progress.WAIT, script[taken]) if taken < len(script) else (Progress.FINISHED, {})
        return Outcome(State({"taken": taken + 1}), "rounds", progress, "", verdicts, **parts)

    return step


def test_an_annotator_errs_at_the_given_rate_and_always_on_the_same_pairs():
    people = people_of([0] * 2001, error=0.1)
    ticks = people.ticks(1, Question(0, tuple(range(1, 2001))))
    assert np.mean(ticks) == pytest.approx(0.9, abs=0.02)
    assert ticks == tuple(people.ticks(1, Question(row, (0,)))[0] for row in range(1, 2001))


def test_quality():
    assert Quality.of(np.array([1, 1, 0, 0, 0], bool), np.array([1, 0, 1, 1, 0], bool)) == Quality(0.5, 1 / 3, 0.4)
    assert Quality.of(np.zeros(3, bool), np.zeros(3, bool)) == Quality(1, 1, 1)


@pytest.mark.parametrize(("method", "cost"), [(Method.HOD, 4 + 5), (Method.ADAPTIVE, 25)])
def test_the_admins_decisions_count_towards_the_cost(method, cost):
    kinds = [Kind(row, (row,), 1, True, pending=True) for row in range(25)]
    result = simulate(FEATURES, MethodSettings(method), people_of(KINDS), scripted({"kinds": kinds}))
    assert (result.decisions, result.questions, result.cost) == (25, 0, cost)


def test_shifts_take_a_sitting_for_each_vote_and_an_answered_question_is_not_withdrawn():
    method = scripted({"ask": [Question(0, (1, 70))]}, {"withdraw": [1]})
    result = simulate(FEATURES, MethodSettings(), people_of(KINDS, shifts=True), method)
    assert result.sittings == 3
    assert [(tally.ticks, tally.closed) for tally in result.evidence.tallies] == [((3, 0), True)]


@pytest.mark.parametrize("parts", [{}, {"ask": [Question(0, (0,))]}, {"ask": [Question(0, (1, 2, 3, 4, 5, 6))]}])
def test_a_method_that_breaks_the_contract_is_stopped(parts):
    with pytest.raises(SimulationError):
        simulate(FEATURES, MethodSettings(), people_of(KINDS), scripted(parts))


def run_command(folder, truth, *options):
    for name, rows in (("data.csv", [COLUMNS, *zip(*COLUMNS.values(), strict=True)]), ("truth.csv", truth)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return CliRunner().invoke(
        cli, ["simulate", str(folder / "data.csv"), "--truth", str(folder / "truth.csv"), *options]
    )


TRUTH = [("category", "outlier"), *((kind, int(kind < 0)) for kind in KINDS)]


@pytest.mark.parametrize("method", Method)
def test_the_command_prints_each_seed_and_the_mean(tmp_path, method):
    result = run_command(tmp_path, TRUTH, "--method", method, "--error", "0", "--seeds", "2")
    heading, *lines = (line.split() for line in result.output.splitlines()[1:5])
    assert heading[:5] == ["Seed", "Precision", "Recall", "F1", "Questions"]
    assert [line[:4] for line in lines] == [[seed, "1.000", "1.000", "1.000"] for seed in ("0", "1", "Mean")]


def test_the_command_keeps_to_a_budget_and_sets_the_bound_beside_what_was_missed(tmp_path):
    options = ("--budget", "3", "--recall", "0.9", "--votes", "5", "--people", "lazy", "--seeds", "1")
    lines = [line.split() for line in run_command(tmp_path, TRUTH, *options).output.splitlines()]
    (_, _, recall, _, questions, *_), (_, missed, guess, bound, ending) = lines[2], lines[-1]
    assert (int(questions), ending) == (3, "budget")
    assert int(missed) == round(3 * (1 - float(recall)))
    assert max(int(missed), int(guess)) <= int(bound)


def test_the_command_offers_every_habit_and_reads_the_annotators_views_from_the_truth(tmp_path):
    assert set(get_args(Habits)) == set(Habit)
    data, truth = tmp_path / "data.csv", tmp_path / "truth.csv"
    data.write_text("title\nred kettle\nblue kettle\nred hose\n")
    truth.write_text("category,outlier,fine,seen_1,seen_2,seen_3\nk,0,red,a,a,a\nk,0,blue,a,b,b\nh,1,red,b,a,c\n")
    question = Question(0, (1, 2))

    _, recorded = read_case(data, truth, habit=Habit.RECORDED)
    assert [recorded.ticks(who, question) for who in range(3)] == [(True, False), (False, True), (False, False)]
    _, fine = read_case(data, truth, habit=Habit.FINE)
    assert replace(fine, error=0).ticks(0, question) == (False, False)
    _, by_colour = read_case(data, truth, kind_column="fine")
    assert replace(by_colour, error=0).ticks(0, question) == (False, True)


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        (TRUTH[:-1], [], "has 102 rows, but"),
        ([("kind", "outlier"), *TRUTH[1:]], [], "has no column “category”"),
        ([*TRUTH[:-1], (0, "maybe")], [], "row 103 has neither"),
        (TRUTH, ["--group-column", "page"], "has no column “page”"),
        (TRUTH, ["--people", "fine"], "has no column “fine”"),
        (TRUTH, ["--people", "recorded"], "has no column “seen_1”"),
        (TRUTH, ["--votes", "2"], "must be odd"),
        (TRUTH, ["--method", "hod", "--recall", "0.9"], "adaptive method only"),
    ],
)
def test_the_command_says_what_is_wrong_with_its_files(tmp_path, truth, options, cause):
    result = run_command(tmp_path, truth, *options)
    assert result.exit_code == 1
    assert cause in result.output
