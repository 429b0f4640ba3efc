"""Labels, scores and vectors that come with a table, over HTTP."""

import csv
import io

import numpy as np
import pytest

from tests.core.scan.test_encoder import model_folder  # noqa: F401
from tests.datasets.files import as_csv
from tests.support.people import STRAYS, People, catalogue

CONTENT, KINDS = catalogue()
LINES = list(csv.reader(io.StringIO(CONTENT.decode())))
OUTLIERS = [row for row, kind in enumerate(KINDS) if kind in STRAYS]
INLIERS = [row for row, kind in enumerate(KINDS) if kind not in STRAYS]


def with_column(admin, name, cells):
    """The catalogue's path, with a last column that has these cells by row."""
    added = [name, *(cells.get(row, "") for row in range(len(KINDS)))]
    dataset = admin.upload(as_csv([*line, cell] for line, cell in zip(LINES, added, strict=True)).encode())
    assert dataset["columns"][-1]["type"] not in ("label", "score")
    return f"/datasets/{dataset['id']}"


def start(server, path, **settings):
    annotator = server.person()
    request = {"dataset_id": int(path.rpartition("/")[2]), "annotators": [annotator.user_id], "votes": 1} | settings
    reply = server.admin.post("/api/v1/sessions", json=request)
    return People(server.admin, [annotator], reply.json()["id"], KINDS) if reply.is_success else reply.json()["detail"]


def npy(array, **options):
    np.save(file := io.BytesIO(), array, **options)
    return file.getvalue()


@pytest.mark.parametrize("method", ["adaptive", "hod"])
def test_labels_are_the_admins_word_and_never_reach_annotators(server, method):
    labels = {OUTLIERS[0]: "Outlier", INLIERS[0]: " inlier", INLIERS[1]: "outlier", INLIERS[2]: "n/a"}
    path = with_column(server.admin, "known", labels)
    profile = server.admin.api("PATCH", path, {"types": {"known": "label"}})["columns"][-1]["profile"]
    assert (profile["outliers"], profile["inliers"]) == (2, 1)
    for leak in ({"shown_columns": ["title", "known"]}, {"group_column": "known"}):
        assert "holds known labels" in start(server, path, **leak)

    people = start(server, path, method=method)
    people.session()
    decided = {
        row: line["outsift_verdict"]
        for row, line in enumerate(people.export())
        if line["outsift_decided_by"] == "admin"
    }
    assert decided == {OUTLIERS[0]: "outlier", INLIERS[0]: "inlier", INLIERS[1]: "outlier"}
    server.admin.api("PUT", f"{people.path}/rows/{INLIERS[1]}", {"belongs": None})
    shown = []

    def look(session):
        if question := people.next(people.annotators[0]):
            shown.extend(row["values"][-1] for row in (question["target"], *question["options"]))

    people.play(until=look)
    assert set(shown) == {""}
    assert people.outliers() == set(OUTLIERS)


def test_flags_must_be_spelt_out_and_other_words_are_refused(server):
    admin = server.admin
    path = with_column(admin, "y", {OUTLIERS[0]: "-1", INLIERS[0]: "1"})
    assert admin.api("PATCH", path, {"types": {"y": "label"}})["columns"][-1]["profile"]["doubt"]
    assert "whether 1, true or yes in “y” marks an outlier" in start(server, path)
    admin.api("PATCH", path, {"spellings": {"y": "one_is_inlier"}})
    people = start(server, path)
    people.session()
    assert people.outliers() == {OUTLIERS[0]}

    refused = admin.patch(f"/api/v1{path}", json={"types": {"title": "label"}, "name": "Changed"})
    assert (refused.status_code, "“title” cannot hold labels" in refused.text) == (422, True)
    assert admin.api("GET", path)["name"] != "Changed"


@pytest.mark.parametrize("method", ["adaptive", "hod"])
def test_an_npy_file_is_the_embedding_of_rows_whose_text_tells_nothing(server, method):
    rng = np.random.default_rng(0)
    vectors = np.eye(100)[np.unique(KINDS, return_inverse=True)[1]] + 0.02 * rng.normal(size=(len(KINDS), 100))
    table = as_csv([["caption"], *([f"a picture of item {n}"] for n in rng.permutation(len(KINDS)))])
    files = {"file": ("pictures.csv", table.encode()), "vectors": ("v.npy", npy(vectors.astype(np.float16)))}
    path = f"/datasets/{server.admin.api('POST', '/datasets', files=files)['id']}"
    column = server.admin.wait(path, "ready")["columns"][-1]
    assert (column["name"], column["type"], column["profile"]["width"]) == ("embedding", "vector", 100)
    people = start(server, path, method=method)
    people.until_asking()
    assert people.next(people.annotators[0])["target"]["values"][1] == ""
    people.play()
    assert people.outliers() == set(OUTLIERS)
    assert 1 not in server.admin.api("GET", f"{people.path}/rows/{OUTLIERS[0]}")["differing_columns"]


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (npy(np.ones((5, 8))), "5 vectors for 128 rows"),
        (npy(np.ones((500, 8))), "500 vectors for 128 rows"),
        (npy(np.ones(128)), "the shape (128,)"),
        (npy(np.ones((128, 8)))[:-9], "not a whole .npy file"),
        (npy(np.full((128, 8), None), allow_pickle=True), "not a whole .npy file"),
        (b"0.1,0.2\n", "not a whole .npy file"),
    ],
    ids=["too few", "too many", "flat", "cut short", "pickled", "text"],
)
def test_vectors_that_do_not_fit_name_the_cause(sqlite_server, vectors, message):
    admin = sqlite_server.admin
    dataset = admin.api("POST", "/datasets", files={"file": ("a.csv", CONTENT), "vectors": ("v.npy", vectors)})
    assert message in admin.wait(f"/datasets/{dataset['id']}", "failed")["error"]


def test_a_session_keeps_the_embedding_that_it_began_with(database, model_folder, monkeypatch):  # noqa: F811
    from outsift.base.settings import settings
    from outsift.datasets import importing
    from outsift.datasets import service as datasets
    from outsift.sessions import service
    from outsift.sessions.features import features_of
    from outsift.sessions.forms import NewSession
    from outsift.storage.db import writing

    importing.run(dataset_id := datasets.create("titles", io.BytesIO(CONTENT)))
    sessions = []
    for embedding in (str(model_folder), "static"):
        monkeypatch.setenv("OUTSIFT_EMBEDDING", embedding)
        settings.cache_clear()
        with writing() as db:
            sessions.append(service.create(db, NewSession(dataset_id=dataset_id, crowd=True)))
            db.refresh(sessions[-1], ["stored_columns"])
    assert [features_of(session).blocks[0].meaning.shape[1] for session in sessions] == [3, 256]
