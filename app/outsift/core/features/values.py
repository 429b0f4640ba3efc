"""What cells mean as numbers, dates and lists. A spelling is decided once for a column, never cell by cell."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from outsift.core.features import units

_MISSING = re.compile(
    r"[-–—?.*_/]*|#?n[./]?a\.?|nan|nat|nil|null|none|missing|unknown|undefined|not (available|applicable|known)|no data"
    r"|[nk][./] ?[ad]\.?|tb[acd]|[-+]?inf(inity)?|\\n|[<(](na|null|blank|empty|none)[>)]|#(div/0|value|ref|num|null)!",
    re.IGNORECASE,
)

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢-¥₠-⃀฿￥￡]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|RUB|KRW"
    r"|TRY|TL|IDR|Rp\.?|RM|SGD|HKD|THB|PHP|AED|RON|UAH|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|руб\.?|元|円)"
)
_NUMBER = re.compile(
    rf"'?(?P<before>[-+−–(]?\s*{_CURRENCY}?\s*[-+−–(]?)\s*(?P<digits>[.,]?\d(?:[\d.,'’\s]*[\d.,])?)"
    rf"(?P<exponent>[eE][-+]?\d+)?\s*(?P<after>\)?\s*(?:%|{_CURRENCY})?[-)]?)"
)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{2,3}})*[{group}'’\s]\d{{3}})(?:[{mark}](\d*))?")
    for mark, group in (".,", ",.")
}
# A bound such as "<0.5" or "100+", and the marks that refer to a footnote.
_QUALIFIERS = re.compile(r"^(?:[<>]=?|[≤≥~≈]|ca\.|approx\.?)\s*|\s*(?:[*†‡+]+|\[\w{1,2}\]|\([a-zA-Z]\))$")
_UNIT = (
    r"""(?:[^\W\d]|[°/'"′″‰])(?:/100|[^\W\d]|[°/'.]){0,11}"""
    r"(?:[23]$| of \d+$| (?:[^\W\d]{1,6}[.2]?|[$€£])$)?"
)
_TERM = re.compile(rf"([^\d]{{0,6}}?[.,]?\d(?:[\d.,\s]*\d)?(?:\s?{_CURRENCY}(?=/))?)\s?({_UNIT})(?:,? |(?=\d)|$)")
_CLOCK = re.compile(
    r"(-)?(?:(\d+)(?: ?d(?:ays?)?,? |\.(?=\d\d:\d\d:)))?(\d+)[:h]([0-5]\d)(?::([0-5]\d))?([.,]\d+)?"
    r" ?(?:([ap])\.?m\.?|h|uhr|z)?",
    re.IGNORECASE,
)
_HOUR = re.compile(r"^(\d\d?)(?= ?[ap]\.?m\.?$)", re.IGNORECASE)
_ISO_DURATION = re.compile(r"P(?:(\d+D))?T((?:[\d.]+[HMS])+)")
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
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_TIME = re.compile(
    r"(?:(?<=[\d日])[Tt:_]|,?\s+(?:(?:at|um|à|[-@])\s+)?|^)(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,:](\d+))?)?"
    r"\s*(?i:([ap])\.?m\.?|uhr)?\s*((?i:Z|UTC|GMT)|[A-Z]{1,3}T\b|MSK|[A-Z][a-z]+/\w+)?"
    r"\s*(?:([-+])(\d\d?):?(\d\d)?)?(?:\s*(?:\(.*\)|\[.*|[A-Z]{3,4}$))?"
)
_DOTTED_TIME = re.compile(r"(?<=\d\d)(?:[ _]|(?<=-\d\d-\d\d)-)(\d\d?)[-.](\d\d)(?:[-.](\d\d)|$)")
_EASTERN_TIME = re.compile(
    r"(?=.*[午오時时시])\s*(?:(上午|午前|오전)|(下午|午後|오후))?\s*(\d\d?)[:時时시] ?(\d\d)[:分분]? ?(\d\d)?[秒초]?$"
)
_DATE_FILLER = re.compile(
    r"^\s*(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|[(（].[)）]|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:de|of)\b|[年月日년월일]"
)
_DATE_PART = re.compile(r"\d+|[^-/.,\s\d]+")
_NO_YEAR = re.compile(r"[A-Za-z]{3} +\d\d? ")  # as syslog writes days. The year 2000 stands in, since it has every day.
_YEAR_LAST = re.compile(r"[\s\[]*(?:\d\d?:[\d:]+(?: ?[APap][Mm])?,? |[A-Za-z]+,? )?(\d\d?)([-/.])\s?(\d\d?)\2\s?\d\d")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)

_TOKEN_SEPARATOR = re.compile(r"[;|\n；]")
_COMMA = re.compile(r"[,，、]")


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or one of the usual words for "no value"."""
    return _MISSING.fullmatch(cell.strip()) is not None


