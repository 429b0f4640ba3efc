"""On macOS, the wheels of faiss and scikit-learn each bring their own copy of the OpenMP runtime."""

import os
import sys


def guard_against_two_runtimes() -> None:
    """Call before either is imported. The second copy would end the process, and two pools of threads can crash it."""
    if sys.platform == "darwin":
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
        os.environ.setdefault("OMP_NUM_THREADS", "1")
