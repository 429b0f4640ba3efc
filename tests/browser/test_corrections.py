"""What the pages say when an admin corrects something, or slips."""

from playwright.sync_api import expect

from outsift.core.step import Kind
from tests.support.people import People, catalogue


def confirm(page, label):
    page.get_by_role("button", name=label).first.click()
    with page.expect_navigation():
        page.get_by_role("dialog").get_by_role("button", name=label).click()


def test_an_overrule_leaves_a_finished_session_done_and_offers_more(server, visit):
    people = People.start(server, team=1, votes=1)
    before = people.play()
    page = visit(server, server.admin, f"{people.path}/rows/{min(people.true_outliers)}")
    page.get_by_role("button", name="This row belongs").click()
    expect(page.get_by_text("Decided by an admin")).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("brought no new questions")).to_be_visible()
    expect(page.locator(".page-header")).to_contain_text("Done")
    assert people.session()["questions"] == before["questions"]


def test_a_flip_on_a_finished_hod_session_takes_its_rows_along_and_offers_questions(server, visit):
    people = People.start(server, team=1, votes=1, method="hod", pruning="off")
    before = people.play()
    page = visit(server, server.admin, f"{people.path}/kinds")
    with page.expect_navigation():
        page.get_by_role("button", name="It does not belong").first.click()
    flipped = people.session()
    assert (flipped["status"], flipped["questions"]) == ("done", before["questions"])
    assert flipped["outliers"] > before["outliers"] + 1

    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("To have them asked, keep looking")).to_be_visible()
    with page.expect_navigation():
        page.get_by_role("button", name="Keep looking").click()
    assert people.session()["status"] == "asking"


def test_under_hod_a_refused_kind_says_why_some_of_its_rows_stay(stage, visit):
    people = stage(method="hod")
    people.step(kinds=[Kind(0, (0,), 16, False)])
    page = visit(people.server, people.admin, f"{people.path}/kinds")
    expect(page.get_by_text("The others match a kind that still belongs")).to_be_visible()


def test_votes_count_again_though_a_replacement_has_answered(stage, visit):
    people = stage(questions=1, team=2, votes=1)
    ada, ben = people.annotators
    people.answer_next(ada)
    page = visit(people.server, people.admin, f"{people.path}/annotators")
    confirm(page, "Set votes aside")
    people.answer_next(ben)

    confirm(page, "Count their votes again")

    expect(page.get_by_role("row", name=ben.name)).to_contain_text("1 answer does not count")
    assert list(people.tallies()[0].ballots) == [ada.user_id]


def test_a_dataset_lists_its_sessions_and_can_be_read_anew_once_they_are_gone(server, visit):
    people = People.start(server, name="Spring clean")
    page = visit(server, server.admin, f"/datasets/{people.session()['dataset_id']}")
    expect(page.get_by_role("link", name="Spring clean")).to_have_attribute("href", people.path)
    expect(page.get_by_role("button", name="Read again", disabled=False)).to_have_count(0)

    people.admin.api("DELETE", people.path)
    page.reload()

    page.get_by_label("Header row").fill("0")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("129 rows, 3 columns")).to_be_visible()


def test_the_start_form_refuses_a_meaning_of_spaces_and_no_column(server, visit):
    page = visit(server, server.admin, f"/sessions/new?dataset={server.admin.upload(catalogue()[0])['id']}")
    page.expected_errors.append("422")
    page.get_by_label("What “the same kind” means").fill("   ")
    page.get_by_role("button", name="Start the session").click()
    expect(page.get_by_role("alert")).to_contain_text("only spaces")

    page.get_by_label("What “the same kind” means").fill("The same product")
    page.get_by_text("Guidelines and the columns").click()
    for column in ("title", "price"):
        page.get_by_role("checkbox", name=column, exact=True).uncheck()
    page.get_by_role("button", name="Start the session").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick at least one column")


def test_repeated_samples_get_names_of_their_own(server, visit):
    names = []
    for _ in range(2):
        page = visit(server, server.person("admin"))
        if (folded := page.get_by_text("Made-up samples")).count():
            folded.click()
        page.get_by_role("button", name="Try the sample table").click()
        page.wait_for_url("**/sessions/*")
        names.append(page.get_by_role("heading", level=1).text_content())
    assert names[0] != names[1]
