import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_examples_print_what_the_page_says(sqlite_server, tmp_path):
    page = PAGE.read_text()
    scripts, printed = zip(*re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL), strict=True)
    assert len(scripts) == page.count("```python")
    env = os.environ | {"OUTSIFT_URL": sqlite_server.url, "OUTSIFT_TOKEN": sqlite_server.admin.token, "NO_PROXY": "*"}
    command = [sys.executable, "-c", "\n".join(scripts)]
    result = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("".join(printed), "")
