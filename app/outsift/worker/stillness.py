"""Noticing a process that has frozen."""

from contextlib import suppress

import psutil

from outsift.base.settings import settings

LOOK_SECONDS = 1


class Stillness:
    """Counted in looks, so that a time in which the watcher itself was held up is not held against the process."""

    def __init__(self, pid: int | None, *, with_children: bool) -> None:
        self._pid, self._with_children = pid, with_children
        self._cpu, self._looks = 0.0, 0

    def is_frozen(self) -> bool:
        """Whether it has used no CPU for too long. Call every LOOK_SECONDS."""
        cpu = 0.0
        with suppress(psutil.Error):
            process = psutil.Process(self._pid)
            family = [process, *(process.children(recursive=True) if self._with_children else ())]
            cpu = sum(sum(each.cpu_times()[:2]) for each in family)
        self._looks = self._looks + 1 if cpu == self._cpu else 0
        self._cpu = cpu
        return self._looks * LOOK_SECONDS >= settings().frozen_seconds
