"""How many more questions a session may ask."""

import sys

from outsift.core.step import Evidence, MethodSettings


def questions_left(settings: MethodSettings, evidence: Evidence) -> int:
    """The budget is a hard cap. On "keep looking" the session raises it by what the admin allows."""
    return sys.maxsize if settings.budget is None else max(0, settings.budget - len(evidence.tallies))
