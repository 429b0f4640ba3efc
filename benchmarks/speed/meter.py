"""Time, CPU and peak memory of the processes under test, printed as the rows of a Markdown table."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median

import psutil

from tests.support.server import Client

HEADER = "| Work | Database | Size | Seconds | CPU seconds | Peak MB | Note |\n|---|---|---|---|---|---|---|"
SAMPLE_SECONDS = 0.5
PAGE_LOADS = 5


@dataclass
class Reading:
    note: str = ""
    count: int = 1
    """How many times the work was done; the figures are for one."""


@dataclass(frozen=True)
class Meter:
    """CPU is that of all the processes and their children, the database's too. Memory is their proportional sets."""

    database: str
    size: int
    pids: Callable[[], list[int]]
    ended_children: bool = False
    """Count the CPU of this process's children as they end, for a command that is gone when the figures are read."""

    @contextmanager
    def measure(self, work: str) -> Iterator[Reading]:
        reading, peak, done = Reading(), 0, threading.Event()

        def watch() -> None:
            nonlocal peak
            while True:
                peak = max(peak, self._total(lambda process: process.memory_full_info().pss))
                if done.wait(SAMPLE_SECONDS):
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        cpu, started = self._cpu(), time.perf_counter()
        watcher.start()
        yield reading
        seconds, cpu = time.perf_counter() - started, self._cpu() - cpu
        done.set()
        watcher.join()
        self.report(work, seconds / reading.count, cpu / reading.count, peak, reading.note)

    def pages(self, what: str, client: Client, paths: list[str]) -> None:
        """The slowest of these addresses, each by the median of a few loads."""
        seconds = {path: median(_load(client, path) for _ in range(PAGE_LOADS)) for path in paths}
        slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)
        note = ", ".join(f"{path} {1000 * seconds[path]:.0f} ms" for path in slowest[:3])
        self.report(f"Slowest of {len(paths)} {what}", seconds[slowest[0]], note=note)

    def download(self, work: str, client: Client, path: str) -> None:
        with self.measure(work), client.stream("GET", f"/api/v1{path}") as response:
            for _ in response.raise_for_status().iter_raw():
                pass

    def report(self, work: str, seconds: float, cpu: float | None = None, peak: int = 0, note: str = "") -> None:
        figures = [f"{seconds:.3g}", "" if cpu is None else f"{cpu:.3g}", f"{peak / 1e6:,.0f}" if peak else ""]
        print(f"| {work} | {self.database} | {self.size:,} | {' | '.join(figures)} | {note} |", flush=True)

    def _cpu(self) -> float:
        if self.ended_children:
            return sum(psutil.Process().cpu_times()[2:4])
        return self._total(lambda process: round(1000 * sum(process.cpu_times()[:4]))) / 1000

    def _total(self, measure: Callable[[psutil.Process], int]) -> int:
        total = 0
        for pid in self.pids():
            with suppress(psutil.NoSuchProcess):
                root = psutil.Process(pid)
                for process in [root, *root.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        total += measure(process)
        return total


def _load(client: Client, path: str) -> float:
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return time.perf_counter() - started
