import gzip
import html
import json

import pytest

from outsift.batches.checking import judge, open_model
from tests.support import weeks
from tests.support.weeks import FIRST, SECOND, as_csv, week


@pytest.fixture(scope="module")
def first(server):
    people = weeks.start(
        server, week(1, FIRST), name="Week 1", meaning="The same product", guidelines="Skip brands", k=4, votes=1
    )
    people.play()
    assert people.outliers() == people.true_outliers
    weeks.name_kinds(people, tyre="Tyres", novel="Novels")
    return people


@pytest.fixture(scope="module")
def second(server, first):
    rows = [row | {"note": "checked" if place % 2 else ""} for place, row in enumerate(week(2, SECOND))]
    people = weeks.start(server, rows, first, ("price", "note", "title", "sku"), name="Week 2")
    people.at_once = people.session(), people.outliers()
    people.play()
    return people


def rows_of(people, kind):
    return {row for row, its in enumerate(people.kinds) if its == kind}


def model_of(people, folder):
    response = people.admin.get(f"/api/v1{people.path}/model")
    assert response.status_code == 200, response.text
    (folder / "model.outsift").write_bytes(response.content)
    return open_model(folder / "model.outsift")


def verdicts(model, rows, columns=weeks.COLUMNS):
    (judged,) = judge(model, columns, [[row[name] for name in columns] for row in rows])
    return judged


def test_it_takes_over_the_wording_the_settings_and_the_team(first, second):
    session = second.session()
    assert (session["based_on"], session["meaning"], session["settings"]["k"]) == (
        first.session_id,
        "The same product",
        4,
    )
    team = second.admin.api("GET", f"{second.path}/annotators")["annotators"]
    assert {member["id"] for member in team} == {annotator.user_id for annotator in first.annotators}
    assert "Skip brands" in second.admin.get(f"{second.path}/settings").text


def test_it_gives_verdicts_before_anybody_is_asked(second):
    session, outliers = second.at_once
    assert (session["answers"], session["pending_kinds"], session["status"]) == (0, 0, "asking")
    assert rows_of(second, "tyre") <= outliers <= second.true_outliers


def test_it_finds_a_new_kind_and_audits_afresh(second):
    assert second.outliers() == second.true_outliers
    assert second.session()["audited_rows"] > 20


def test_the_series_shows_the_rates_and_the_kinds_that_changed(first, second):
    series = second.admin.api("GET", f"{second.path}/series")
    assert [(b["name"], b["outliers"], b["rows"]) for b in series["batches"]] == [
        ("Week 1", 12, 132),
        ("Week 2", 32, 182),
    ]
    foreign = {kind["change"]: (kind["name"], kind["sizes"]) for kind in series["kinds"] if not kind["belongs"]}
    assert (foreign["growing"], foreign["gone"], foreign["new"][1]) == (("Tyres", [6, 25]), ("Novels", [6, 0]), [0, 7])
    assert [kind["change"] for kind in series["kinds"] if kind["belongs"]] == [None] * 3
    assert len(first.admin.api("GET", f"{first.path}/series")["batches"]) > 1


def test_a_model_knows_every_batch_before_it(second, tmp_path):
    rows = week(3, {"kettle": 20, "novel": 3, "sock": 3})
    judged = verdicts(model_of(second, tmp_path), rows)
    assert judged.outlier.tolist() == [row["kind"] != "kettle" for row in rows]
    assert {name for name, row in zip(judged.kind_name, rows, strict=True) if row["kind"] == "novel"} == {"Novels"}


def test_the_model_says_that_it_holds_rows_and_holds_only_those_columns_that_it_needs(first):
    response = first.admin.get(f"/api/v1{first.path}/model")
    saved = json.loads(gzip.decompress(response.content))
    assert 'filename="Week 1.outsift"' in response.headers["Content-Disposition"]
    assert "holds rows of the data" in saved["notice"]
    assert [column["name"] for column in saved["columns"]] == ["title", "price"]
    assert first.annotators[0].get(f"/api/v1{first.path}/model").status_code == 403


def test_rows_that_people_have_judged_are_not_asked_about_again(server, first):
    judged = {row for row, line in enumerate(first.export()) if line["outsift_decided_by"] == "annotators"}
    again = weeks.start(server, week(1, FIRST), first)
    again.session()
    assert judged <= {row for row, line in enumerate(again.export()) if line["outsift_decided_by"] == "annotators"}
    again.play()
    boxes = [{int(line["target_row"]), int(line["option_row"])} for line in again.export("pair-labels.csv")]
    assert judged and boxes and not any(box <= judged for box in boxes)
    assert again.outliers() == again.true_outliers


def test_flipping_an_earlier_kind_reaches_the_later_model(server, first, tmp_path):
    people = weeks.start(server, week(4, FIRST), first)
    people.play()
    people.admin.api(
        "POST", f"{people.path}/kinds", {"decisions": [{"id": weeks.kind_of(people, "novel")["id"], "belongs": True}]}
    )
    people.session()
    assert people.outliers() == rows_of(people, "tyre")
    rows = week(1, FIRST) + week(5, FIRST)
    assert verdicts(model_of(people, tmp_path), rows).outlier.tolist() == [row["kind"] == "tyre" for row in rows]


