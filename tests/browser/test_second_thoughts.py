"""Undo, and the annotator's page when things change under it: on staged sessions, in both databases."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from outsift.core.step import Progress, Question
from outsift.datasets import importing
from tests.support.annotating import press_and_move_on, question_id
from tests.support.browser import DESKTOP, PHONE, assert_accessible
from tests.support.staged import Staged

HIDE = "hidden => Object.defineProperty(document, 'hidden', {value: hidden, configurable: true})"


@pytest.fixture
def sit(stage, visit):
    """`sit(**settings)` gives a session, and its first annotator's page at a question."""

    def start(people=None, size=DESKTOP, **settings):
        people = people or stage(**{"questions": 4, "team": 1, "votes": 1} | settings)
        page = visit(people.server, people.annotators[0], f"{people.path}/work", size)
        page.keyboard.press("Enter")
        expect(page.locator("#question")).to_be_focused()
        return people, page

    return start


def submit(page, key="n"):
    asked = question_id(page)
    page.keyboard.press(key)
    press_and_move_on(page, "Enter")
    return asked


def skip(page):
    asked = question_id(page)
    press_and_move_on(page, "s")
    return asked


def ticked(page):
    return page.eval_on_selector_all("#question :checked", "boxes => boxes.map(box => box.dataset.key)")


def ticks_stored(people):
    """How many ticks each answered question has."""
    return {str(tally.id): sum(tally.ticks) for tally in people.tallies() if tally.answers}


def test_undo_goes_back_through_answers_and_skips_in_order_even_after_a_reload(sit):
    people, page = sit()
    answered, first_skip, second_skip = submit(page), skip(page), skip(page)
    page.reload()
    page.keyboard.press("r")
    expect(page.locator(".recent-answer button")).to_have_text(["Answer", "Answer", "Change"])
    page.keyboard.press("r")

    for expected in (second_skip, first_skip):
        press_and_move_on(page, "u")
        assert (question_id(page), list(ticks_stored(people))) == (expected, [answered])
    press_and_move_on(page, "u")
    assert (question_id(page), ticks_stored(people)) == (answered, {})
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_undo_after_a_change_puts_the_earlier_ticks_back(sit):
    people, page = sit()
    first, second = submit(page, "2"), submit(page)
    page.keyboard.press("r")
    page.get_by_role("button", name="Change").last.click()
    expect(page.locator(f"#question[data-question='{first}']")).to_be_focused()
    submit(page, "3")
    assert ticks_stored(people) == {first: 2, second: 0}

    press_and_move_on(page, "u")
    assert (question_id(page), ticked(page), ticks_stored(people)) == (first, ["2"], {first: 1, second: 0})
    press_and_move_on(page, "u")
    assert (question_id(page), ticks_stored(people)) == (second, {first: 1})


def test_undo_warns_before_it_reopens_a_finished_session(sit):
    people, page = sit(questions=1)
    asked = submit(page)
    people.step(progress=Progress.FINISHED)
    assert "Nothing was taken back" in people.annotators[0].post(f"{people.path}/work/{asked}/undo").text
    expect(page.locator("#idle:focus")).to_contain_text("All done")
    page.keyboard.press("u")
    expect(page.get_by_role("dialog")).to_contain_text("reopens")
    assert people.session()["status"] == "done"

    page.get_by_role("dialog").get_by_role("button", name="Undo", exact=True).click()
    expect(page.locator("#question")).to_be_visible()
    assert people.session()["status"] == "asking"


def test_a_double_tap_acts_once(sit):
    people, page = sit()
    box = page.get_by_role("button", name="Skip").bounding_box()
    tap = {"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": 1}
    browser, requests = page.context.new_cdp_session(page), []
    page.on("request", lambda request: requests.append(request.url))
    start = page.evaluate("Date.now()") / 1000
    # The second tap lands on the next question's button, a fifth of a second later by the page's clock.
    for seconds in (0, 0.2):
        for type in ("mousePressed", "mouseReleased"):
            browser.send("Input.dispatchMouseEvent", tap | {"type": type, "timestamp": start + seconds})
        expect(page.locator("#question:focus .tally")).to_have_text("0 answered · 3 waiting")
    submit(page)
    assert [url.rpartition("/")[2] for url in requests] == ["skip", "answer"]
    assert people.session()["answers"] == 1


@pytest.fixture(scope="session")
def twenty_columns(stage):
    server = stage().server
    lines = [",".join(f"measurement_{column}" for column in range(20))]
    lines += [",".join(f"{(row + 3) * (column + 7) % 101}.25" for column in range(20)) for row in range(40)]
    dataset_id = server.admin.api("POST", "/datasets", files={"file": ("wide.csv", "\n".join(lines).encode())})["id"]
    with server.in_process():
        importing.run(dataset_id)
    return lambda: Staged.start(server, dataset_id, team=1, votes=1)


def test_on_a_phone_every_value_has_its_name_and_the_target_s_beside_it(sit, twenty_columns):
    _, page = sit(twenty_columns(), PHONE)
    page.get_by_role("button", name="Show all 20 columns").click()
    cells = page.locator("#whole tbody tr:last-child > *")
    expect(cells).to_have_count(7)
    for option in range(2, 7):
        cells.nth(option).evaluate("cell => cell.scrollIntoView({inline: 'start'})")
        boxes = [cells.nth(index).bounding_box() for index in (0, 1, option)]
        assert boxes[0]["x"] >= 0 and boxes[2]["x"] + boxes[2]["width"] <= PHONE["width"]
        assert all(left["x"] + left["width"] <= right["x"] + 2 for left, right in pairwise(boxes))
        expect(page.get_by_role("columnheader", name=f"Option {option - 1}")).to_be_in_viewport(ratio=0.9)
    assert_accessible(page)


