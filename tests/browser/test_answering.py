"""The annotator's page: keys, ticks, skipping, undoing, failed saves and waiting."""

import random

import pytest
from playwright.sync_api import expect

from outsift.samples import table
from tests.support import annotating
from tests.support.annotating import answer, press_and_move_on, question_id
from tests.support.browser import DESKTOP, PHONE, assert_accessible
from tests.support.people import table as download


class Desk:
    """An annotator at the first question of a new session."""

    def __init__(self, server, visit, size=DESKTOP, team=1, **settings):
        self.server, self.team = server, server.annotators(team)
        self.path = annotating.start_session(server, self.team, **settings)
        self.page = visit(server, self.team[0], f"{self.path}/work", size)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#question")).to_be_focused()

    def option(self, number):
        return self.page.get_by_role("checkbox", name=f"Option {number}")

    def ticked(self):
        return self.page.eval_on_selector_all("#question :checked", "boxes => boxes.map(box => box.dataset.key)")

    def stored(self):
        """The rows ticked in each stored answer, by its question."""
        answers = {}
        for line in download(self.server.admin, f"{self.path}/answers.csv"):
            answers.setdefault(line["question"], set()).update([line["option_row"]] * int(line["same"]))
        return answers


@pytest.fixture
def desk(server, visit):
    return Desk(server, visit)


