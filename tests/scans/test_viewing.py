import html
import random
import re
from itertools import permutations

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.scan.result import Leak
from outsift.samples.collection import Message
from outsift.scans.leaks import picture
from outsift.scans.marking import marked
from outsift.server.application import create_app
from outsift.storage.db import engine
from tests.scans.collection import (
    CHOIR_ROW,
    DOCUMENTS,
    EMPTY_ROW,
    FOLDERS,
    HOSTILE_ROW,
    UNFILED_ROW,
    Scanned,
    as_csv,
)


def shown(scan, query):
    return [int(row) for row in re.findall(r'id="row-(\d+)"', scan.admin.get(f"{scan.path}?{query}").text)]


@pytest.mark.parametrize(("name", "letter", "score"), [("misfiled", "M", "m_score"), ("out-of-place", "O", "o_score")])
def test_a_list_is_ranked_and_continues_past_the_threshold(scanned, name, letter, score):
    flagged, more = scanned.listed(list=name), scanned.listed(list=name, more=True, limit=1000)
    assert {entry["type"] for entry in flagged} == {letter}
    assert all(entry["phrases"] and 0 < entry["confidence"] <= 1 for entry in flagged)
    assert more[: len(flagged)] == flagged
    assert {entry["type"] for entry in more[len(flagged) :]} == {"inlier"}
    assert [entry[score] for entry in more] == sorted((entry[score] for entry in more), reverse=True)
    assert shown(scanned, f"list={name}&more=true&page=2") == [entry["row"] for entry in more[25:50]]


def test_a_list_is_filtered_by_folder_and_by_suggested_folder(scanned):
    everything = scanned.listed()
    for number, name in enumerate(FOLDERS):
        assert scanned.listed(folder=number) == [entry for entry in everything if entry["folder"] == name]
        assert scanned.listed(suggested=number) == [entry for entry in everything if entry["suggested_folder"] == name]


@pytest.mark.parametrize("more", [False, True])
@pytest.mark.parametrize("words", ["PARCEL", "%_SS", "_", "\\", "no such words", "fee  credit", "hello, the"])
def test_a_search_keeps_the_order_and_takes_each_word_literally(scanned, words, more):
    rows = scanned.rows(more=more, limit=1000)
    expected = [row for row in rows if all(word in DOCUMENTS[row].text.casefold() for word in words.casefold().split())]
    assert scanned.rows(more=more, search=words, limit=1000) == expected
    assert scanned.rows(more=more, search=words, offset=1, limit=2) == expected[1:3]


def test_a_long_search_past_the_threshold_is_paged(scanned):
    assert scanned.get("/documents", more=True, search="the", limit=25)["total"] is None
    assert 'rel="next"' in scanned.admin.get(f"{scanned.path}?more=true&search=the").text
    assert shown(scanned, "more=true&search=the&page=2") == scanned.rows(more=True, search="the")[25:50]


def test_empty_documents_and_those_with_no_folder_have_lists_of_their_own(scanned):
    assert shown(scanned, "list=empty") == [EMPTY_ROW]
    assert EMPTY_ROW not in scanned.rows(list="out-of-place", more=True, limit=1000)
    [unfiled] = scanned.listed(list="unfiled")
    assert (unfiled["row"], unfiled["folder"], unfiled["suggested_folder"]) == (UNFILED_ROW, None, "Delivery")
    for row in (EMPTY_ROW, UNFILED_ROW, 0):
        assert scanned.admin.get(f"{scanned.path}/documents/{row}").status_code == 200


