"""The commands, each from its start to its end."""

from dataclasses import replace
from subprocess import DEVNULL, Popen

from benchmarks.speed import inputs
from benchmarks.speed.meter import Meter
from tests.support.server import Installation


def timed(meter: Meter, installation: Installation, *arguments: object) -> None:
    timed_process(meter, installation, f"`outsift {arguments[0]}`", installation.command, *arguments)


def timed_process(meter: Meter, installation: Installation, work: str, *command: object) -> None:
    running: list[int] = []
    with replace(meter, pids=lambda: running, ended_children=True).measure(work):
        process = Popen(list(map(str, command)), env=installation.env, stdout=DEVNULL, stderr=DEVNULL)
        running.append(process.pid)
        if process.wait():
            raise RuntimeError(f"{work} failed")


def scan(meter: Meter, installation: Installation) -> None:
    (path := installation.folder / "documents.csv").write_bytes(inputs.collection(meter.size))
    timed(meter, installation, "scan", path)


def simulate(meter: Meter, installation: Installation) -> None:
    content, kinds, strays = inputs.table(meter.size)
    (data := installation.folder / "data.csv").write_bytes(content)
    lines = ((kind, int(kind in strays)) for kind in kinds)
    (truth := installation.folder / "truth.csv").write_bytes(inputs.as_csv(["category", "outlier"], lines))
    timed(meter, installation, "simulate", data, "--truth", truth, "--seeds", 1)


def backup_and_restore(meter: Meter, installation: Installation, empty: Installation) -> None:
    timed(meter, installation, "backup", file := installation.folder / "backup")
    timed(meter, empty, "restore", file)
