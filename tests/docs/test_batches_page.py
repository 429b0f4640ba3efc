import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import weeks

PAGE = (Path(__file__).parents[2] / "docs/batches.md").read_text()


def test_the_examples_do_what_the_page_says(sqlite_server, tmp_path):
    server, first = sqlite_server, weeks.start(sqlite_server, weeks.week(1, weeks.FIRST), votes=1)
    first.play()
    content = weeks.as_csv(weeks.week(9, {"kettle": 45, "toaster": 45, "tyre": 6, "novel": 4}))
    (tmp_path / "new.csv").write_bytes(content)
    env = os.environ | {
        "OUTSIFT_URL": server.url,
        "OUTSIFT_TOKEN": server.admin.token,
        "SESSION": str(first.session_id),
        "DATASET": str(server.admin.upload(content)["id"]),
        "NO_PROXY": "*",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    started, checked = (
        subprocess.run(["sh", "-ec", script], env=env, cwd=tmp_path, capture_output=True, text=True, check=True)
        for script in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    )
    assert json.loads(started.stdout)["based_on"] == first.session_id
    assert checked.stderr == re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1]
    assert len((tmp_path / "outliers.csv").read_text().splitlines()) == 1 + 10
