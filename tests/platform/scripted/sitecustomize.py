"""With this folder on PYTHONPATH, a worker's jobs do what a test tells them to. See the `scripted` fixture."""

import os
import signal
import sys
import time
from pathlib import Path

FOLDER = Path(os.environ["SCRIPTED_JOBS"])


def note(id, line):
    with (FOLDER / f"{id}.notes").open("a") as file:
        print(line, file=file)


def run(id):
    from sqlalchemy import select

    from outsift.base.errors import Refused
    from outsift.storage.db import reading

    note(id, f"started {os.getpgrp()}")
    script = FOLDER / f"{id}.script"
    while script.read_text() in ("wait", ""):
        with reading() as db:
            time.sleep(0.05)
            db.execute(select(1))
    match script.read_text():
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "freeze":
            os.kill(os.getpid(), signal.SIGSTOP)
        case "raise":
            raise ZeroDivisionError("a slip")
        case "refuse":
            raise Refused("A sentence for the user.")
        case "fill the disk":
            raise OSError(28, "No space left on device")
    note(id, "done")


def fail(id, message):
    note(id, f"failed {message}")


for module in os.environ["SCRIPTED_MODULES"].split():
    sys.modules[module] = sys.modules[__name__]
