"""Which cells make a row an outlier, and what is usual in their place.

Each cell is set against the inliers most like the row in all its other columns. Its strength adds up, in nats:

- how surprising it is among those similar inliers;
- half of how surprising it is among all inliers;
- twice the logarithm of how many outliers share it, for each inlier that does. That tells the fault behind a verdict
  from a cell that is merely rare. A text counts its two most telling terms, once each.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import chain
from math import log, log1p

import numpy as np
from numpy.typing import NDArray

from outsift.core.explain.fields import Cells, Field, Floats, quoted, short, telling
from outsift.core.names import name_key

Matrix = NDArray[np.float32]
Places = NDArray[np.intp]

SIMILAR = 20
NEAREST = 3
MOST_CELLS = 3
STANDS_OUT = 4.0
"""A strength that few inliers show by chance. It rises with the number of columns, as each is another chance."""
WEIGHT_OF_TEXT = 3.0
"""Two texts of one kind share few words, so a difference there tells more than the same difference in a number."""
_FARTHEST = 50
_DISTANCES_AT_A_TIME = 2_000_000


@dataclass(frozen=True)
class Finding:
    column: int
    stands_out: bool
    text: str
    """As in `distance 0; similar rows have 0.8 to 4.1`."""


@dataclass(frozen=True)
class Reason:
    findings: Sequence[Finding] = ()
    """The strongest first. Only the first can be one that does not stand out."""
    nearest: Sequence[int] = ()
    """Among the rows that were given as landmarks, the nearest first."""


class Explainer:
    def __init__(
        self,
        fields: Sequence[Field],
        inliers: Mapping[int, Cells],
        outliers: Collection[Cells],
        landmarks: Collection[int] = (),
    ) -> None:
        """Takes samples of the inliers, by position, and of the outliers. `landmarks` are some of those inliers."""
        self._inliers = np.array(list(inliers), np.intp)
        self._landmarks = np.flatnonzero(np.isin(self._inliers, list(landmarks)))
        self._columns = [
            (_Quantities if field.is_quantity else _Texts if field.is_text else _Categories)(
                field, field.cells(inliers.values()), field.cells(outliers)
            )
            for field in (fields if len(inliers) > 1 else ())
        ]

    def explain(self, rows: Mapping[int, Cells]) -> dict[int, Reason]:
        if not self._columns:
            return dict.fromkeys(rows, Reason())
        positions = list(rows)
        found: dict[int, Reason] = {}
        size = max(1, _DISTANCES_AT_A_TIME // (len(self._inliers) * len(self._columns)))
        for start in range(0, len(positions), size):
            batch = positions[start : start + size]
            found.update(zip(batch, self._explain(batch, [rows[row] for row in batch]), strict=True))
        return found

    def _explain(self, positions: list[int], rows: list[Cells]) -> Iterable[Reason]:
        itself = np.equal.outer(positions, self._inliers)
        sampled, k = np.isin(positions, self._inliers), min(SIMILAR, len(self._inliers) - 1)
        cells = [column.field.cells(rows) for column in self._columns]
        distances = [column.distances(own) for column, own in zip(self._columns, cells, strict=True)]
        overall = sum(distances, np.where(itself, np.float32(np.inf), np.float32(0)))
        similar, strengths = [], []
        for column, own, distance in zip(self._columns, cells, distances, strict=True):
            by_the_rest = overall - distance if len(distances) > 1 else overall
            similar.append(np.argpartition(by_the_rest, k - 1, axis=1)[:, :k].copy())
            strengths.append(column.strengths(own, similar[-1], sampled))
        least = STANDS_OUT + log(len(self._columns))
        for place, strength in enumerate(np.column_stack(strengths)):
            first, *rest = np.argsort(-strength, kind="stable")[:MOST_CELLS].tolist()
            findings = [
                Finding(
                    self._columns[at].field.index,
                    bool(strength[at] >= least),
                    self._columns[at].wording(cells[at][place], similar[at][place]),
                )
                for at in [first, *(at for at in rest if strength[at] >= max(least, strength[first] / 2))]
            ]
            nearest = self._landmarks[np.argsort(overall[place, self._landmarks], kind="stable")]
            yield Reason(findings, self._inliers[nearest[~itself[place, nearest]][:NEAREST]].tolist())


def _surprise(as_extreme: NDArray[np.number], among: int | Places) -> Floats:
    """The negative logarithm of a conformal p-value."""
    return -np.log(np.minimum(1, (np.maximum(as_extreme, 0) + 0.5) / (among + 1)))


def _shared(outliers: Places, inliers: Places) -> Floats:
    """Zero for a value that the row alone has, and near zero for one that many inliers have."""
    return 2 * np.log((np.maximum(outliers, 1) + inliers) / (1 + inliers))


def _below(values: Floats, similar: Floats, least_width: float) -> tuple[Floats, Floats]:
    """How surprisingly low each value is beside its row of `similar`, and the low end of that row. NaN is left out."""
    known, ordered = np.isfinite(similar).sum(axis=1), np.sort(similar, axis=1)
    trimmed = (known >= SIMILAR // 2).astype(int)  # one of them may be an outlier that was missed
    low, high = np.take_along_axis(ordered, np.column_stack([trimmed, known - 1 - trimmed]), axis=1).T
    beyond = np.nan_to_num(np.clip((low - values) / (high - low + least_width), 0, _FARTHEST))
    return _surprise(2 * (similar <= values[:, None]).sum(axis=1) + 0.5, known) + 2 * np.log1p(beyond), low


class _Categories:
    def __init__(self, field: Field, inliers: Cells, outliers: Cells) -> None:
        self.field, self._cells = field, inliers
        self._code_of: dict[str, int] = {}
        self._codes, of_outliers = self._encode(inliers, learn=True), self._encode(outliers, learn=True)
        self._counts = np.bincount(self._codes, minlength=len(self._code_of) + 1)
        self._outlier_counts = np.bincount(of_outliers, minlength=len(self._counts))
        self._company = np.sort(self._counts[self._codes]) - 1

    def _encode(self, cells: Cells, *, learn: bool = False) -> Places:
        keys = {cell: name_key(cell) for cell in dict.fromkeys(cells)}
        for key in keys.values() if learn else ():
            self._code_of.setdefault(key, len(self._code_of))
        return np.array([self._code_of.get(keys[cell], len(self._code_of)) for cell in cells], np.intp)

    def distances(self, cells: Cells) -> Matrix:
        return (self._encode(cells)[:, None] != self._codes).astype(np.float32)

    def strengths(self, cells: Cells, similar: Places, sampled: NDArray[np.bool_]) -> Floats:
        """A value is as extreme as another if it has as little company. So where most are rare, none surprises."""
        codes, theirs, k = self._encode(cells), self._codes[similar], similar.shape[1]
        company = (theirs[:, :, None] == theirs[:, None, :]).sum(axis=2) - 1
        own = (theirs == codes[:, None]).sum(axis=1)
        agreement = company.mean(axis=1) / k
        local = _surprise((company <= own[:, None]).sum(axis=1), k) + 4 * agreement**2 / (1 + own) ** 2
        inliers = self._counts[codes] - sampled
        overall = _surprise(np.searchsorted(self._company, inliers, "right"), len(self._codes))
        return local + overall / 2 + _shared(self._outlier_counts[codes], inliers)

    def wording(self, cell: str, similar: Places) -> str:
        spelling = {self._codes[place]: self._cells[place] for place in similar}
        counts = Counter(self._codes[similar].tolist()).most_common(3)
        usual = [spelling[code] for code, count in counts if 4 * count >= counts[0][1]]
        more = " and others" if 5 * sum(count for _, count in counts[: len(usual)]) < 4 * len(similar) else ""
        return f"{short(self.field.name)} {quoted([cell])}; similar rows have {quoted(usual)}{more}"


class _Quantities:
    def __init__(self, field: Field, inliers: Cells, outliers: Cells) -> None:
        self.field, self._cells = field, inliers
        self._values, of_outliers = self._parse(inliers), self._parse(outliers)
        self._sorted, self._outliers = (np.sort(some[np.isfinite(some)]) for some in (self._values, of_outliers))
        self._outlier_blanks = len(outliers) - len(self._outliers)
        self._places = self._place(self._values)
        spread = np.abs(self._sorted - np.median(self._sorted)).mean() if len(self._sorted) else 0
        self._least_width = float(spread / 10) or 1e-9

    def _parse(self, cells: Cells) -> Floats:
        return self.field.parse(cells).clip(-1e150, 1e150)  # so that sums cannot overflow

    def _place(self, values: Floats) -> Matrix:
        """From 0 to 2 by rank, with blanks far from all."""
        ranks = np.searchsorted(self._sorted, values) + np.searchsorted(self._sorted, values, "right")
        return np.where(np.isnan(values), -1, ranks / max(1, len(self._sorted))).astype(np.float32)

    def distances(self, cells: Cells) -> Matrix:
        gaps = self._place(self._parse(cells))[:, None] - self._places
        return np.minimum(np.abs(gaps, out=gaps), 1, out=gaps)

    def strengths(self, cells: Cells, similar: Places, sampled: NDArray[np.bool_]) -> Floats:
        values, theirs, inliers = self._parse(cells), self._values[similar], len(self._values)
        sides = []
        for sign in (1, -1):
            own, ordered, outliers = sign * values, (sign * self._sorted)[::sign], (sign * self._outliers)[::sign]
            local, low = _below(own, sign * theirs, self._least_width)
            if (positive := low > 0).any():  # among amounts, a hundredth of the usual is as far off as a hundredfold
                logs = np.log(np.maximum(np.column_stack([own, sign * theirs])[positive], low[positive, None] / 100))
                local[positive] = np.maximum(local[positive], _below(logs[:, 0], logs[:, 1:], 0.1)[0])
            overall = _surprise(2 * (np.searchsorted(ordered, own, "right") - sampled) + 0.5, len(ordered))
            cuts = [own, np.fmax(own, (own + low) / 2)]  # outliers like it have this very value, or lie on its side
            shared = _shared(np.searchsorted(outliers, cuts, "right"), np.searchsorted(ordered, cuts, "right"))
            sides.append(local + overall / 2 + shared.max(axis=0))
        blanks, blanks_here = np.full(len(cells), inliers - len(self._sorted)), np.isnan(theirs).sum(axis=1)
        if_blank = _surprise(blanks_here, similar.shape[1]) + _surprise(blanks, inliers) / 2
        if_blank += _shared(np.full(len(cells), self._outlier_blanks), blanks)
        if_filled = _surprise(similar.shape[1] - blanks_here, similar.shape[1])
        return np.where(np.isnan(values), if_blank, np.maximum.reduce([*sides, if_filled]))

    def wording(self, cell: str, similar: Places) -> str:
        usual = self.field.span([self._cells[place] for place in similar], self._values[similar])
        return f"{short(self.field.name)} {short(cell) or 'blank'}; similar rows have {usual}"


class _Texts:
    """A text is judged by its familiarity: the mean logarithm of how many other inliers have each of its terms."""

    def __init__(self, field: Field, inliers: Cells, outliers: Cells) -> None:
        self.field, self._terms = field, self._split(field, inliers)
        self._having: dict[str, list[int]] = defaultdict(list)
        for place, terms in enumerate(self._terms):
            for term in terms:
                self._having[term].append(place)
        self._counts = Counter({term: len(places) for term, places in self._having.items()})
        self._outlier_counts = Counter(chain.from_iterable(self._split(field, outliers)))
        self._lengths = np.sqrt([len(terms) for terms in self._terms], dtype=np.float32)
        self._familiarity = np.sort([_familiarity(terms, self._counts, 1) for terms in self._terms])
        self._arrays: dict[str, Places] = {}

    @staticmethod
    def _split(field: Field, cells: Cells) -> list[tuple[str, ...]]:
        return [terms or ("",) for terms in field.terms(cells)]

    @cached_property
    def _telling(self) -> Callable[[str], bool]:
        return telling(self._counts)

    def _rarity(self, term: str) -> float:
        return log((len(self._terms) + 1) / (self._counts[term] + 0.5))

    def distances(self, cells: Cells) -> Matrix:
        """Near the cosine distance, with the row's own terms weighted by their rarity."""
        found = np.zeros((len(cells), len(self._terms)), np.float32)
        for overlap, terms in zip(found, self._split(self.field, cells), strict=True):
            weights = {term: self._rarity(term) for term in terms if term in self._counts}
            length = sum(weight**2 for weight in weights.values()) ** 0.5
            for term, weight in weights.items():
                if term not in self._arrays:
                    self._arrays[term] = np.array(self._having[term])
                overlap[self._arrays[term]] += weight / length
        return (WEIGHT_OF_TEXT * (1 - found / self._lengths)).astype(np.float32, copy=False)

    def strengths(self, cells: Cells, similar: Places, sampled: NDArray[np.bool_]) -> Floats:
        here, theirs, anywhere, shared = [], [], [], []
        for terms, places, counted in zip(self._split(self.field, cells), similar.tolist(), sampled, strict=True):
            counts = Counter(chain.from_iterable(self._terms[place] for place in places))
            here.append(_familiarity(terms, counts, 0))
            theirs.append([_familiarity(self._terms[place], counts, 1) for place in places])
            anywhere.append(_familiarity(terms, self._counts, int(counted)))
            shared.append(sum(nlargest(2, map(self._shared, terms))))
        local, _ = _below(np.array(here), np.array(theirs), 0.1)
        overall = _surprise(np.searchsorted(self._familiarity, anywhere, "right"), len(self._terms))
        return local + overall / 2 + shared

    def _shared(self, term: str) -> float:
        inliers = self._counts.get(term, 0)
        return log((self._outlier_counts.get(term, 1) + inliers) / (1 + inliers))

    def wording(self, cell: str, similar: Places) -> str:
        [terms] = self._split(self.field, [cell])
        counts = Counter(chain.from_iterable(self._terms[place] for place in similar))
        foreign = [term for term in terms if term not in counts or self._shared(term) > log(2)]
        odd = sorted(filter(self._telling, foreign), key=lambda term: (-self._shared(term), not self._counts[term]))
        common = [term for term, count in counts.items() if 5 * count >= len(similar) and term not in terms]
        usual = [term for term in common if not term or self._telling(term)]
        usual.sort(key=lambda term: -counts[term] * (1 + self._rarity(term)))
        has = f"{short(self.field.name)} {f'has {quoted(odd[:3])}' if odd else quoted([cell])}"
        return f"{has}; similar rows have {quoted(usual[:3])}" if usual else f"{has}, unlike similar rows"


def _familiarity(terms: Sequence[str], counts: Mapping[str, int], own: int) -> float:
    return sum([log1p(counts.get(term, own) - own) for term in terms]) / len(terms)
