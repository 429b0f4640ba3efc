"""What cells mean as numbers, dates and lists. A spelling is decided once for a column, never cell by cell."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

_MISSING = re.compile(
    r"[-–—?.*_/]*|#?n[./]?a\.?|nan|nat|nil|null|none|missing|unknown|undefined|not (available|applicable|known)|no data"
    r"|[nk][./] ?[ad]\.?|tb[acd]|[-+]?inf(inity)?|\\n|[<(](na|null|blank|empty|none)[>)]|#(div/0|value|ref|num|null)!",
    re.IGNORECASE,
)

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢-¥₠-⃀฿￥￡]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|KRW"
    r"|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|руб\.?|元|円)"
)
_NUMBER = re.compile(
    rf"'?(?P<before>[-+−–(]?\s*{_CURRENCY}?\s*[-+−–(]?)\s*(?P<digits>[.,]?\d(?:[\d.,'’\s]*[\d.,])?)"
    rf"(?P<exponent>[eE][-+]?\d+)?\s*(?P<after>\)?\s*(?:%|{_CURRENCY})?[-)]?)"
)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}})(?:[{mark}](\d*))?")
    for mark, group in (".,", ",.")
}
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MINUS = frozenset("-−–(")
_SPELLING_SAMPLE = 300
_LONGEST_VALUE = 60

_MONTHS = (
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_DATE_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:de|of)\b|[年月日년월일]"
)
_DATE_PART = re.compile(r"[^-/.,\s]+")
_YEAR_LAST = re.compile(r"\s*(\d\d?)([-/.])\s?(\d\d?)\2\s?\d\d")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)

_TOKEN_SEPARATOR = re.compile(r"[;|\n；]")
_COMMA = re.compile(r"[,，、]")


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or one of the usual words for "no value"."""
    return _MISSING.fullmatch(cell.strip()) is not None


def parse_numbers(cells: Sequence[str], mark: str | None = None) -> NDArray[np.float64]:
    """Each cell's number, or NaN. `12%` is 0.12 and `(5)` is -5."""
    numbers = _parse_each(cells, partial(_number, mark or decimal_mark(cells)[0]))
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def parse_dates(cells: Sequence[str], day_is_first: bool | None = None) -> NDArray[np.float64]:
    """Each cell's days since 1970-01-01, or NaN."""
    return _parse_each(cells, partial(_days, day_first(cells)[0] if day_is_first is None else day_is_first))


def split_tokens(cell: str) -> list[str]:
    """The items of a list cell. Commas separate only where nothing stronger does, so `Doe, J.; Roe, R.` has two."""
    separator = _TOKEN_SEPARATOR if _TOKEN_SEPARATOR.search(cell) else _COMMA
    return [token for part in separator.split(cell) if (token := part.strip(" \t\r\xa0[]{}\"'"))]


def decimal_mark(cells: Sequence[str]) -> tuple[str, bool]:
    """The column's decimal mark, by a vote of the cells that can be read only one way, and whether any could."""
    spellings = _spellings([cell for cell in cells if "." in cell or "," in cell])
    lead = sum(bool(_DIGITS["."].fullmatch(digits)) - bool(_DIGITS[","].fullmatch(digits)) for digits in spellings)
    if lead or not spellings:
        return "." if lead >= 0 else ",", True
    # Only cells like 1.234 are left. Beside whole numbers they are thousands. Alone, either reading is the same
    # column up to a factor of 1,000, which no method can tell apart.
    if all("," not in digits for digits in spellings):
        whole = _spellings([cell for cell in dict.fromkeys(cells) if "." not in cell])
        return "," if any(len(digits) > 1 for digits in whole) else ".", False
    return ".", False


def day_first(cells: Iterable[str]) -> tuple[bool, bool]:
    """Whether 01/02/2024 is in February in this column, and whether the cells show it."""
    starts = {match.groups() for cell in cells if (match := _YEAR_LAST.match(cell))}
    pairs = [(int(first), int(second)) for first, mark, second in starts if mark != "."]
    lead = sum((int(first) > 12) - (int(second) > 12) for first, _, second in starts)
    if lead or all(first == second for first, second in pairs):
        return lead >= 0, True
    # Monthly figures are dated the first of each month.
    return not all(second == 1 for _, second in pairs), False


