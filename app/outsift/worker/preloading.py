"""Importing this module loads every job's code and libraries."""

import gc
from contextlib import suppress
from importlib import import_module

from outsift.storage.jobs import Job

for job in Job:
    with suppress(Exception):  # the job meets the same error when it runs, and reports it to the user
        import_module(job.value)
gc.freeze()  # keeps the collector from copying these pages into every fork
