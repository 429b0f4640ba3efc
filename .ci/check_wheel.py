"""Installs the wheel in a new environment, with no checkout in reach, and has it serve pages and run a job."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tests.scans.collection import Scanned  # noqa: E402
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
        Scanned.start(server.admin).done()
    finally:
        server.kill()
    print(f"{wheel.name} installs, serves pages and runs jobs.")