CLEAR = """() => [...document.querySelectorAll('#question .option .cells')].flatMap((cells, index) => {
    const box = (selector) => document.querySelector(selector).getBoundingClientRect();
    const {top, bottom} = cells.getBoundingClientRect();
    return top >= box('#question .target').bottom - 1 && bottom <= box('.answer-bar').top + 1 ? [index + 1] : []})"""


@pytest.mark.parametrize("jump", [False, True], ids=["from the top", "after a jump to the foot"])
def test_no_option_is_submitted_unseen(sit, twenty_columns, jump):
    people, page = sit(twenty_columns(), PHONE | {"height": 520})
    seen, asked = set(page.evaluate(CLEAR)), question_id(page)
    if jump:
        page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
        seen.update(page.evaluate(CLEAR))
    assert len(seen) < 5
    page.keyboard.press("n")
    for _ in range(5):
        if len(seen) < 5:
            page.keyboard.press("Enter")
            expect(page.locator("#note")).to_contain_text("more options")
            assert ticks_stored(people) == {}
            seen.update(page.evaluate(CLEAR))
    assert len(seen) == 5
    press_and_move_on(page, "Enter")
    assert ticks_stored(people) == {asked: 0}


def test_the_home_page_offers_only_free_questions_and_says_who_is_awaited(stage, visit):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    page = visit(people.server, ada)
    expect(page.locator(".entry")).to_contain_text("1 question waiting for you")

    held = people.next(ben)["id"]
    page.reload()
    expect(page.locator(".entry")).to_contain_text("Waiting for other annotators")

    for annotator in (ben, ada):
        annotator.api("POST", f"/questions/{held}/skip")
    page.reload()
    expect(page.locator(".entry")).to_contain_text("Waiting for the admin")


def test_the_guidelines_are_the_admin_s_latest(sit):
    people, page = sit(guidelines="Ignore brands.")
    people.admin.api("PATCH", people.path, {"guidelines": "Ignore prices."})
    page.keyboard.press("g")
    expect(page.get_by_role("dialog")).to_contain_text("Ignore prices.")


def test_offline_the_banner_stays_true_and_a_later_skip_arrives(sit):
    people, page = sit()
    page.expected_errors += ["Failed to load resource", "Failed to fetch"]
    page.context.set_offline(True)
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("tried again by itself")
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("Submit it again")
    page.keyboard.press("s")
    expect(page.get_by_role("alert")).to_contain_text("Your skip is not saved yet")

    page.context.set_offline(False)

    expect(page.locator(".tally")).to_have_text("0 answered · 3 waiting")
    expect(page.get_by_role("alert")).to_be_empty()
    assert people.admin.api("GET", f"{people.path}/unsettled?why=referred")["total"] == 1


def test_a_skip_replaces_an_answer_whose_reply_was_lost(sit):
    people, page = sit()
    people.annotators[0].api("POST", f"/questions/{question_id(page)}/answer", {"same": []})
    skip(page)
    expect(page.locator(".tally")).to_have_text("0 answered · 3 waiting")


def test_someone_set_aside_while_waiting_is_told(sit):
    people, page = sit(questions=1, team=3, votes=3)
    submit(page)
    people.admin.api("PATCH", f"{people.path}/annotators/{people.annotators[0].user_id}", {"set_aside": True})
    expect(page.get_by_role("heading", name="You are no longer on this session")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_empty()


def test_an_answer_in_a_deleted_session_says_so(sit):
    people, page = sit()
    people.admin.api("DELETE", people.path)
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="This session has been deleted")).to_be_visible()


def test_ticks_outlast_a_sign_in_that_ends(sit):
    people, page = sit()
    [ada], asked = people.annotators, question_id(page)
    ada.post("/account/password", data={"new": "correct horse battery"})
    for key in ("2", "4", "Enter"):
        page.keyboard.press(key)

    expect(page.get_by_role("status")).to_contain_text("Your sign-in has ended. Your ticks are kept")
    page.get_by_label("Name").fill(ada.name)
    page.get_by_label("Password").fill("correct horse battery")
    page.keyboard.press("Enter")

    expect(page.locator("#question")).to_be_focused()
    assert (question_id(page), ticked(page)) == (asked, ["2", "4"])


def test_single_key_shortcuts_can_be_switched_off_for_good(sit):
    _, page = sit()
    page.keyboard.press("g")
    page.get_by_label("Use single-key shortcuts").uncheck()
    page.reload()
    for key in "1ansg":
        page.keyboard.press(key)
    assert ticked(page) == []
    expect(page.locator("dialog[open], kbd:visible")).to_have_count(0)

    page.get_by_role("checkbox", name="Option 1").check()
    press_and_move_on(page, "Enter")
    expect(page.locator(".tally")).to_have_text("1 answered · 3 waiting")


def test_a_tab_in_the_background_says_when_questions_arrive_and_holds_none(sit, visit):
    people, page = sit(questions=1, team=2)
    submit(page)
    home = visit(people.server, people.annotators[0])
    for tab in (page, home):
        tab.evaluate(HIDE, True)
    people.step(ask=[Question(7, (8,)), Question(9, (10,))])

    for tab in (page, home):
        expect(tab).to_have_title(re.compile(r"^\(2\) Questions waiting"))
    assert people.next(people.annotators[1])["target"]["row"] == 7
    page.evaluate(HIDE, False)
    expect(page.locator("#question")).to_be_visible()
    expect(page).not_to_have_title(re.compile("2"))
