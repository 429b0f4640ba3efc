"""Times a table method on a made-up catalogue, from the cells to the end of a simulated session.

python -m benchmarks.steps --rows 100000 --method hod
"""

import argparse
import resource
import time
from contextlib import suppress
from statistics import median

from benchmarks.catalogue import catalogue
from outsift.core.features.vectors import Features
from outsift.core.methods import advance
from outsift.core.simulation import Quality, simulate
from outsift.core.step import Evidence, Method, MethodSettings, Outcome, Progress, State, Verdict


class Stopwatch:
    """A step that adds up the CPU time for which people wait: steps that continue count as one wait."""

    def __init__(self, most_waits: int) -> None:
        self.waits: list[float] = []
        self.until_review = 0.0
        self._most_waits, self._running = most_waits, 0.0

    def __call__(self, features: Features, settings: MethodSettings, state: State, evidence: Evidence) -> Outcome:
        if len(self.waits) == self._most_waits:
            raise TimeoutError
        started = time.process_time()
        self.outcome = advance(features, settings, state, evidence)
        self._running += time.process_time() - started
        if self.outcome.progress is not Progress.CONTINUE:
            self.waits.append(self._running)
            self._running = 0.0
        if not self.until_review and any(kind.pending for kind in self.outcome.kinds):
            self.until_review = sum(self.waits)
        return self.outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--method", type=Method, choices=list(Method), default=Method.ADAPTIVE)
    parser.add_argument("--rounds", type=int, default=40, help="stop after this many")
    args = parser.parse_args()

    table, people = catalogue(args.rows)
    watch = Stopwatch(args.rounds)
    with suppress(TimeoutError):
        simulate(Features(table), MethodSettings(args.method), people, watch)
    later = watch.waits[1:]
    f1 = Quality.of(watch.outcome.verdicts.verdict == Verdict.OUTLIER, people.outliers).f1
    ended = watch.outcome.progress is Progress.FINISHED
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print("| Method | Rows | To the first review, CPU s | Median round | Slowest round | Peak GB | F1 |")
    print("|---|---|---|---|---|---|---|")
    print(
        f"| {args.method} | {args.rows:,} | {watch.until_review:.1f} | {median(later):.2f} | {max(later):.2f} "
        f"| {gigabytes:.2f} | {f1:.3f}{'' if ended else ' (stopped)'} |"
    )


if __name__ == "__main__":
    main()
