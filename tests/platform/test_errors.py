"""Each kind of client gets an error in the form that it can show."""

import pytest

HTMX = {"HX-Request": "true"}


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"{}", "“name” is required."),
        (b'{"name": " "}', "“name” must not be empty."),
        (b'{"name": "a\\u0000"}', "“name” must not contain a NUL character."),
        (b'{"name": "Ada", "role": "queen"}', "“role” must be 'admin' or 'annotator'."),
        (b'{"name"', "The input is not valid JSON."),
        (b"[]", "The input must be a JSON object, sent as application/json."),
    ],
)
def test_the_api_says_what_is_wrong_in_a_sentence(sqlite_server, body, detail):
    response = sqlite_server.admin.post("/api/v1/users", content=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()) == (422, {"detail": detail})


def test_a_browser_gets_a_page(sqlite_server):
    response = sqlite_server.admin.get("/nowhere")
    assert response.status_code == 404
    assert "<html" in response.text
    assert "There is nothing at this address." in response.text


def test_htmx_gets_the_message_as_text_for_the_alert_area(sqlite_server):
    for _ in range(2):
        response = sqlite_server.admin.post("/people", data={"name": "<b>Twice</b>"}, headers=HTMX)
    assert (response.status_code, response.headers["HX-Retarget"]) == (409, "#alert")
    assert response.text == "Someone is already called “&lt;b&gt;Twice&lt;/b&gt;”."


def test_signing_in_leads_back_to_the_page_that_was_open(sqlite_server):
    nobody = sqlite_server.client()
    assert nobody.get("/people?a=1").headers["location"] == "/sign-in?next=%2Fpeople%3Fa%3D1"
    posted = nobody.post("/people/1/link", headers=HTMX | {"Referer": f"{sqlite_server.url}/people"})
    assert posted.headers["HX-Redirect"] == "/sign-in?next=%2Fpeople"