def test_guidelines_come_before_the_first_question_and_stay_one_key_away(server, visit):
    annotator = server.person()
    path = annotating.start_session(server, [annotator], guidelines="Ignore <b>prices</b>.")
    page = visit(server, annotator)
    expect(page.get_by_text("10 questions waiting for you")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Answer").click()

    expect(page.locator(".welcome")).to_contain_text("Ignore <b>prices</b>.")
    expect(page.locator(".welcome figure")).to_have_count(2)
    assert_accessible(page)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#question")).to_contain_text(table.MEANING)

    page.goto(f"{path}/work")
    page.keyboard.press("g")
    expect(page.get_by_role("dialog", name="Guidelines")).to_contain_text("Ignore <b>prices</b>.")
    assert_accessible(page)
    page.keyboard.press("1")
    page.keyboard.press("g")
    expect(page.locator("#question")).to_be_focused()
    expect(page.locator("#question :checked")).to_have_count(0)


def test_keys_alone_tick_and_submit_with_no_page_load_and_no_jump(desk):
    page = desk.page
    page.evaluate("window.sameDocument = true")
    for key, ticked in [("1", "1"), ("3", "13"), ("1", "3"), ("a", "12345"), ("n", "n"), ("2", "2"), ("4", "24")]:
        page.keyboard.press(key)
        assert desk.ticked() == list(ticked)
    assert_accessible(page)
    asked, rows = question_id(page), {desk.option(2).input_value(), desk.option(4).input_value()}
    submit = page.get_by_role("button", name="Submit")
    place = submit.bounding_box()

    press_and_move_on(page, "Enter")

    assert desk.stored() == {asked: rows}
    assert desk.ticked() == []
    assert submit.bounding_box() == place
    assert page.evaluate("window.sameDocument")
    expect(page.locator(".tally")).to_have_text("1 answered · 9 waiting")


def test_a_stray_enter_casts_no_vote(desk):
    asked = question_id(desk.page)
    desk.page.keyboard.press("Enter")
    expect(desk.page.locator("#note")).to_contain_text("None of these")
    assert desk.stored() == {}

    desk.page.keyboard.press("n")
    press_and_move_on(desk.page, "Enter")
    assert desk.stored() == {asked: set()}


def test_enter_submits_after_the_mouse_has_pressed_all(desk):
    desk.page.get_by_role("button", name="All").click()
    press_and_move_on(desk.page, "Enter")
    assert [len(rows) for rows in desk.stored().values()] == [5]


def test_a_skip_is_no_vote_and_can_be_undone(desk):
    skipped = question_id(desk.page)
    desk.page.keyboard.press("1")
    press_and_move_on(desk.page, "s")
    assert desk.stored() == {}
    assert f"Question {skipped}" in desk.server.admin.get(f"{desk.path}/unsettled").text

    press_and_move_on(desk.page, "u")
    assert question_id(desk.page) == skipped


def test_undo_takes_an_answer_back_and_shows_its_ticks(desk):
    asked = question_id(desk.page)
    desk.page.keyboard.press("2")
    press_and_move_on(desk.page, "Enter")

    press_and_move_on(desk.page, "u")

    assert (question_id(desk.page), desk.ticked(), desk.stored()) == (asked, ["2"], {})


def test_a_recent_answer_stands_until_it_is_changed(desk):
    page, first = desk.page, question_id(desk.page)
    for _ in range(2):
        page.keyboard.press("n")
        press_and_move_on(page, "Enter")
    page.keyboard.press("r")
    expect(page.get_by_role("button", name="Change")).to_have_count(2)
    assert_accessible(page)

    page.get_by_role("button", name="Change").last.click()
    expect(page.locator(f"#question[data-question='{first}']")).to_be_focused()
    assert (desk.ticked(), desk.stored()[first]) == (["n"], set())
    page.keyboard.press("3")
    row = desk.option(3).input_value()
    press_and_move_on(page, "Enter")

    assert desk.stored()[first] == {row}


@pytest.mark.parametrize("fault", ["no network", "bad gateway", "reply lost"])
def test_a_failed_save_says_so_keeps_the_ticks_and_is_retried(desk, fault):
    def fail(route):
        if fault == "reply lost":
            route.fetch()
        route.fulfill(status=502, body="Bad gateway") if fault == "bad gateway" else route.abort()

    page, asked, row = desk.page, question_id(desk.page), desk.option(2).input_value()
    page.expected_errors += ["Failed to load resource", "Failed to fetch"]
    page.route("**/answer", fail)
    page.keyboard.press("2")
    page.keyboard.press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    assert (question_id(page), desk.ticked()) == (asked, ["2"])
    page.unroute("**/answer")

    expect(page.locator(".tally")).to_contain_text("1 answered")
    expect(page.get_by_role("alert")).to_be_empty()
    assert desk.stored() == {asked: {row}}


def test_an_answer_that_is_no_longer_wanted_says_so_and_moves_on(desk):
    desk.server.admin.api("POST", f"/questions/{question_id(desk.page)}/settle", {"same": []})
    answer(desk.page)
    expect(desk.page.locator("#note")).to_contain_text("Not counted")
    assert desk.stored() == {}


def test_an_empty_queue_says_why_and_moves_on_by_itself(server, visit):
    desk = Desk(server, visit, team=3)
    server.admin.api("PATCH", desk.path, {"paused": True})
    answer(desk.page)
    expect(desk.page.get_by_role("heading", name="This session is paused")).to_be_visible()
    assert_accessible(desk.page)

    server.admin.api("PATCH", desk.path, {"paused": False})
    expect(desk.page.locator("#question")).to_be_focused()
    assert annotating.answer_all(desk.page) == 9
    expect(desk.page.get_by_role("heading", name="Waiting for other annotators")).to_be_visible()


def test_on_a_phone_the_target_stays_pinned_and_no_option_goes_unseen(server, visit):
    desk = Desk(server, visit, PHONE | {"height": 600})
    page, asked, row = desk.page, question_id(desk.page), desk.option(1).input_value()
    page.locator("#row-1").click(position={"x": 20, "y": 8})
    page.get_by_role("button", name="Submit").click()

    expect(page.locator("#note")).to_contain_text("more options")
    expect(desk.option(5)).to_be_in_viewport()
    expect(page.locator("#question .target")).to_be_in_viewport(ratio=1)
    assert desk.stored() == {}

    page.get_by_role("button", name="Submit").click(delay=500)  # or it would be the second half of a double tap
    expect(page.locator(".tally")).to_contain_text("1 answered")
    assert desk.stored() == {asked: {row}}
    assert_accessible(page)


def wide_and_long():
    """A long text and 199 numbers in each row."""
    lines = ["text," + ",".join(f"n{column}" for column in range(199))]
    for row in range(40):
        text = " ".join(f"word{(row + 1) * place % 977}" for place in range(1500))
        lines.append(f"{text} ending{row}," + ",".join(f"{(row + 3) * column % 101}.5" for column in range(1, 200)))
    return "\n".join(lines).encode()


def test_long_texts_unfold_and_every_column_is_one_key_away(server, visit):
    page = Desk(server, visit, content=wide_and_long()).page
    text = page.locator("#row-1 .value").first
    folded = text.bounding_box()["height"]
    expect(page.get_by_role("checkbox", name="Option 5")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("f")
    assert text.bounding_box()["height"] > 3 * folded

    page.keyboard.press("w")
    expect(page.locator("#whole tbody tr")).to_have_count(200)
    expect(page.locator("#whole tbody td").first).to_contain_text("ending")


def long_and_chinese():
    """Random characters of three bytes each, which hardly compress."""
    chance = random.Random(0)
    return "\n".join(
        ["text", *("".join(map(chr, chance.choices(range(0x4E00, 0x5A00), k=5000))) for _ in range(40))]
    ).encode()


@pytest.mark.parametrize("content", [None, wide_and_long(), long_and_chinese()], ids=["sample", "wide", "Chinese"])
def test_the_first_load_is_under_60_kb(server, visit, content):
    desk = Desk(server, visit, content=content)
    page = visit(server, desk.team[0], f"{desk.path}/work")
    expect(page.locator("#question")).to_be_visible()
    sizes = page.evaluate("performance.getEntries().map(entry => entry.transferSize).filter(Boolean)")
    assert len(sizes) >= 8
    assert sum(sizes) < 60_000