def parse_numbers(cells: Sequence[str], mark: str | None = None) -> NDArray[np.float64]:
    """Each cell's number, or NaN. `12%` is 0.12, `(5)` is -5, `<0.5` is 0.5, `1.2K` is 1200 and `1:30:00` is 5400.

    Amounts in several units are given in the column's commonest.
    """
    mark = mark or decimal_mark(cells)[0]
    numbers = _parse_each(cells, partial(_number, mark))
    if len(rest := np.flatnonzero(np.isnan(numbers))):
        numbers[rest] = _quantities([cells[row] for row in rest.tolist()], mark, len(cells) - len(rest))
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def is_plain_number(cell: str) -> bool:
    """Whether a cell is a number on its own, with no unit but a currency or a percent sign."""
    return math.isfinite(_number(".", cell))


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
    amounts = (cell if _number_parts(cell) else next(iter(_terms(cell)), ("",))[0] for cell in sample)
    return [match["digits"] for amount in amounts if (match := _number_parts(amount))]


def _plain(cell: str) -> str:
    plain = " ".join((cell if cell.isascii() else cell.translate(_HALF_WIDTH)).split())
    return plain if len(plain) <= _LONGEST_VALUE else ""


def _number_parts(cell: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(_plain(cell))


def _terms(cell: str) -> list[tuple[str, str]]:
    """Each amount in a cell with its unit: one for `5 kg` and two for `1h 30m`. None if the cell is no quantity."""
    text = _QUALIFIERS.sub("", _plain(cell))
    if _NUMBER.fullmatch(text):
        return [(text, "")]
    if duration := _ISO_DURATION.fullmatch(text):
        text = "".join(duration.groups("")).lower()
    terms, start = [], 0
    while term := _TERM.match(text, start):
        amount = _NUMBER.fullmatch(term[1])
        if not amount:
            return []
        terms.append((term[1], units.unit_key(term[2], of_money=bool(amount["before"].strip("-+−– ")))))
        start = term.end()
    return terms if start == len(text) else []


def _quantities(cells: Sequence[str], mark: str, bare: int) -> NDArray[np.float64]:
    """Reads the cells that are not plain numbers, of which their column has `bare`."""
    counts = Counter(cells)
    clocks = {cell: clock for cell in counts if (clock := _CLOCK.fullmatch(_HOUR.sub(r"\1:00", _plain(cell))))}
    terms = {cell: _terms(cell) for cell in counts if cell not in clocks}
    met: Counter[str] = Counter()
    for cell, found in terms.items():
        for _, unit in found:
            met[unit] += counts[cell]
    factors = {"": 1.0} | units.factors(met, bare + met.pop("", 0))
    values = {
        cell: sum(_number(mark, amount) * factors.get(unit, math.nan) for amount, unit in found)
        for cell, found in terms.items()
        if found
    }
    if sum(map(counts.__getitem__, clocks)) > bare:  # among plain numbers, one has no telling what they count
        # Beside 1:02:10, the time 59:30 is in minutes. Beside 09:15:30, the time 12:30 is in hours.
        short = [clock for clock in clocks.values() if not clock[5]]
        minutes = len(short) < len(clocks) and any(int(clock[3]) > 23 for clock in short)
        values |= {cell: _seconds(clock, minutes) for cell, clock in clocks.items()}
    return np.array([values.get(cell, math.nan) for cell in cells])


def _seconds(clock: re.Match[str], minutes_first: bool) -> float:
    sign, days, first, second, third, fraction, half = clock.groups()
    if not third and (minutes_first or fraction):
        first, second, third = "0", first, second
    hours = 24 * int(days or 0) + _hours(first, half)
    seconds = 3600 * hours + 60 * int(second) + float(f"{third or 0}.{(fraction or '')[1:]}")
    return -seconds if sign else seconds


def _hours(hour: str, half: str | None) -> int:
    return int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)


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
        except ValueError, OverflowError:
            return math.nan
    return (moment - (_EPOCH if moment.tzinfo else _EPOCH.replace(tzinfo=None))) / _DAY


def _spelled_moment(cell: str, day_is_first: bool) -> datetime:
    if len(cell) > 2 * _LONGEST_VALUE:
        raise ValueError("too long for a date")
    cell = _DOTTED_TIME.sub(lambda time: f" {time[1]}:{time[2]}:{time[3] or '00'}", cell.strip("[]"))
    if not cell.isascii():
        cell = _EASTERN_TIME.sub(_western_time, cell)
    time = _TIME.search(cell)
    if not time:
        return _spelled_day(cell, day_is_first)
    hour, minute, second, fraction, half, zone_name, sign, zone_hours, zone_minutes = time.groups()
    zone = (int(zone_hours) * 60 + int(zone_minutes or 0)) * int(f"{sign}1") if sign else 60 * _ZONES.get(zone_name, 0)
    seconds = float(f"{second or 0}.{fraction or 0}")
    clock = timedelta(hours=_hours(hour, half), minutes=int(minute) - zone, seconds=seconds)
    day = f"{cell[: time.start()]} {cell[time.end() :]}"
    return _spelled_day(f"{day} 2000" if _NO_YEAR.fullmatch(day) else day, day_is_first) + clock


def _western_time(time: re.Match[str]) -> str:
    return f" {time[3]}:{time[4]}:{time[5] or '00'}{' am' if time[1] else ' pm' if time[2] else ''}"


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
