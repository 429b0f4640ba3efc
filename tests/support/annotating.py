"""Simulated people who work on the made-up sample table in a browser, and make no mistakes."""

from playwright.sync_api import expect

from outsift.samples import table
from outsift.samples.service import Sample, as_csv

TRUE_OUTLIERS = {cells[0] for cells in table.rows() if not table.product_of(cells).belongs}
"""By their cells in the id column."""


def product_in(text):
    return next(product for product in table.PRODUCTS if product.kind in text)


def start_session(server, annotators, content=None, **settings):
    """A hod session that has ten training questions open. Returns its path."""
    request = {
        "dataset_id": server.admin.upload(content or as_csv(Sample.TABLE))["id"],
        "annotators": [annotator.user_id for annotator in annotators],
        "votes": len(annotators),
        "method": "hod",
        "meaning": table.MEANING,
    }
    path = f"/sessions/{server.admin.api('POST', '/sessions', request | settings)['id']}"
    server.admin.wait(path, "asking")
    return path


def question_id(page):
    return page.locator("#question").get_attribute("data-question")


def press_and_move_on(page, key):
    """Press a key, and wait until the question has given way to something else."""
    shown = page.locator(f"#question[data-question='{question_id(page)}']")
    page.keyboard.press(key)
    expect(shown).to_have_count(0)
    expect(page.locator("#work > [data-htmx-powered]:focus")).to_be_visible()


def right_keys(page):
    page.locator("#question").wait_for()
    target, *options = map(product_in, page.locator("#question .cells").all_text_contents())
    return [str(number) for number, option in enumerate(options, 1) if option is target] or ["n"]


def answer(page):
    for key in right_keys(page):
        page.keyboard.press(key)
    press_and_move_on(page, "Enter")


def answer_all(page):
    """Answer until the page has nothing more for now. Returns how many questions that took."""
    answered = 0
    while True:
        page.locator("#question, #idle .empty:not(.busy)").wait_for()
        if not page.locator("#question").count():
            return answered
        answer(page)
        answered += 1


def confirm_kinds(page):
    """On the page of pending kinds, tick those that belong. Returns how many there were."""
    confirm = page.get_by_role("button", name="Confirm")
    confirm.wait_for()
    kinds = page.locator(".kind").all()
    for kind in kinds:
        kind.get_by_role("checkbox").first.set_checked(product_in(kind.text_content()).belongs)
    with page.expect_navigation():
        confirm.click()
    return len(kinds)


def finish(server, path, admin_page, annotator_pages):
    """Review and answer in turn until the session is done. Returns the numbers of decisions and answers."""
    decisions = answers = 0
    while (session := server.admin.wait(path, "asking", "reviewing", "done"))["status"] != "done":
        if session["pending_kinds"]:
            admin_page.goto(f"{path}/kinds")
            decisions += confirm_kinds(admin_page)
            continue
        for page in annotator_pages:
            page.goto(f"{path}/work")
            if page.locator(".welcome").count():
                page.keyboard.press("Enter")
            answers += answer_all(page)
    return decisions, answers
