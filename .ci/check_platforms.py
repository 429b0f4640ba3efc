"""Checks that the pinned versions come as wheels on every platform that the README names, so none needs a compiler."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = ("x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin")
PYTHON = (ROOT / ".python-version").read_text().strip()
OLDEST_MACOS = "15.0"


def problem(platform: str) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraints", "constraints.txt"]
    command += ["--extra", "onnx", "--only-binary", ":all:", "--python-platform", platform, "--python-version", PYTHON]
    command += ["--python", sys.executable, "--no-header", "--no-annotate", "--system-certs"]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    resolved = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    if resolved.returncode:
        return resolved.stderr
    unpinned = set(resolved.stdout.split()) - set((ROOT / "constraints.txt").read_text().split())
    return f"constraints.txt lacks {', '.join(sorted(unpinned))}" if unpinned else None


failed = False
for platform in PLATFORMS:
    found = problem(platform)
    print(f"{platform}, Python {PYTHON}: {found or 'all wheels'}", flush=True)
    failed |= found is not None
sys.exit(failed)
