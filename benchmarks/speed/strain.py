"""A server with much on its hands: many sessions at once, and small work beside large."""

from itertools import count

from benchmarks.speed import inputs
from benchmarks.speed.meter import Meter
from tests.support.people import People
from tests.support.server import Server

SESSIONS = 20
LARGE_ROWS = 300_000


def run(server: Server, database: str, rows: int, database_pids: list[int]) -> None:
    try:
        meter = Meter(database, rows, lambda: [*database_pids, server.process.pid])
        _measure(server.start(), meter)
    finally:
        server.kill()


def _measure(server: Server, meter: Meter) -> None:
    admin, team = server.admin, server.annotators(1)
    content, kinds, strays = inputs.table(meter.size)
    rows = count()

    def start(dataset: int) -> People:
        request = {"dataset_id": dataset, "annotators": [team[0].user_id], "votes": 1}
        return People(admin, team, admin.api("POST", "/sessions", request)["id"], kinds, strays)

    def steps(work: str, sessions: list[People]) -> None:
        """The admin's word on a row brings one step, whatever the session's stage."""
        with meter.measure(work) as reading:
            for people in sessions:
                admin.api("PUT", f"{people.path}/rows/{next(rows)}", {"belongs": True})
                people.session()
            reading.count = len(sessions)

    many = [start(admin.upload(content)["id"])]
    many[0].session()
    steps("A step, one active session", many * SESSIONS)
    for _ in range(SESSIONS - 1):
        many.append(start(admin.upload(content)["id"]))
        many[-1].session()
    steps(f"A step, {SESSIONS} active sessions", many)

    large = admin.upload(inputs.table(LARGE_ROWS)[0])["id"]
    starting = [start(large), start(large)]
    steps(f"A step, while two sessions of {LARGE_ROWS:,} rows start", many[:3])
    with meter.measure("An upload of 20 rows meanwhile") as reading:
        admin.upload(inputs.table(20)[0])
        still = sum(admin.api("GET", people.path)["status"] == "computing" for people in starting)
        reading.note = f"{still} of the two still starting"
