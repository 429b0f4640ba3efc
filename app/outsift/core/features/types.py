"""A first guess at a column's type, from its name and an even sample of its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from outsift.core.features.values import is_missing, parse_dates, parse_numbers, split_tokens
from outsift.core.features.vector_cells import are_vectors
from outsift.core.table import ColumnType

SAMPLE_ROWS = 4096
LONGEST_JUDGED = 1000

_MOST = 0.9
_CODE_NAME = re.compile(
    r"(?:^|[\W_])(?:id|uuid|guid|pk|sku|code|ref|isbn|ean|upc|gtin|ssn|naics|sic|geoid)$|^id[\W_]|[\W_]n[or]\.?$"
    r"|(?:account|order|invoice|serial|phone|part|transaction|customer|employee|member|card|row)[\W_]?(?:id|number)$"
    r"|(?:^|[\W_])(?:zip[\W_]?[459]?|(?:zip|post|postal|pin)code|postal|plz|postleitzahl|postn(?:umme)?r|cep|zcta5?)$"
    r"|(?:^|[\W_])(?:fips|zip[\W_]code)|\wnummer$|邮编|邮政编码|郵便番号|우편번호",
    re.IGNORECASE,
)
_PHONE_NAME = re.compile(
    r"phone|t[eé]l[eé]f|(?:^|[\W_])(?:t[eé]l|mobile?|cell|fax|contact)(?:$|[\W_\d])|电话|電話", re.I
)
_PHONE = re.compile(r"\+?\(?(?:\d[-. ()/]{0,2}){7,15}(?:(?:x|ext\.?) ?\d+)?")
_PHONE_FORM = re.compile(r"\+\d{9,15}$|\+\d+[- (]+\d+[- )]|\(\d+\) ?\d|0\d+[ /]\d|\d{3}([-. ])\d{3}\1\d{4}")
_AMOUNT = r"\D{0,4}\d[\d.,' ]*[^\d\s]{0,6}"
_BAND = re.compile(
    rf"{_AMOUNT} ?(?:[-–—~]|to|bis|à) ?{_AMOUNT}(?: \D+)?|(?:[<>≤≥]|under|over|less than|more than|up to)\D*\d.*"
    r"|.*\d\D*(?:\+|(?:or|and) (?:more|less|over|under|above|older|up))|[(\[][-\d.]+, ?[-\d.]+\]|\[[-\d.]+, ?[-\d.]+\)",
    re.IGNORECASE,
)
_WITHHELD = re.compile(r":|\([A-Z]\)|\[[a-z]\]")
_MOST_BANDS = 30
_MOST_MARKERS = 4
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CODE_DIGITS = re.compile(r"0\d+|\d{16,}")
_SERIAL = re.compile(r"[-#:.\w]*\d[-#:.\w]*", re.ASCII)
_WORD = re.compile(r"[぀-鿿]{1,2}|[^\s぀-鿿]+")


def sample_step(rows: int) -> int:
    """The gap between sampled rows. A power of two, so that a stream can be thinned as it grows."""
    return 1 << ((rows - 1) // SAMPLE_ROWS).bit_length() if rows else 1


def infer_type(name: str, cells: Sequence[str]) -> ColumnType:
    cells = cells[:: sample_step(len(cells))]
    sample = [cell[:LONGEST_JUDGED].strip() for cell in cells]
    missing = set(filter(is_missing, set(sample)))
    sample = [cell for cell in sample if cell not in missing]
    if not sample or name.startswith("outsift_"):  # an earlier export's verdicts must not shape new ones
        return ColumnType.IGNORED
    if sample[len(sample) // 2][0] in "[{" and are_vectors([cell for cell in cells if cell.strip() not in missing]):
        return ColumnType.VECTOR
    name, distinct = _CAMEL_HUMP.sub(" ", name.strip()), len(set(sample))
    code = ColumnType.ID if distinct > _MOST * len(sample) else ColumnType.CATEGORY
    numbers = parse_numbers(sample)
    if _CODE_NAME.search(name) and _words(sample) < 3 and not (numbers % 1 > 0).any():
        return code
    if _are_dates(sample, numbers):
        return ColumnType.DATE
    if _are_phone_numbers(name, sample):
        return code
    if _are_bands(sample):
        return ColumnType.CATEGORY
    if _mostly(~np.isnan(numbers)) or _are_partly_withheld(sample, numbers):
        if fmean(bool(_CODE_DIGITS.fullmatch(cell)) for cell in sample) > 0.05 and max(map(len, sample)) > 2:
            return code
        return ColumnType.ID if _is_counter(numbers[~np.isnan(numbers)]) else ColumnType.NUMBER
    if distinct == len(sample) and all(map(_SERIAL.fullmatch, sample)):
        return ColumnType.ID
    if _are_lists(sample):
        return ColumnType.TOKENS
    repeats = len(sample) / distinct
    words = _words(sample)
    if (repeats >= 2 and words < 2.5) or (repeats >= 5 and distinct <= 100 and words < 5):
        return ColumnType.CATEGORY
    return ColumnType.TEXT


def _mostly(holds: NDArray[np.bool_]) -> bool:
    return bool(holds.mean() >= _MOST)


def _words(cells: Sequence[str]) -> float:
    return fmean(len(_WORD.findall(cell[:200])) for cell in cells)


def _are_dates(cells: Sequence[str], numbers: NDArray[np.float64]) -> bool:
    """Of the cells that also read as numbers, only the likes of 20240131 count: a bare year is a number."""
    if _mostly(~np.isnan(numbers)) and not _mostly((numbers > 19000000) & (numbers < 21000000)):
        return False
    years = 1970 + parse_dates(cells) / 365.25
    return _mostly((years > 1500) & (years < 2200))


def _are_phone_numbers(name: str, cells: Sequence[str]) -> bool:
    named = _PHONE_NAME.search(name)
    return fmean(bool(_PHONE.fullmatch(cell) and (named or _PHONE_FORM.match(cell))) for cell in cells) >= 0.8


def _are_bands(cells: Sequence[str]) -> bool:
    """A few ranges, such as `18-29` and `Under $25,000`, that the rows share."""
    distinct = set(cells)
    few = len(distinct) <= min(_MOST_BANDS, len(cells) / 1.5)
    return few and fmean(bool(_BAND.fullmatch(cell[:60])) for cell in distinct) > 0.5


def _are_partly_withheld(cells: Sequence[str], numbers: NDArray[np.float64]) -> bool:
    """Varied numbers, and in place of the others the same few markers, such as `:`, `(D)` or `suppressed`."""
    known = numbers[~np.isnan(numbers)]
    if len(known) and len(known) + sum(bool(_WITHHELD.fullmatch(cell)) for cell in cells) >= 0.98 * len(cells):
        return True
    others = Counter(cell for cell, number in zip(cells, numbers, strict=True) if np.isnan(number))
    markers = [count for cell, count in others.most_common(_MOST_MARKERS) if not any(map(str.isdigit, cell))]
    varied = len(np.unique(known)) >= max(3 * len(markers), min(10, len(known) / 2))
    return varied and len(known) >= len(cells) / 5 and len(known) + sum(markers) >= 0.98 * len(cells)


def _is_counter(numbers: NDArray[np.float64]) -> bool:
    """Whole numbers that count the rows, or are packed too tightly never to repeat by chance."""
    rows = len(numbers)
    if rows < 3 or (numbers % 1 != 0).any() or len(np.unique(numbers)) < rows:
        return False
    in_order = numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())
    expected_repeats = rows * (rows - 1) / 2 / float(np.ptp(numbers))
    return in_order or expected_repeats > 7


def _are_lists(cells: Sequence[str]) -> bool:
    """Many cells hold several items, and the items are names rather than clauses."""
    lists = [split_tokens(cell) for cell in set(cells)]
    if fmean(len(items) > 1 for items in lists) < 0.3:
        return False
    return fmean(len(_WORD.findall(item)) <= 3 for items in lists for item in items) >= 0.85
