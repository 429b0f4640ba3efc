"""The admin's journeys through a running and a finished session."""

import re

from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.people import People, catalogue


def confirm(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label).click()


def test_the_overview_follows_the_session_without_a_reload(server, visit):
    people = People.start(server, team=1, votes=1)
    people.until_asking()
    page = visit(server, server.admin, people.path)
    expect(page.get_by_role("heading", name=f"Waiting for {people.annotators[0].name}")).to_be_visible()

    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("heading", name="Paused")).to_be_visible()
    assert people.next(people.annotators[0]) is None
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    people.play()

    expect(page.get_by_role("heading", name=f"Finished: {len(people.true_outliers)} outliers")).to_be_visible()
    expect(page.get_by_role("img", name=re.compile(r"outliers after \d+ questions"))).to_be_visible()


def test_an_admin_sees_the_price_of_a_recall_and_the_bound_narrows(server, visit):
    people = People.start(server, team=1, votes=1)
    before = people.play()
    price = next(price["questions"] for price in before["recall_prices"] if price["recall"] == 0.9)
    page = visit(server, server.admin, people.path)
    expect(page.get_by_text(f"and at most {before['missed']['at_most']}")).to_be_visible()

    page.get_by_label(re.compile(f"recall of 90% About {price} more question")).check()
    with page.expect_navigation():
        page.get_by_role("button", name="Keep looking").click()
    after = people.play()

    expect(page.get_by_text("The audit reached the recall that you asked for.")).to_be_visible()
    expect(
        page.get_by_role("img", name=re.compile(rf"bound went from \d+ to {after['missed']['at_most']} "))
    ).to_be_visible()
    assert after["missed"]["at_most"] < before["missed"]["at_most"]
    assert_accessible(page)


def test_an_admin_unticks_one_example_changes_the_budget_and_finishes_early(server, visit):
    people = People.start(server, team=1, votes=1, budget=30)
    people.session()
    kinds = people.admin.api("GET", f"{people.path}/kinds")["kinds"]
    odd, refused = kinds[0]["examples"][1]["row"], kinds[1]
    page = visit(server, server.admin, f"{people.path}/kinds")
    page.get_by_label(f"Row {odd + 1} belongs").uncheck()
    page.get_by_label(f"Kind {refused['id']} belongs").uncheck()
    expect(page.get_by_label(f"Row {refused['examples'][0]['row'] + 1} belongs")).not_to_be_checked()
    assert_accessible(page)
    page.get_by_role("button", name="Confirm").click()

    page.get_by_role("link", name="Change").click()
    page.get_by_label("Budget of questions").fill("45")
    page.get_by_role("button", name="Change the budget").click()
    expect(page.locator(".stat", has_text="Budget")).to_contain_text("45")
    page.get_by_role("button", name="Finish now").click()
    confirm(page, "Finish now")

    expect(page.get_by_role("heading", name="Finished early")).to_be_visible()
    by_admin = {
        row: line["outsift_verdict"]
        for row, line in enumerate(people.export())
        if line["outsift_decided_by"] == "admin"
    }
    assert by_admin == {odd: "outlier"}


def test_the_results_of_a_paused_session_follow_an_overrule(server, visit):
    people = People.start(server, team=1, votes=1)
    people.play(until=lambda session: session["outliers"] > 1)
    people.admin.api("PATCH", people.path, {"paused": True})
    page = visit(server, server.admin, f"{people.path}/results")
    overruled = page.locator(f"#{page.locator('.judged').first.get_attribute('id')}")

    overruled.get_by_role("checkbox").check()
    page.get_by_role("button", name="Mark as belonging").click()

    expect(overruled).to_have_count(0)
    expect(page.get_by_text("1 by an admin")).to_be_visible()

    people.session()
    page.reload()
    with page.expect_event("load"):
        page.get_by_role("button", name="This kind belongs").first.click()
        confirm(page, "This kind belongs")
    left = people.session()["outliers"]
    expect(page.locator(".judged")).to_have_count(left)
    expect(page.locator(".stat.outlier dd").first).to_have_text(str(left))


def test_a_click_on_the_map_opens_that_row(server, visit):
    people = People.start(server, team=1, votes=1)
    people.play()
    page = visit(server, server.admin, f"{people.path}/map")
    canvas = page.locator("canvas")
    expect(canvas).to_have_attribute("data-zoomed", "1")
    page.get_by_role("button", name="Zoom in").click()
    expect(canvas).to_have_attribute("data-zoomed", "2")
    page.get_by_role("button", name="Show all").click()
    expect(canvas).to_have_attribute("data-zoomed", "1")

    reddest = canvas.evaluate("""canvas => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const pixel = data.findIndex((red, at) => at % 4 === 0 && red > data[at + 1] + 50) / 4;
        return { x: pixel % canvas.width, y: Math.floor(pixel / canvas.width) + 4 };
    }""")
    canvas.click(position=reddest)

    page.wait_for_url(re.compile(r"/rows/\d+$"))
    assert int(page.url.rpartition("/")[2]) in people.true_outliers


def test_an_admin_sets_votes_aside_and_invites_a_replacement(server, visit):
    people = People.start(server)
    people.until_asking()
    ada = people.annotators[0]
    people.answer_next(ada)
    page = visit(server, server.admin, f"{people.path}/annotators")

    page.get_by_role("button", name="Set votes aside").click()
    confirm(page, "Set votes aside")
    expect(page.get_by_role("row", name=ada.name)).to_contain_text("Votes set aside")
    page.get_by_label("New annotators").fill(f"{ada.name} stand-in")
    page.get_by_role("button", name="Add", exact=True).click()

    expect(page.get_by_label(f"Link for {ada.name} stand-in")).to_have_value(re.compile("/join#"))
    assert people.session()["answers"] == 0


def test_someone_with_a_single_annotator_is_offered_one_vote(server, visit):
    dataset = server.admin.upload(catalogue()[0])
    page = visit(server, server.admin, f"/sessions/new?dataset={dataset['id']}")
    page.get_by_label("What “the same kind” means").fill("The same sort of product.")
    page.get_by_label(f"{server.admin.name} (you)").check()

    page.get_by_role("button", name="Use one vote").click()
    page.get_by_label("Recall to show").fill("0.9")
    page.get_by_text("Advanced").click()
    expect(page.get_by_label("Kinds to compare with (h)")).to_be_hidden()
    page.get_by_role("button", name="Start the session").click()

    page.wait_for_url(re.compile(r"/sessions/\d+$"))
    settings = server.admin.api("GET", page.url.removeprefix(server.url))["settings"]
    assert (settings["votes"], settings["recall"]) == (1, 0.9)
