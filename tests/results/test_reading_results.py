import io
import struct

import pytest
from python_calamine import CalamineWorkbook

from tests.support.people import People, catalogue
from tests.support.waiting import wait_for


@pytest.fixture(scope="module")
def people(server):
    finished = People.start(server, method="hod", pruning="off")
    finished.play()
    return finished


def listed(people, query=""):
    return people.admin.api("GET", f"{people.path}/outliers?{query}")


def test_each_outlier_says_why(people):
    rows = listed(people)["rows"]
    assert {row["row"] for row in rows} == people.true_outliers
    for row in rows:
        assert row["nearest_context_inliers"] and not people.true_outliers & set(row["nearest_context_inliers"])
        assert 1 in row["differing_columns"] and 0 not in row["differing_columns"]
        assert row["decided_by"] == "annotators"
        assert row["comparisons"]
        assert all(
            vote["same"] == (people.kinds[vote["other"]] == people.kinds[row["row"]]) for vote in row["comparisons"]
        )


def test_the_counts_tell_checked_rows_from_inferred_and_unseen_ones(people):
    counts, exported = listed(people)["counts"], people.export()
    shown = {line[side] for line in people.export("answers.csv") for side in ("target_row", "option_row")}
    by_admin = {line["outsift_row"] for line in exported if line["outsift_decided_by"] == "admin"}
    for decider in ("annotators", "admin", "model"):
        assert counts[f"by_{decider}"] == sum(line["outsift_decided_by"] == decider for line in exported)
    reviewed = {
        str(row["row"]) for kind in people.admin.api("GET", f"{people.path}/kinds")["kinds"] for row in kind["examples"]
    }
    assert counts["never_shown"] == len(exported) - len(shown | by_admin | reviewed)


def test_outliers_are_searched_and_paged(people):
    tyres = {row for row, kind in enumerate(people.kinds) if kind == "tyre"}
    assert {row["row"] for row in listed(people, "search=TYRE")["rows"]} == tyres
    assert listed(people, "offset=3&limit=2")["rows"] == listed(people)["rows"][3:5]
    page = people.admin.get(f"{people.path}/results?search=tyre&decided_by=").text
    assert page.count('class="judged"') == len(tyres)
    assert "No outlier matches" in people.admin.get(f"{people.path}/results?decided_by=admin").text


def test_the_export_names_the_questions_behind_each_verdict(people):
    labels = people.export("pair-labels.csv")
    for line in people.export("export.csv?rows=outliers"):
        behind = {
            label["question"] for label in labels if line["outsift_row"] in (label["target_row"], label["option_row"])
        }
        assert set(line["outsift_questions"].split()) == behind != set()


def test_the_cleaned_table_is_the_file_without_its_outliers(people):
    header, *lines = catalogue()[0].decode().splitlines()
    cleaned = people.admin.get(f"/api/v1{people.path}/export.csv?rows=cleaned").content.decode("utf-8-sig")
    assert cleaned.splitlines() == [
        header,
        *(line for row, line in enumerate(lines) if row not in people.true_outliers),
    ]


@pytest.mark.parametrize("file", ["export.{}?rows=all", "answers.{}", "pair-labels.{}"])
def test_excel_holds_what_csv_holds(people, file):
    content = people.admin.get(f"/api/v1{people.path}/{file.format('xlsx')}").content
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    lines = people.export(file.format("csv"))
    assert header == list(lines[0])
    assert len(rows) == len(lines)
    if "sku" in header:
        assert [row[0] for row in rows] == [line["sku"] for line in lines]


def test_overruling_a_row_changes_its_verdict_until_it_is_withdrawn(server):
    people = People.start(server, team=1, votes=1)
    people.play()
    row = min(people.true_outliers)
    path = f"{people.path}/rows/{row}"

    people.admin.api("PUT", path, {"belongs": True})
    people.play()
    judged = people.admin.api("GET", path)
    assert (judged["verdict"], judged["decided_by"]) == ("inlier", "admin")

    people.admin.api("PUT", path, {"belongs": None})
    people.play()
    assert people.admin.api("GET", path)["verdict"] == "outlier"
    assert people.admin.put(f"/api/v1{people.path}/rows/9999", json={"belongs": True}).status_code == 404


def test_the_map_puts_each_row_beside_its_own_kind(people):
    people.admin.post(f"{people.path}/map")
    data = wait_for(lambda: (reply := people.admin.get(f"{people.path}/map/points")).is_success and reply.content)
    rows = range(len(people.kinds))
    points = [complex(x, y) for x, y in struct.iter_unpack("<HH", data[: 4 * len(rows)])]

    assert {row for row in rows if data[4 * len(rows) + row] == 2} == people.true_outliers
    beside = [
        min((other for other in rows if other != row), key=lambda o: abs(points[o] - points[row])) for row in rows
    ]
    assert sum(people.kinds[row] == people.kinds[beside[row]] for row in rows) >= 0.95 * len(rows)
