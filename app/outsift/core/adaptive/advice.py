"""Notices annotators who split kinds finer than the admin means, such as brands where the admin means phones."""

import numpy as np

from outsift.core.adaptive.situation import Situation

SMALL_KINDS = 5
ANY_KINDS = 33

TOO_FINE = (
    "Annotators seem to split kinds finer than you do: you keep approving small kinds that they set apart. "
    "No more questions are asked, and the verdicts rest on your decisions and on their matches alone. "
    "Start a new session that says more broadly what counts as the same kind, or keep looking to go on as before."
)


def splits_too_fine(now: Situation) -> bool:
    """Whether the admin keeps overruling the presumption that a kind which annotators found does not belong.

    A table with many kinds explains a good few large ones. Small ones put every stray's verdict in doubt.
    """
    approved = [any(kind.belongs and not kind.initial for kind in group.shown) for group in now.groups]
    sizes = now.sizes[np.flatnonzero(approved)]
    small = int((sizes <= max(0.005 * len(now.space.point), 10)).sum())
    return small >= max(SMALL_KINDS, len(sizes) / 2) or len(sizes) >= ANY_KINDS
