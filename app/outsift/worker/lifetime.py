"""Tying a child process's life to its parent's."""

import multiprocessing
import os
import signal
import threading


def end_with_parent() -> None:
    """End this process when its parent ends, and not before. Every job can be cut short, so nothing needs tidying."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
