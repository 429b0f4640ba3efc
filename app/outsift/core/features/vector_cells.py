"""Vectors as cells hold them: `[0.1, 0.2]` as in JSON, `[0.1 0.2]` as NumPy prints them, or `{0.1,0.2}` as in SQL."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
import orjson
from numpy.typing import NDArray

NARROWEST_GUESSED = 8
"""A shorter list, such as a position or a box's corners, is not taken for an embedding unless the admin says so."""

_OPENING = re.compile(rf"[\[{{]\s*(?:\"?[-+]?[\d.]+(?:[eE][-+]?\d+)?\"?(?:[,\s]+|[\]}}]$)){{{NARROWEST_GUESSED}}}")
_WIDTH_SAMPLE = 200
_LARGEST = 1e15
"""The squares of larger numbers would overflow."""


def are_vectors(cells: Sequence[str]) -> bool:
    """Whether these filled cells, of which long ones may be cut short, are lists of fractions and all of one length."""
    if sum(bool(_OPENING.match(cell)) for cell in cells) < 0.9 * len(cells) or not any("." in cell for cell in cells):
        return False
    whole = islice((cell for cell in cells if cell.endswith(("]", "}"))), _WIDTH_SAMPLE)
    widths = Counter(len(_numbers(cell)) for cell in whole)
    return not widths or ((usual := widths.most_common(1)[0])[0] > 0 and usual[1] >= 0.9 * widths.total())


def width_of(cells: Sequence[str]) -> int:
    """The usual length of the column's vectors, or 0 if it has none."""
    filled = [cell for cell in cells if cell]
    widths = Counter(len(_numbers(cell)) for cell in filled[:: len(filled) // _WIDTH_SAMPLE + 1])
    del widths[0]
    return max(widths, key=widths.__getitem__, default=0)


def parse_vectors(cells: Sequence[str], width: int) -> NDArray[np.float32]:
    """A row for each cell. It is all NaN unless the cell is that many finite numbers."""
    vectors = np.full((len(cells), width), np.nan, np.float32)
    for row, cell in enumerate(cells):
        if len(numbers := _numbers(cell)) == width and (np.abs(numbers) < _LARGEST).all():
            vectors[row] = numbers
    return vectors


def vector_cell(vector: NDArray[np.number]) -> str:
    """In the fewest digits that give the same numbers back."""
    precision = np.float64 if vector.dtype.itemsize > 4 else np.float32
    return orjson.dumps(np.ascontiguousarray(vector, precision), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _numbers(cell: str) -> NDArray[np.float64]:
    try:
        return np.array(cell.strip().strip("[]{}()").replace(",", " ").replace('"', "").split(), np.float64)
    except ValueError:
        return np.empty(0)
