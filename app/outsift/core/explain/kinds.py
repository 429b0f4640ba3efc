"""What sets a kind apart from the other rows, and a name for it.

A trait is a word, a value or a range. With a share p of the kind and q of the other rows, it scores p·log(p/q), its
term in the Kullback-Leibler divergence: it must be both common in the kind and rare outside.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from outsift.core.explain.fields import Cells, Field, middle, quoted, short, telling
from outsift.core.names import name_key

TRAITS = 4
NAME_PARTS = 2
NAME_CHARACTERS = 48
WEIGHT_BESIDE_TEXT = 0.3
"""A price or a year says less about a row's kind than its name does."""


@dataclass(frozen=True)
class Trait:
    label: str
    """As a part of a name: `hose`, or `distance 0`."""
    text: str
    share: float
    """Of the kind's rows."""
    elsewhere: float
    """Of the other rows."""


@dataclass(frozen=True)
class Description:
    name: str
    """Empty if the kind has no trait."""
    traits: list[Trait]


class Describer:
    def __init__(self, fields: Sequence[Field], sample: Sequence[Cells]) -> None:
        """`sample` is a random sample of the whole table."""
        self._fields = fields
        self._has_text = any(field.is_text for field in fields)
        self._values = {field: field.parse(field.cells(sample)) for field in fields if field.is_quantity}
        self._terms = {field: _terms(field, sample) for field in fields if not field.is_quantity}
        self._counts = {field: Counter(chain.from_iterable(terms)) for field, terms in self._terms.items()}
        self._telling = telling(sum((self._counts[field] for field in fields if field.is_text), Counter[str]()))

    def describe(self, members: Sequence[Cells], own: NDArray[np.bool_]) -> Description:
        """`own` marks the rows of the sample that are of this kind."""
        # A few members say little of how rare a trait is, and would make a trait of every accident.
        prior = 0.01 + 0.25 / len(members)
        scored = [
            (self._weight(field) * trait.share * math.log((trait.share + 2 * prior) / (trait.elsewhere + prior)), trait)
            for field in self._fields
            for trait in (self._range if field.is_quantity else self._frequent)(field, members, own)
            if trait.share > 1.2 * trait.elsewhere
        ]
        best: dict[str, tuple[float, Trait]] = {}
        for score, trait in sorted(scored, key=lambda entry: -entry[0]):
            best.setdefault(trait.label, (score, trait))
        ranked = list(best.values())[:TRAITS]
        parts = [trait.label for score, trait in ranked[:NAME_PARTS] if score >= ranked[0][0] / 2]
        name = ", ".join(parts if sum(map(len, parts)) <= NAME_CHARACTERS else parts[:1])
        return Description(name, [trait for score, trait in ranked if score >= ranked[0][0] / 5])

    def _weight(self, field: Field) -> float:
        return WEIGHT_BESIDE_TEXT if self._has_text and not field.is_text else 1

    def _range(self, field: Field, members: Sequence[Cells], own: NDArray[np.bool_]) -> Iterator[Trait]:
        cells = field.cells(members)
        values = field.parse(cells)
        within: Callable[[NDArray[np.float64]], NDArray[np.bool_]] = np.isnan
        if ends := middle(values):
            low, high = values[list(ends)]
            within = lambda some: (some >= low) & (some <= high)  # noqa: E731
        label = f"{short(field.name)} {field.span(cells, values)}"
        others = self._values[field][~own]
        yield Trait(label, label, float(within(values).mean()), int(within(others).sum()) / max(1, len(others)))

    def _frequent(self, field: Field, members: Sequence[Cells], own: NDArray[np.bool_]) -> Iterator[Trait]:
        counts = Counter(chain.from_iterable(_terms(field, members)))
        sampled = Counter(chain.from_iterable(self._terms[field][place] for place in np.flatnonzero(own)))
        spelling = {} if field.is_text else {name_key(cell): cell for cell in field.cells(members)}
        name, others = short(field.name), max(1, int((~own).sum()))
        for term, count in counts.items():
            if count < min(2, len(members)) or (field.is_text and not self._telling(term)):
                continue
            shares = count / len(members), (self._counts[field][term] - sampled[term]) / others
            if field.is_text:
                yield Trait(short(term), f"{quoted([term])} in {name}", *shares)
            else:
                yield Trait(f"{name} {short(spelling[term]) or 'blank'}", f"{name} {quoted([spelling[term]])}", *shares)


def _terms(field: Field, rows: Sequence[Cells]) -> list[tuple[str, ...]]:
    cells = field.cells(rows)
    return field.terms(cells) if field.is_text else [(name_key(cell),) for cell in cells]
