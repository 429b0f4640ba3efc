"""An admin's own work on a table: browsing, searching and marking, alone."""

import time
from statistics import median

from benchmarks.speed import inputs
from benchmarks.speed.meter import Meter
from outsift.sessions.workbench.marks import MOST_AT_ONCE
from tests.support.people import People
from tests.support.server import Server

ROUNDS = 3
SEARCHES = ["zzz", "a", "x123", "an er", '"s x1"']
"""More than a process remembers, from one that no row has to one that all have."""
LISTS = [
    "",
    "view=suspects",
    "view=marked",
    "view=all&page=40",
    "view=all&sort=-score",
    "view=all&sort=kind",
    "view=all&sort=0",
    "view=all&sort=-2&where=2:min:20",
    "view=all&where=0:has:an",
    "view=all&like=7",
]


def run(server: Server, meter: Meter) -> None:
    content, kinds, strays = inputs.table(meter.size)
    admin = server.admin
    request = {"dataset_id": admin.upload(content)["id"], "alone": True}
    people = People(admin, [], admin.api("POST", "/sessions", request)["id"], kinds, strays)
    people.session()
    people.review()
    results, outliers = f"{people.path}/results", people.true_outliers

    def seconds(path: str) -> float:
        started = time.perf_counter()
        admin.get(path).raise_for_status()
        return time.perf_counter() - started

    people.session()
    for what, query in [("page of rows", ""), ("search", "search=zz"), ("sort by a text", "sort=0")]:
        with meter.measure(f"First {what} in a web process"):
            seconds(f"{results}?{query}")

    waits, pages = [], []
    for _ in range(ROUNDS):
        rows = [row["row"] for row in admin.api("GET", f"{people.path}/rows?view=to_mark&limit=100")["rows"]]
        started = time.perf_counter()
        admin.post(f"{people.path}/marking", data={"shown": rows, "rows": list(outliers.intersection(rows))})
        people.session()
        waits.append(time.perf_counter() - started)
        pages.append(seconds(results))
    meter.report("Last mark to next rows, alone", median(waits))
    meter.report("First page of rows after a step", median(pages))

    known = sorted(outliers)[:MOST_AT_ONCE]
    admin.api("POST", f"{people.path}/marks", {"rows": known, "belongs": False})
    people.session()
    paths = [f"{results}?{query}" for query in LISTS] + [f"{people.path}/{page}" for page in ("marking", "kinds")]
    meter.pages("pages of rows", admin, [*paths, f"{results}/values?view=all&column=1"])
    meter.pages("API lists of rows", admin, [f"/api/v1{people.path}/rows?{q}" for q in LISTS if "page" not in q])
    times = [[seconds(f"{results}?view=all&search={text}") for text in SEARCHES] for _ in range(ROUNDS)]
    meter.report(f"Slowest of {len(SEARCHES)} searches", max(map(median, zip(*times, strict=True))))
    meter.download(f"Export {len(known):,} outliers with their reasons, CSV", admin, f"{people.path}/export.csv")

    many = [row for row in range(min(MOST_AT_ONCE, meter.size)) if row not in outliers]
    with meter.measure(f"Mark {len(many):,} rows"):
        marking = admin.api("POST", f"{people.path}/marks", {"rows": many, "belongs": True})
    with meter.measure("The step that reads them"):
        people.session()
    with meter.measure("Undo them"):
        admin.api("DELETE", f"{people.path}/marks/{marking['id']}")
