"""Installs the wheel in a new environment, with no checkout in reach, and has it serve pages and run a job."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.support.server import Installation, Server  # noqa: E402

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    venv.create(folder / "venv", with_pip=True)
    pip = [folder / "venv/bin/python", "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", wheel], check=True)

    installation = Installation(folder, None)
    installation.command = folder / "venv/bin/outsift"
    server = Server(installation)
    try:
        server.start()
        for path in ("/", "/static/vendor/htmx/htmx.min.js"):
            server.admin.get(path).raise_for_status()
        rows = "".join(f"a note on topic {row % 3} with the number {row},folder {row % 3}\n" for row in range(60))
        dataset = server.admin.upload(f"text,folder\n{rows}".encode())
        columns = {"text_column": "text", "folder_column": "folder"}
        scan = server.admin.api("POST", "/scans", {"dataset_id": dataset["id"], **columns})
        server.admin.wait(f"/scans/{scan['id']}", "done")
    finally:
        server.kill()
    print(f"{wheel.name} installs, serves pages and runs jobs.")