def test_a_document_has_its_whole_text_its_neighbours_and_its_scores_by_folder(scanned):
    document = scanned.get(f"/documents/{HOSTILE_ROW}")
    assert document["text"] == DOCUMENTS[HOSTILE_ROW].text
    assert {DOCUMENTS[near["document"]["row"]].topic for near in document["nearest"]} == {"Billing"}
    assert document["folder_scores"][0]["folder"] == "Billing"
    assert sum(scored["score"] for scored in document["folder_scores"]) == pytest.approx(1, abs=0.01)
    for path in (f"/documents/{HOSTILE_ROW}", ""):
        page = scanned.admin.get(scanned.path + path).text
        assert "<mark>" in page and "=<script>" not in page


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.sampled_from(["<b>", "&amp;", " ", "Card", "fee", "银行", "ß"])).map("".join))
def test_highlighting_changes_nothing_but_adds_marks(text):
    plain = re.sub("</?mark>", "", str(marked(text, ["card fee", "b", "银行", "amp"])))
    assert "<" not in plain and html.unescape(plain) == text


def test_the_overview_agrees_with_the_lists(scanned):
    overview = scanned.get("/overview")
    assert [folder["name"] for folder in overview["folders"]] == FOLDERS
    for folder in overview["folders"]:
        assert folder["phrases"]
        assert folder["documents"] == sum(one.folder == folder["name"] for one in DOCUMENTS)
        assert folder["type_m"] == len(scanned.rows(folder=folder["id"]))
        assert folder["suggested"] == len(scanned.rows(suggested=folder["id"]))
        assert folder["type_o"] == len(scanned.rows(list="out-of-place", folder=folder["id"]))
    for leak in overview["leaks"]:
        assert leak["documents"] == len(scanned.rows(folder=leak["folder"], suggested=leak["suggested"]))
    assert scanned.admin.get(f"{scanned.path}/folders").text.count("<path") == len(overview["leaks"])
    assert CHOIR_ROW in overview["topics"][0]["documents"]
    assert sorted(shown(scanned, "list=out-of-place&topic=0")) == sorted(overview["topics"][0]["documents"])


@pytest.mark.parametrize("folders", [2, 150])
def test_the_picture_of_leaks_stays_small_and_each_band_joins_its_two_folders(folders):
    pairs = random.Random(0).sample(list(permutations(range(folders), 2)), folders)
    drawn = picture([Leak(a, b, len(pairs) - rank) for rank, (a, b) in enumerate(pairs)])
    assert 2 <= drawn.lines <= 15 and drawn.bands[0].width >= drawn.bands[-1].width
    for band in drawn.bands:
        assert list(drawn.left)[int(band.left - (drawn.lines - len(drawn.left)) / 2)] == band.leak.folder
        assert list(drawn.right)[int(band.right - (drawn.lines - len(drawn.right)) / 2)] == band.leak.suggested


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("?page=999", 200),
        ("?folder=99&suggested=99", 200),
        ("?folder=&search=", 200),
        ("/folders?folder=99", 200),
        ("/topics?page=99", 200),
        ("?topic=99", 404),
        ("/documents/9999", 404),
        ("?page=0", 422),
        ("?search=%00", 422),
        ("?list=other", 422),
    ],
)
def test_an_odd_address_is_never_a_server_error(scanned, path, status):
    assert scanned.admin.get(scanned.path + path).status_code == status


def test_a_page_takes_as_many_queries_for_a_larger_collection(server, scanned):
    many = [Message(one.folder, f"{one.text} Ticket {n}.", one.topic) for n in range(4) for one in DOCUMENTS]
    larger = Scanned.start(server.admin, server.admin.upload(as_csv(many))["id"]).done()
    pages = ["", "?search=parcel", "?more=true&page=3", "/folders", "/topics", "/documents/3", "/verification"]
    with server.in_process():
        client, queries = TestClient(create_app(), headers=dict(server.admin.headers)), []
        sa.event.listen(engine(), "before_cursor_execute", lambda *details: queries.append(details))

        def count(path):
            client.get(path)  # The process keeps the last scan that it read.
            queries.clear()
            assert client.get(path).status_code == 200
            return len(queries)

        for page in pages:
            assert count(larger.path + page) <= count(scanned.path + page), page
