"""Outsift finds the records that don't belong.

`scan` finds misfiled documents in a data frame, `load` opens a session's model, and `Client` talks to a server.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from outsift.base.errors import Refused
from outsift.base.openmp import guard_against_two_runtimes

guard_against_two_runtimes()

__all__ = ["Client", "Detector", "Refused", "load", "scan"]

if TYPE_CHECKING:
    from outsift.library.client import Client
    from outsift.library.detector import Detector, load
    from outsift.library.scanning import scan
else:
    # Each is imported at its first use, so that a client never waits for the numerical libraries.
    _MODULES = {"Client": "client", "Detector": "detector", "load": "detector", "scan": "scanning"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'outsift' has no attribute {name!r}")
        return getattr(import_module(f"outsift.library.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
