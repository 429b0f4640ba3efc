import re

from outsift.samples import collection
from outsift.samples.service import SIMULATED_NAMES
from tests.support.people import table as download
from tests.support.waiting import wait_for

HTMX = {"HX-Request": "true"}


def start(admin, sample):
    """Returns the address that the page polls, and where it is sent in the end."""
    polled = re.search(r'hx-post="([^"]+)"', admin.post(f"/samples/{sample}").text)[1]
    return polled, wait_for(lambda: admin.post(polled, headers=HTMX).headers.get("HX-Redirect"))


def test_two_simulated_annotators_vote_and_leave_the_newcomer_a_place(server):
    admin = server.person("admin")
    polled, path = start(admin, "table")
    assert admin.post(polled, headers=HTMX).headers["HX-Redirect"] == path
    admin.wait(path, "reviewing", "asking")
    kinds = admin.api("GET", f"{path}/kinds?pending=true")["kinds"]
    admin.api("POST", f"{path}/kinds", {"decisions": [{"id": kind["id"], "belongs": True} for kind in kinds]})

    asked = admin.wait(path, "asking")["open_questions"]
    wait_for(lambda: admin.api("GET", path)["answers"] == 2 * asked, "the simulated votes")

    assert {line["annotator"] for line in download(admin, f"{path}/answers.csv")} == set(SIMULATED_NAMES)
    assert admin.api("POST", f"{path}/next")


def test_a_repeated_sample_gets_a_name_of_its_own(server):
    sessions = [server.admin.api("GET", start(server.admin, "table")[1]) for _ in range(2)]
    datasets = [server.admin.api("GET", f"/datasets/{session['dataset_id']}") for session in sessions]
    assert len({each["name"] for each in (*sessions, *datasets)}) == 4
    assert all("made-up sample" in dataset["name"] for dataset in datasets)


def test_the_scan_finds_what_was_planted_in_the_collection(server):
    _, path = start(server.admin, "collection")
    server.admin.wait(path, "done")
    lines = download(server.admin, f"{path}/export.csv?rows=all")

    for message, line in zip(collection.messages(), lines, strict=True):
        assert bool(line["outsift_type"]) == (message.topic != message.folder)
        assert line["outsift_suggested_folder"] in ("", message.topic)
    assert {line["outsift_type"] for line in lines} == {"", "M", "O"}


def test_someone_s_own_dataset_never_gets_simulated_annotators(server):
    dataset = server.admin.upload(b"name\nkettle\ntoaster\nblender\n")
    assert server.admin.post(f"/samples/table/{dataset['id']}", headers=HTMX).status_code == 404
