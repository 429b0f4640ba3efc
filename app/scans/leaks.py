"""The layout of the picture of leaks: folders down the left, suggested folders down the right, and bands between."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.core.kjnn.result import Leak

_MOST_BANDS = 15
_THINNEST, _WIDEST = 1.5, 16


@dataclass(frozen=True)
class Band:
    leak: Leak
    left: int
    """The line that it starts on."""
    right: int
    width: float


@dataclass(frozen=True)
class Picture:
    left: dict[int, int]
    """Folders from the top, each with the documents in its bands."""
    right: dict[int, int]
    bands: list[Band]


def picture(leaks: Sequence[Leak]) -> Picture:
    """Only the first leaks, which are the largest, so that it can be read however many folders there are."""
    shown = leaks[:_MOST_BANDS]
    left = dict(_totals((leak.folder, leak.documents) for leak in shown).most_common())
    left_line = {folder: line for line, folder in enumerate(left)}
    arriving = _totals((leak.suggested, leak.documents) for leak in shown)
    # Each folder on the right stands near the mean line of its bands, which keeps most of them from crossing.
    pull = _totals((leak.suggested, leak.documents * left_line[leak.folder]) for leak in shown)
    right = {folder: arriving[folder] for folder in sorted(arriving, key=lambda key: pull[key] / arriving[key])}
    right_line = {folder: line for line, folder in enumerate(right)}
    bands = [
        Band(leak, left_line[leak.folder], right_line[leak.suggested], _width(leak.documents, shown[0].documents))
        for leak in shown
    ]
    return Picture(left, right, bands)


def _width(documents: int, most: int) -> float:
    return round(max(_THINNEST, _WIDEST * documents / max(most, 4)), 1)


def _totals(amounts: Iterable[tuple[int, int]]) -> Counter[int]:
    totals = Counter[int]()
    for folder, amount in amounts:
        totals[folder] += amount
    return totals
