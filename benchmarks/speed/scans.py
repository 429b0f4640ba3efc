"""A collection from upload to export, by both methods."""

from benchmarks.speed import inputs
from benchmarks.speed.meter import Meter
from tests.support.server import Server

SCAN_PAGES = ["", "?search=zzz", "/folders", "/topics", "/documents/7", "/verification"]
SCAN_API = ["", "/overview", "/documents", "/documents/7"]


def run(server: Server, meter: Meter) -> None:
    admin, content = server.admin, inputs.collection(meter.size)
    with meter.measure("Import documents"):
        request = {"dataset_id": admin.upload(content)["id"], "text_column": "text", "folder_column": "folder"}
    for method in ("kjnn", "calibrated"):
        with meter.measure(f"Scan, {method}"):
            path = f"/scans/{admin.api('POST', '/scans', request | {'method': method})['id']}"
            admin.wait(path, "done")
    meter.pages("scan pages", admin, [path + page for page in SCAN_PAGES])
    rows = [entry["row"] for entry in admin.api("GET", f"{path}/documents?more=true&limit=25")["documents"]]
    with meter.measure("A decision, with its re-ranking") as reading:
        reading.count = len(rows)
        for row in rows:
            admin.post(f"{path}/documents/{row}/decide?list=misfiled", data={"decision": "rejected"}).raise_for_status()
    meter.pages("scan API calls", admin, [f"/api/v1{path}{call}" for call in SCAN_API])
    meter.download("Export all documents, CSV", admin, f"{path}/export.csv?rows=all")
