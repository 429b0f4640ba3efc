"""Keeping a worker alive for as long as the command that wants one. Imports little, so the worker starts early."""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from outsift.worker.lifetime import end_with_parent
from outsift.worker.stillness import LOOK_SECONDS, Stillness

log = logging.getLogger(__name__)

_RESTART_SECONDS = 1


def _work() -> None:
    end_with_parent()
    from outsift.worker import processes

    processes.preload()
    from outsift.base.messages import explain
    from outsift.worker import main

    try:
        main.work()
    except Exception as error:
        message = explain(error)
        log.error("the worker failed: %s", message or "see the exception", exc_info=message is None)
        os._exit(1)  # a plain exit would wait for running jobs


def _wait_for_end(process: multiprocessing.process.BaseProcess) -> None:
    stillness = Stillness(process.pid, with_children=False)  # even an idle worker keeps looking at its queues
    while process.is_alive():
        if stillness.is_frozen():
            log.warning("the worker has frozen")
            process.kill()
        process.join(LOOK_SECONDS)


@contextmanager
def supervised_worker() -> Iterator[None]:
    """Run a worker during the block, and another whenever it dies or freezes."""
    stopping = threading.Event()

    def start() -> multiprocessing.process.BaseProcess:
        started = multiprocessing.get_context("spawn").Process(target=_work)
        started.start()
        return started

    process = start()

    def supervise() -> None:
        nonlocal process
        while True:
            _wait_for_end(process)
            time.sleep(_RESTART_SECONDS)
            if stopping.is_set():
                return
            log.warning("the worker ended with code %s; starting another", process.exitcode)
            process = start()

    threading.Thread(target=supervise, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        process.kill()
