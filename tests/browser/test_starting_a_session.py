from playwright.sync_api import expect

from tests.support.people import catalogue


def test_only_the_chosen_methods_settings_are_offered_and_sent(server, visit):
    dataset = server.admin.upload(catalogue()[0])
    page = visit(server, server.admin, f"/sessions/new?dataset={dataset['id']}")
    page.get_by_label("What “the same kind” means").fill("The same product")
    page.get_by_label("New annotators").fill("Ines\nJo\nKofi")
    page.get_by_label("Budget of questions").fill("10")
    page.get_by_text("Advanced").click()
    expect(page.get_by_label("Neighbours (K)")).to_be_hidden()

    page.get_by_label("Method", exact=True).select_option("hod")
    expect(page.get_by_label("Budget of questions")).to_be_hidden()
    page.get_by_label("Neighbours (K)").fill("20")
    page.get_by_label("ECOD").check()
    page.get_by_role("button", name="Start the session").click()

    expect(page.get_by_label("Link for Ines")).to_be_visible()
    settings = server.admin.api("GET", "/sessions")["sessions"][0]["settings"]
    assert {"method": "hod", "budget": None, "neighbours": 20, "detectors": ["ECOD"]}.items() <= settings.items()
