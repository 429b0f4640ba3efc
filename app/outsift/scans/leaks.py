"""The layout of the picture of leaks: folders down the left, suggested folders down the right, and bands between."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from outsift.core.scan.result import Leak

_MOST_BANDS = 15
_THINNEST, _WIDEST = 1.5, 20


@dataclass(frozen=True)
class Band:
    leak: Leak
    left: float
    """How many lines from the top it starts."""
    right: float
    width: float


@dataclass(frozen=True)
class Picture:
    left: dict[int, int]
    """Folders from the top, each with the documents in its bands."""
    right: dict[int, int]
    bands: list[Band]
    lines: int


def picture(leaks: Sequence[Leak]) -> Picture:
    """Only the first leaks, which are the largest, so that it can be read however many folders there are."""
    shown = leaks[:_MOST_BANDS]
    left = dict(_totals((leak.folder, leak.documents) for leak in shown).most_common())
    arriving = _totals((leak.suggested, leak.documents) for leak in shown)
    lines = max(len(left), len(arriving))
    left_line = _centred(left, lines)
    # Each folder on the right stands near the mean line of its bands, which keeps most of them from crossing.
    pull = {
        to: sum(leak.documents * left_line[leak.folder] for leak in shown if leak.suggested == to) for to in arriving
    }
    right = {folder: arriving[folder] for folder in sorted(arriving, key=lambda key: pull[key] / arriving[key])}
    right_line = _centred(right, lines)
    bands = [
        Band(leak, left_line[leak.folder], right_line[leak.suggested], _width(leak.documents, shown[0].documents))
        for leak in shown
    ]
    return Picture(left, right, bands, lines)


def _centred(folders: Collection[int], lines: int) -> dict[int, float]:
    return {folder: line + (lines - len(folders) + 1) / 2 for line, folder in enumerate(folders)}


def _width(documents: int, most: int) -> float:
    return round(max(_THINNEST, _WIDEST * documents / max(most, 4)), 1)


def _totals(amounts: Iterable[tuple[int, int]]) -> Counter[int]:
    totals = Counter[int]()
    for folder, amount in amounts:
        totals[folder] += amount
    return totals
