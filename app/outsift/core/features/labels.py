"""A column of known labels: which rows are outliers, which are inliers, and which nobody has judged."""

import re
from collections.abc import Iterable

from outsift.core.features.values import is_missing
from outsift.core.names import name_key

_WORDS = dict.fromkeys(("outlier", "anomaly", "anomalous", "abnormal"), False)
_WORDS |= dict.fromkeys(("inlier", "normal", "belongs"), True)
_YES, _NO = {"1", "true", "yes", "y"}, {"0", "-1", "false", "no", "n"}
_UNLABELLED = {"undecided", "unlabelled", "unlabeled"}
_NAMED = re.compile(rf"(?:is|known)?[\W_]?({'|'.join(_WORDS)})")


class UnknownLabel(ValueError):
    """The message is for the admin."""


class Labels:
    """A flag, such as 1 or `true`, does not say by itself which it stands for: PyOD's 1 is scikit-learn's -1."""

    def __init__(self, name: str, cells: Iterable[str]) -> None:
        keys = {cell: name_key(cell).removesuffix(".0") for cell in dict.fromkeys(cells) if not is_missing(cell)}
        self._keys = {cell: key for cell, key in keys.items() if key not in _UNLABELLED}
        found = set(self._keys.values())
        if unknown := [cell for cell, key in self._keys.items() if key not in {*_WORDS, *_YES, *_NO}]:
            raise UnknownLabel(
                f"“{name}” cannot hold labels, as “{unknown[0][:80]}” is none. Write outlier or inlier, or 1 or 0, "
                "and leave the cell blank where you do not know."
            )
        if {"0", "-1"} <= found:
            raise UnknownLabel(
                f"“{name}” has both 0 and -1, and either may mean “not labelled”. Leave such cells blank."
            )
        self.has_flags = not found <= _WORDS.keys()
        named = None if "-1" in found else _NAMED.fullmatch(name_key(name))
        self.one_belongs = _WORDS[named[1]] if named else None
        """What the column's name says of a 1, if it is as plain as `is_outlier`."""

    def belonging(self, one_belongs: bool) -> dict[str, bool]:
        """Whether a row belongs, by its cell. Unlabelled cells are left out."""
        return {cell: _WORDS.get(key, (key in _YES) == one_belongs) for cell, key in self._keys.items()}
