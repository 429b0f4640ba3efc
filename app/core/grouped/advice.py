"""What the admin of a grouped session should know about."""

import numpy as np

from app.core.grouped.situation import Situation

_MANY = 5


def hopeless(now: Situation) -> bool:
    """Whether annotators match nothing with target after target, in most of the groups that they have seen."""
    lost = now.standing.failed.sum()
    return bool(lost >= min(_MANY, len(now.trust.groups) + 1) and lost > (now.standing.probed > 0).sum() / 2)


def advice(now: Situation) -> str | None:
    groups = now.trust.groups
    split = np.bincount(now.memory.group, now.belongs()).max() >= _MANY
    if hopeless(now) or split:
        return (
            "Annotators tell apart rows that belong in one group. "
            'Check that the question says what you mean by "same kind".'
        )
    if not (groups.sizes[groups.of[~groups.blank]] > 1).any():
        return "No two rows share a group, so there is nothing to compare. Check the group column."
    if blank := groups.blank.sum():
        return f"The group column is blank in {blank:,} of the rows. A row without a group is never flagged."
    return None
