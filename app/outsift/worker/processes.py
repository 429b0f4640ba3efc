"""The processes that jobs run in.

A job that crashes or exhausts memory takes only its own process with it, so the blame is exact. And no job can hold
the interpreter's lock against another job or against the worker's heartbeat.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from multiprocessing.connection import Connection

import structlog

from outsift.base.errors import Refused
from outsift.base.logs import configure_logs
from outsift.worker.lifetime import end_with_parent
from outsift.worker.stillness import LOOK_SECONDS, Stillness

log = structlog.get_logger(__name__)

_FORKS = sys.platform == "linux"
_NICENESS = 5


class Ending(Enum):
    DONE = auto()
    ERROR = auto()
    PASSING_FAULT = auto()
    CRASH = auto()
    FROZEN = auto()
    UNWANTED = auto()


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    message: str = ""


def preload() -> None:
    """Start loading the heavy libraries, once, in the process that job processes are forked from."""
    # Left to spin while they wait for each other, these libraries' threads crawl once answers take one of the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Compiling PyOD's few Numba functions takes each process longer than running them as they are.
    os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    if _FORKS:
        multiprocessing.set_forkserver_preload(["outsift.worker.preloading"])
        multiprocessing.forkserver.ensure_running()


class JobProcess:
    """Calls one function at a time. The process starts with the first call, and again after a crash."""

    def __init__(self) -> None:
        self._process: multiprocessing.process.BaseProcess | None = None

    def call(self, module: str, function: str, *arguments: object, wanted: Callable[[], bool | None]) -> Outcome:
        """`wanted` is asked every second. None says that the database is out, which the job may be waiting for."""
        try:
            if self._process is None or not self._process.is_alive():
                self._start()
            self._pipe.send((module, function, arguments))
            if ending := self._watch(wanted):
                self.close()
                return Outcome(ending)
            return self._pipe.recv()
        except EOFError, OSError:
            self.close()
            return Outcome(Ending.CRASH)

    def _watch(self, wanted: Callable[[], bool | None]) -> Ending | None:
        """Wait for the reply, or for a reason to end the process."""
        assert self._process is not None
        stillness = Stillness(self._process.pid, with_children=True)
        while not self._pipe.poll(LOOK_SECONDS):
            is_wanted = wanted()
            if is_wanted is False:
                return Ending.UNWANTED
            if is_wanted and stillness.is_frozen():
                return Ending.FROZEN
        return None

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None

    def _start(self) -> None:
        context = multiprocessing.get_context("forkserver") if _FORKS else multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_answer_calls, args=(theirs,))
            process.start()
        self._process = process


def _answer_calls(pipe: Connection) -> None:
    end_with_parent()
    configure_logs()
    if sys.platform != "win32":
        os.nice(_NICENESS)  # answers come first
    while True:
        try:
            module, function, arguments = pipe.recv()
        except EOFError:
            return
        pipe.send(_call(module, function, arguments))


def _call(module: str, function: str, arguments: tuple[object, ...]) -> Outcome:
    from outsift.base.faults import passing_fault  # loads SQLAlchemy, which would hold up `preload`

    try:
        getattr(import_module(module), function)(*arguments)
    except Refused as refusal:
        return Outcome(Ending.ERROR, str(refusal))
    except MemoryError:
        return Outcome(Ending.ERROR, "The worker ran out of memory.")
    except Exception as error:
        if fault := passing_fault(error):
            return Outcome(Ending.PASSING_FAULT, fault)
        log.exception("job raised an error", job=module, function=function, id=arguments[0])
        summary = str(error).partition("\n")[0].replace("\0", "")[:500]
        return Outcome(Ending.ERROR, f"{type(error).__name__}: {summary}")
    return Outcome(Ending.DONE)
