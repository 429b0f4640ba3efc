import sqlalchemy as sa

from outsift.datasets import importing
from outsift.samples.collection import Message
from outsift.scans import running
from outsift.scans.models import Document
from outsift.storage.db import reading
from tests.scans.collection import DOCUMENTS, Scanned, as_csv
from tests.support.waiting import wait_for


def test_a_scan_outlives_a_sigkill_and_gives_the_same_result(private_server):
    server = private_server()
    many = [Message(one.folder, f"{one.text} Ticket {n}.", one.topic) for n in range(8) for one in DOCUMENTS]
    killed = Scanned.start(server.admin, server.admin.upload(as_csv(many))["id"])
    wait_for(lambda: killed.get()["progress"] > 0, "the scan to begin")
    server.kill()
    with server.in_process(), reading() as db:
        assert db.scalar(sa.text("SELECT status FROM scans")) == "computing"
    server.start()
    assert killed.done().export() == Scanned.start(server.admin, killed.dataset_id).done().export()


def test_a_failed_scan_says_what_to_do_and_can_be_retried(private_server, tmp_path):
    server = private_server(embedding=tmp_path / "no-model")
    scan = Scanned.start(server.admin)
    assert "no-model" in server.admin.wait(scan.path, "failed")["error"]
    assert ">Retry<" in server.admin.get(scan.path).text
    assert server.admin.get(f"/api/v1{scan.path}/export.csv").status_code == 409
    del server.installation.env["OUTSIFT_EMBEDDING"]
    server.restart()
    assert server.admin.api("POST", f"{scan.path}/retry")["error"] is None
    assert scan.done().get()["type_m"] > 0
    assert server.admin.post(f"/api/v1{scan.path}/retry").status_code == 409


def test_only_the_latest_run_of_a_scan_writes(private_server, monkeypatch):
    server = private_server("--no-worker")
    dataset_id = server.admin.api("POST", "/datasets", files={"file": ("desk.csv", as_csv())})["id"]
    next_batch = running.batched

    def run_with(scan, interruption):
        """Runs the job, and interrupts it once a hundred documents are stored."""

        def interrupted(items, size):
            monkeypatch.setattr(running, "batched", next_batch)
            batches = next_batch(items, 100)
            yield next(batches)
            interruption()
            yield from batches

        monkeypatch.setattr(running, "batched", interrupted)
        running.run(scan.id)

    with server.in_process():
        importing.run(dataset_id)
        overtaken, deleted = Scanned.start(server.admin, dataset_id), Scanned.start(server.admin, dataset_id)
        assert "Waiting for a worker" in server.admin.get(overtaken.path).text
        assert server.admin.get(f"/api/v1{overtaken.path}/documents").status_code == 409
        run_with(overtaken, lambda: running.run(overtaken.id))
        run_with(deleted, lambda: server.admin.post(f"{deleted.path}/delete"))
        for scan in (overtaken, deleted):
            running.run(scan.id)
            running.fail(scan.id, "Too late.")
        with reading() as db:
            assert db.scalar(sa.select(sa.func.count()).select_from(Document)) == len(DOCUMENTS)
    assert overtaken.get()["status"] == "done"
    assert len(overtaken.export()) == len(DOCUMENTS)
