"""What the admin of a grouped session should know about."""

import numpy as np

from outsift.core.grouped.situation import Situation

_MANY_KINDS = 5
_MANY_GROUPS = 3


def hopeless(now: Situation) -> bool:
    """Whether annotators match nothing with target after target, in most of the groups that they have seen."""
    return bool(now.standing.failed.sum() >= _MANY_GROUPS and _mostly_failed(now))


def advice(now: Situation) -> str | None:
    groups = now.trust.groups
    if _mostly_failed(now) or np.bincount(now.memory.group, now.belongs()).max() >= _MANY_KINDS:
        return 'Annotators tell apart rows of one group. Check that the question says what you mean by "same kind".'
    if not (groups.sizes[groups.of[~groups.blank]] > 1).any():
        return "No two rows share a group, so there is nothing to compare. Check the group column."
    if blank := groups.blank.sum():
        return f"The group column is blank in {blank:,} of the rows, so they are not checked against any group."
    return None


def _mostly_failed(now: Situation) -> bool:
    return bool(now.standing.failed.sum() > (now.memory.main & (now.standing.probed > 0)).sum() / 2)
