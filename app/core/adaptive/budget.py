"""How many more questions a session may ask."""

import math
import sys

from app.core.step import Evidence, MethodSettings

EXTENSION = 0.5
"""Each "keep looking" raises a budget by this share of it."""


def questions_left(settings: MethodSettings, evidence: Evidence) -> int:
    if settings.budget is None:
        return sys.maxsize
    allowed = settings.budget + evidence.extensions * math.ceil(EXTENSION * settings.budget)
    return max(0, allowed - len(evidence.tallies))