def test_a_missing_column_is_named(server, first):
    dataset = server.admin.upload(weeks.as_csv(week(2, FIRST), ("sku", "title")))
    response = server.admin.post("/api/v1/sessions", json={"dataset_id": dataset["id"], "based_on": first.session_id})
    assert response.status_code == 422 and "“price”" in response.text
    assert "“price”" in server.admin.get(f"{first.path}/next-batch/{dataset['id']}").text


@pytest.mark.parametrize(
    ("settings", "status"), [({"method": "hod"}, 422), ({"group_column": "sku"}, 422), ({"based_on": 10**6}, 404)]
)
def test_what_cannot_build_on_it_is_refused(first, settings, status):
    request = {"dataset_id": first.session()["dataset_id"], "based_on": first.session_id} | settings
    assert first.admin.post("/api/v1/sessions", json=request).status_code == status


def test_working_alone_carries_over_unless_a_team_is_given(server, first):
    alone = weeks.start(server, week(2, SECOND), first, alone=True)
    alone.session()
    server.admin.api("POST", f"{alone.path}/finish")
    request = {"dataset_id": alone.session()["dataset_id"], "based_on": alone.session_id}
    teams = {}, {"annotators": [server.admin.user_id]}
    assert [server.admin.api("POST", "/sessions", request | team)["settings"]["alone"] for team in teams] == [
        True,
        False,
    ]


def test_an_unfinished_session_has_no_model(server):
    people = weeks.start(server, week(1, FIRST))
    request = {"dataset_id": people.session()["dataset_id"], "based_on": people.session_id}
    assert server.admin.get(f"/api/v1{people.path}/model").status_code == 409
    assert server.admin.post("/api/v1/sessions", json=request).status_code == 409


def test_a_batch_after_a_hod_session_outlives_it_and_its_dataset(server):
    admin, earlier = server.admin, weeks.start(server, week(1, FIRST), method="hod", votes=1, name="Old")
    dataset = f"/datasets/{earlier.play()['dataset_id']}"
    later = weeks.start(server, week(2, SECOND), earlier, name="<New>")
    warning = "Copies of some of its rows stay in the later session “<New>”"
    page = admin.get(f"{earlier.path}/settings").text
    assert warning in html.unescape(page) and "<New>" not in page
    admin.api("DELETE", earlier.path)
    assert warning in html.unescape(admin.get(dataset).text)
    admin.api("DELETE", dataset)

    assert later.play()["settings"]["method"] == "adaptive"
    assert later.outliers() == later.true_outliers
    batches = admin.api("GET", f"{later.path}/series")["batches"]
    assert [(batch["name"], batch["deleted"]) for batch in batches] == [("Old", True), ("<New>", False)]


def test_groups_carry_over_and_a_new_one_is_checked_like_any(server, tmp_path):
    def shelved(number, sizes):
        rows = [row | {"shelf": row["kind"]} for row in week(number, sizes)]
        misplaced = [place for place, row in enumerate(rows) if row["kind"] == "toaster"][:4]
        for place in misplaced:
            rows[place]["shelf"] = "Kettle "
        return rows, set(misplaced)

    def play(rows, misplaced, after=None, **settings):
        people = weeks.start(server, rows, after, columns, votes=1, **settings)
        people.kinds = ["tyre" if place in misplaced else kind for place, kind in enumerate(people.kinds)]
        people.play()
        assert people.outliers() == misplaced
        return people

    columns = (*weeks.COLUMNS, "shelf")
    first = play(*shelved(1, {"kettle": 40, "toaster": 40}), group_column="shelf")
    rows, misplaced = shelved(2, {"kettle": 30, "toaster": 30, "blender": 30})
    judged = verdicts(model_of(first, tmp_path), rows, columns)
    assert set(judged.outlier.nonzero()[0].tolist()) == misplaced
    assert all(unfamiliar for unfamiliar, row in zip(judged.unfamiliar, rows, strict=True) if row["kind"] == "blender")
    play(rows, misplaced, first)


def test_a_column_is_read_as_it_was_before(server):
    def dated(number, days):
        rows = week(number, FIRST)
        return [
            row | {"day": f"03/{days[place % len(days)]:02}/2026", "shop": place % 3} for place, row in enumerate(rows)
        ]

    columns = (*weeks.COLUMNS, "day", "shop")
    dataset = server.admin.upload(weeks.as_csv(dated(1, [5, 25]), columns))["id"]
    server.admin.api("PATCH", f"/datasets/{dataset}", {"types": {"shop": "category"}})
    first = weeks.start(server, dated(1, [5, 25]), columns=columns, dataset_id=dataset, votes=1)
    first.play()
    later = weeks.start(server, dated(2, [6, 7]), first, columns).session()
    found = {c["name"]: c for c in server.admin.api("GET", f"/datasets/{later['dataset_id']}")["columns"]}
    assert (found["shop"]["type"], found["day"]["spelling"]) == ("category", "month_first")


def test_labels_never_become_a_column_that_rows_are_compared_by(server, first):
    rows = [row | {"price": "outlier" if row["kind"] == "tyre" else "inlier"} for row in week(9, FIRST)]
    dataset = server.admin.upload(as_csv(rows))["id"]
    server.admin.api("PATCH", f"/datasets/{dataset}", {"types": {"price": "label"}})
    reply = server.admin.post("/api/v1/sessions", json={"dataset_id": dataset, "based_on": first.session_id})
    assert reply.status_code == 422
    assert "“price” is marked as known labels" in reply.json()["detail"]
