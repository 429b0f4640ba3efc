import pytest
from playwright.sync_api import expect

from tests.support.annotating import press_and_move_on
from tests.support.browser import PHONE, assert_accessible
from tests.support.crowd import alike, crowded, workers
from tests.support.receiver import Receiver


def answer(page):
    page.locator("#question").wait_for()
    for row in (same := alike(page.locator("#question").inner_html())):
        page.locator(f"#question [name=same][value='{row}']").check()
    if not same:
        page.keyboard.press("n")
    press_and_move_on(page, "Enter")


@pytest.mark.parametrize("redirected", [False, True], ids=["code", "redirect"])
def test_a_worker_goes_from_the_admin_s_link_to_the_completion_code(stage, visit, redirected):
    people = crowded(stage)
    server = people.server
    people.admin.api("DELETE", f"{people.path}/crowd/link")
    admin = visit(server, server.admin, f"{people.path}/crowd")
    admin.get_by_label("Questions each").fill("6")
    admin.get_by_label("Completion code").fill("C0DE")
    admin.get_by_label("Then go to").fill(f"{server.url}/healthz?cc=C0DE" if redirected else "")
    admin.get_by_role("button", name="Make the link").click()
    link = admin.get_by_label("Link for the crowd").input_value()

    page = visit(server, None, f"{link}&PROLIFIC_PID=5f1a", PHONE | {"height": 1000})
    expect(page.get_by_label("Your worker id")).to_have_value("5f1a")
    assert_accessible(page)
    page.get_by_role("button", name="Join").click()
    page.get_by_role("button", name="Start").click()
    for number in range(1, 6):
        expect(page.locator(".tally")).to_have_text(f"Question {number} of 6")
        answer(page)
    page.goto(f"{link}&PROLIFIC_PID=5f1a")
    expect(page.locator(".tally")).to_have_text("Question 6 of 6")
    page.keyboard.press("n")
    page.keyboard.press("Enter")

    if redirected:
        page.expected_errors.append("404")  # plain text names no icon, so the browser guesses
        expect(page).to_have_url(f"{server.url}/healthz?cc=C0DE")
        page.goto(link)
    expect(page.get_by_label("Completion code")).to_have_value("C0DE")
    assert_accessible(page)
    assert workers(people)["5f1a"]["status"] == "finished"
    admin.reload()
    expect(admin.get_by_role("row", name="5f1a")).to_contain_text("finished")
    assert_accessible(admin)


def test_an_admin_starts_a_session_for_a_crowd_alone(stage, visit):
    people = stage()
    page = visit(people.server, people.admin, f"/sessions/new?dataset={people.session()['dataset_id']}")
    page.get_by_label("What “the same kind” means").fill("The same product.")
    page.get_by_label("A crowd will join by one link").check()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("button", name="Make the link")).to_be_visible()


def test_an_admin_adds_a_webhook_and_queues_a_test(stage, visit):
    server, receiver = stage().server, Receiver()
    page = visit(server, server.admin, "/people")
    page.get_by_role("link", name="Notifications").click()
    page.get_by_label("Address").fill(f"{receiver.url}/secret-path")
    page.get_by_role("button", name="Add the webhook").click()
    assert page.get_by_label("Signing secret").input_value().startswith("whsec_")
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("list", name="Latest deliveries")).to_contain_text("Waiting")
    assert "secret-path" not in page.content()
    assert_accessible(page)

    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("button", name="Send a test")).to_have_count(0)
    receiver.close()
