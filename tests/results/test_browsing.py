"""Searching, filtering and sorting all rows, and the names of kinds."""

import re

import pytest
from sqlalchemy import delete

from outsift.sessions.workbench.models import KindName, VectorChunk
from outsift.storage import db
from tests.support.people import People, catalogue
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def people(server):
    finished = People.start(server, team=1, votes=1)
    finished.play()
    return finished


def listed(people, **query):
    rows = []
    while True:
        page = people.admin.api("GET", f"{people.path}/rows", params=query | {"offset": len(rows), "limit": 100})
        rows += [row["row"] for row in page["rows"]]
        if len(rows) == page["total"]:
            return rows


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ({}, lambda line: True),
        ({"search": "KETTLE arlo"}, lambda line: line["title"].startswith("Arlo electric kettle")),
        ({"search": '"kettle cordless"'}, lambda line: "kettle cordless" in line["title"]),
        ({"search": "00017"}, lambda line: line["sku"] == "00017"),
        ({"verdict": "inlier", "search": "e"}, lambda line: line["outsift_verdict"] == "inlier"),
        ({"decided_by": "annotators"}, lambda line: line["outsift_decided_by"] == "annotators"),
        ({"min_score": 0.5}, lambda line: float(line["outsift_score"]) >= 0.5),
        ({"max_score": 0.5}, lambda line: float(line["outsift_score"]) <= 0.5),
        ({"where": ["2:min:30", "2:max:50"]}, lambda line: 30 <= float(line["price"]) <= 50),
        ({"where": ["1:has:TYRE", "0:not:00001"]}, lambda line: "tyre" in line["title"] and line["sku"] != "00001"),
        ({"where": "0:is:00003"}, lambda line: line["sku"] == "00003"),
    ],
)
def test_a_filter_leaves_the_rows_that_meet_it(people, query, holds):
    assert listed(people, **query) == [row for row, line in enumerate(people.export()) if holds(line)] != []


def test_a_kind_s_rows_are_those_exported_under_it(people):
    kinds = [int(line["outsift_kind"] or -1) for line in people.export()]
    for kind in set(kinds):
        assert listed(people, kind=kind) == [row for row, own in enumerate(kinds) if own == kind]


def test_rows_are_sorted_by_number_text_or_score(people):
    lines = people.export()
    for sort, key in [("2", lambda line: float(line["price"])), ("1", lambda line: line["title"].lower())]:
        assert [key(lines[row]) for row in listed(people, sort=sort)] == sorted(map(key, lines))
        assert [key(lines[row]) for row in listed(people, sort=f"-{sort}")] == sorted(map(key, lines), reverse=True)
    suspects = listed(people, view="suspects")
    assert suspects == [row for row in listed(people, sort="-score") if row not in people.true_outliers][:100]


def test_a_column_s_values_are_counted_among_the_rows_listed(people):
    tyres = [line["price"] for line in people.export() if "tyre" in line["title"]]
    facet = people.admin.api("GET", f"{people.path}/columns/2?search=tyre")
    assert {found["value"]: found["rows"] for found in facet["commonest"]} == dict.fromkeys(tyres, 1)
    assert (facet["least"], facet["greatest"]) == (min(tyres, key=float), max(tyres, key=float))


@pytest.mark.parametrize(
    "query",
    ["where=9:is:1", "where=1:min:3", "where=2:min:cheap", "where=price", "sort=7", "group=a", "lasso=1.2", "serch=a"],
)
def test_a_filter_that_makes_no_sense_is_refused(people, query):
    assert people.admin.get(f"/api/v1{people.path}/rows?{query}").status_code == 422


def test_more_like_this_lists_the_row_s_own_kind_first(people):
    tyres = {row for row, kind in enumerate(people.kinds) if kind == "tyre"}
    assert set(listed(people, like=min(tyres))[:3]) == tyres - {min(tyres)}
    assert people.admin.get(f"/api/v1{people.path}/rows?like=999").status_code == 404


def test_kinds_are_named_for_their_words_until_the_admin_names_them(people):
    def kinds():
        return people.admin.api("GET", f"{people.path}/kinds")["kinds"]

    tyre = next(kind for kind in kinds() if people.kinds[kind["examples"][0]["row"]] == "tyre")
    assert "tyre" in tyre["name"] and tyre["traits"][0]["share"] > tyre["traits"][0]["elsewhere"]
    for name, exported in [("=Car parts", "'=Car parts"), (None, tyre["name"])]:
        people.admin.api("PATCH", f"{people.path}/kinds/{tyre['id']}", {"name": name})
        assert {line["outsift_kind_name"] for line in people.export() if "tyre" in line["title"]} == {exported}
    assert tyre in kinds()
    assert people.admin.patch(f"/api/v1{people.path}/kinds/999", json={"name": "x"}).status_code == 404


def test_the_export_gives_each_outlier_the_reason_that_its_page_gives(people):
    for row, line in enumerate(people.export()):
        if row in people.true_outliers:
            judged = people.admin.api("GET", f"{people.path}/rows/{row}")
            assert line["outsift_reason"] == judged["reason"] == judged["findings"][0]["text"]
            assert line["outsift_reason_column"] == ["sku", "title", "price"][judged["differing_columns"][0]]
        else:
            assert line["outsift_reason"] == line["outsift_reason_column"] == ""


def test_a_session_stored_without_names_or_vectors_gets_both(server):
    people = People.start(server)
    people.session()
    kinds = people.admin.api("GET", f"{people.path}/kinds")
    with server.in_process(), db.writing() as transaction:
        for model in (KindName, VectorChunk):
            transaction.execute(delete(model).filter_by(session_id=people.session_id))

    assert people.admin.api("GET", f"{people.path}/kinds") == kinds
    assert people.admin.get(f"/api/v1{people.path}/rows?like=0").status_code == 409
    wait_for(lambda: people.admin.get(f"/api/v1{people.path}/rows?like=0").is_success)
    assert people.kinds[listed(people, like=0)[0]] == people.kinds[0]


def test_a_grouped_session_lists_and_explains_its_outliers_within_their_groups(server):
    content, kinds = catalogue(strays=0)
    header, *lines = content.decode().splitlines()
    sections = [f"{kind}s" for kind in kinds]
    misfiled = [kinds.index("kettle"), kinds.index("toaster"), kinds.index("blender")]
    for row, section in zip(misfiled, ["TOASTERS", "blenders", "toasters"], strict=True):
        sections[row] = section
    table = "\n".join([f"{header},section", *map(",".join, zip(lines, sections, strict=True))])
    request = {"dataset_id": server.admin.upload(table.encode())["id"], "alone": True, "group_column": "section"}
    people = People(server.admin, [], server.admin.api("POST", "/sessions", request)["id"], kinds)
    people.session()
    people.admin.api("POST", f"{people.path}/marks", {"rows": misfiled, "belongs": False})
    people.session()

    page = people.admin.get(f"{people.path}/results?decided_by=admin").text
    headings = re.findall(r'<h2><a[^>]*>(\w+)</a> <span class="muted small">(\d) outlier', page)
    assert [(name.lower(), count) for name, count in headings] == [("blenders", "1"), ("toasters", "2")]
    assert listed(people, view="marked", group="Blenders") == [misfiled[1]]
    title = next(
        f for f in people.admin.api("GET", f"{people.path}/rows/{misfiled[0]}")["findings"] if f["column"] == 1
    )
    own, usual = title["text"].split(";")
    assert "kettle" in own and "toaster" in usual
