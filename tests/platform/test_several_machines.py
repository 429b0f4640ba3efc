"""Web processes and workers that share nothing but Postgres."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import Server
from tests.support.waiting import wait_for


def metric(client, name, **labels):
    families = text_string_to_metric_families(client.get("/api/v1/metrics").raise_for_status().text)
    samples = (sample for family in families for sample in family.samples)
    return sum(sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items())


def test_workers_share_the_load_and_a_dead_ones_job_moves(scripted, launch):
    jobs = scripted("postgres", worker_jobs=1, worker_timeout_seconds=8)
    web = launch(jobs.installation, "serve", "--no-worker")
    workers = [launch(jobs.installation.on_another_machine(), "worker") for _ in range(2)]
    first, second = jobs.queue("wait"), jobs.queue("wait")
    owners = [int(job.until("started")[0]) for job in (first, second)]
    assert set(owners) == {worker.process.pid for worker in workers}
    assert metric(web.admin, "outsift_workers") == metric(web.admin, "outsift_jobs", state="running") == 2

    next(worker for worker in workers if worker.process.pid == owners[0]).kill()
    second.tell("succeed")
    assert int(first.until("started", times=2)[1]) == owners[1]
    first.tell("succeed")
    first.until("done")
    assert metric(web.admin, "outsift_workers") == 1


def test_a_worker_that_was_only_frozen_gives_up_the_job_that_moved(scripted, launch):
    jobs = scripted("postgres", worker_timeout_seconds=4)
    frozen = launch(jobs.installation, "worker")
    wait_for(lambda: "worker started" in frozen.log)
    job = jobs.queue("wait")
    job.until("started")
    os.killpg(frozen.process.pid, signal.SIGSTOP)
    launch(jobs.installation.on_another_machine(), "worker")
    job.until("started", times=2)
    os.killpg(frozen.process.pid, signal.SIGCONT)
    wait_for(lambda: frozen.log.count("worker started") == 2, "a new worker in the frozen one's place")
    job.tell("succeed")
    assert len(job.until("done")) == 1


def test_servers_can_start_together_on_an_empty_database(install, backend):
    installation = install(backend)
    servers = [Server(installation, "--no-worker") for _ in range(3)]
    try:
        with ThreadPoolExecutor() as pool:
            list(pool.map(Server.start, servers))
        token = servers[0].person().token
        assert all(server.client(token).get("/account").is_success for server in servers)
    finally:
        for server in servers:
            server.kill()


def test_a_file_sent_to_one_machine_is_imported_by_a_second_and_read_on_a_third(install, launch):
    installation = install("postgres")
    first, third = (launch(installation.on_another_machine(), "serve", "--no-worker") for _ in range(2))
    launch(installation.on_another_machine(), "worker")
    dataset = first.admin.upload(b"code,name\n00123,Ada\n00456,Bo\n")
    rows = third.client(first.admin.token).api("GET", f"/datasets/{dataset['id']}/rows")["rows"]
    assert [row["values"] for row in rows] == [["00123", "Ada"], ["00456", "Bo"]]


def test_metrics_add_up_the_requests_of_every_web_process(install, launch):
    server = launch(install("sqlite"), "serve", "--no-worker", "--workers", "2")
    token = server.admin.token

    def request(_):
        with server.client(token) as client:  # a new connection, which either process may take
            client.api("GET", "/users")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(request, range(60)))
    labels = {"method": "GET", "route": "/api/v1/users", "status": "200"}
    wait_for(lambda: metric(server.admin, "outsift_request_seconds_count", **labels) == 60)
    assert server.person().get("/api/v1/metrics").status_code == 403
