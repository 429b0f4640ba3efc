def test_a_name_is_taken_whatever_its_case(server, admin):
    reply = admin.post("/api/v1/users", json={"name": server.person().name.upper(), "role": "annotator"})
    assert reply.status_code == 409


def test_a_name_that_cannot_be_stored_is_refused(admin):
    for name in (" ", "a\0b", "x" * 201):
        assert admin.post("/api/v1/users", json={"name": name}).status_code == 422


def test_markup_in_a_name_stays_text(server, admin):
    admin.api("POST", "/users", {"name": f"<script>{server.person().name}</script>"})
    page = admin.get("/people").text
    assert "&lt;script&gt;annotator" in page and "<script>annotator" not in page


def test_an_admin_cannot_lock_themself_out(admin):
    for change in ({"active": False}, {"role": "annotator"}):
        assert admin.patch(f"/api/v1/users/{admin.user_id}", json=change).status_code == 409


def test_a_new_role_holds_from_the_next_request(server, admin):
    person = server.person()
    assert person.get("/api/v1/users").status_code == 403
    admin.post(f"/people/{person.user_id}", data={"role": "admin"})
    assert person.name in [user["name"] for user in person.api("GET", "/users")["users"]]


def test_a_revoked_token_stops_working_and_others_do_not(server):
    person, stranger = server.annotators(2)
    script = server.client(person.api("POST", "/tokens", {"label": "script"})["token"])
    [made] = [token for token in script.api("GET", "/tokens")["tokens"] if token["label"] == "script"]

    assert stranger.delete(f"/api/v1/tokens/{made['id']}").status_code == 404
    person.api("DELETE", f"/tokens/{made['id']}")

    assert script.get("/api/v1/tokens").status_code == 401
    assert [token["user_id"] for token in person.api("GET", "/tokens")["tokens"]] == [person.user_id]