def _spellings(cells: Sequence[str]) -> list[str]:
    sample = set(cells[:: len(cells) // _SPELLING_SAMPLE + 1])
    return [match["digits"] for cell in sample if (match := _number_parts(cell))]


def _number_parts(cell: str) -> re.Match[str] | None:
    plain = " ".join((cell if cell.isascii() else cell.translate(_HALF_WIDTH)).split())
    return _NUMBER.fullmatch(plain) if len(plain) <= _LONGEST_VALUE else None


def _parse_each(cells: Sequence[str], parse: Callable[[str], float]) -> NDArray[np.float64]:
    return np.fromiter(map(lru_cache(1 << 16)(parse), cells), np.float64, len(cells))


def _number(mark: str, cell: str) -> float:
    if "_" not in cell and (mark == "." or "." not in cell):
        try:
            return float(cell if mark == "." else cell.replace(",", "."))
        except ValueError:
            pass
    match = _number_parts(cell)
    if not match:
        return math.nan
    # A cell that only the other spelling can read was typed by someone else, and still has one meaning.
    digits = _DIGITS[mark].fullmatch(match["digits"]) or _DIGITS["," if mark == "." else "."].fullmatch(match["digits"])
    if not digits:
        return math.nan
    whole = "".join(filter(str.isdigit, digits[1]))
    value = float(f"0{whole}.{digits[2] or 0}{match['exponent'] or ''}")
    negative = not _MINUS.isdisjoint(match["before"] + match["after"])
    return (-value if negative else value) / (100 if "%" in match["after"] else 1)


def _days(day_is_first: bool, cell: str) -> float:
    cell = cell.strip()
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        try:
            moment = _spelled_moment(cell, day_is_first)
        except (ValueError, OverflowError):
            return math.nan
    return (moment - (_EPOCH if moment.tzinfo else _EPOCH.replace(tzinfo=None))) / _DAY


def _spelled_moment(cell: str, day_is_first: bool) -> datetime:
    if len(cell) > _LONGEST_VALUE:
        raise ValueError("too long for a date")
    time = _TIME.search(cell)
    if not time:
        return _spelled_day(cell, day_is_first)
    hour, minute, second, half, sign, zone_hours, zone_minutes = time.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    zone = (int(zone_hours or 0) * 60 + int(zone_minutes or 0)) * (-1 if sign == "-" else 1)
    clock = timedelta(hours=hours, minutes=int(minute) - zone, seconds=float(second or 0))
    return _spelled_day(cell[: time.start()], day_is_first) + clock


def _spelled_day(text: str, day_is_first: bool) -> datetime:
    parts = _DATE_PART.findall(_DATE_FILLER.sub(" ", text.lower()))
    numbers = [part for part in parts if part.isdecimal()]
    words = [part for part in parts if not part.isdecimal()]
    if words:
        (month,) = [_month(word) for word in words]
        day, year = numbers if len(numbers) != 1 else ("1", *numbers)
        if len(day) == 4:
            day, year = year, day
    elif len(numbers) == 3 and len(numbers[0]) != 4:
        day, month, year = numbers if day_is_first else (numbers[1], numbers[0], numbers[2])
    else:
        year, month, day = [*sorted(numbers, key=lambda part: len(part) != 4), "1", "1"][: max(3, len(numbers))]
        if len(year) != 4:
            raise ValueError("no year")
    if len(year) not in (2, 4):
        raise ValueError("no year")
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    return datetime(century + int(year), int(month), int(day))


def _month(word: str) -> str:
    for number, names in enumerate(_MONTH_NAMES, 1):
        if len(word) >= 3 and f" {_unaccented(word)}" in names:
            return str(number)
    raise ValueError("not a month")


def _unaccented(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


_MONTH_NAMES = [f" {_unaccented(names)}" for names in _MONTHS]
