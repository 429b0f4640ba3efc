"""Units and suffixes, by which the numbers of one column are brought to one scale."""

from collections import Counter

_MULTIPLIERS = {
    "k thousand tsd": 1e3,
    "万": 1e4,
    "lakh": 1e5,
    "m mm mn million mio": 1e6,
    "cr crore": 1e7,
    "億 亿": 1e8,
    "b bn billion mrd": 1e9,
    "t tn trillion": 1e12,
}
_PREFIXES = {"n": 1e-9, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3}
_LARGE_PREFIXES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}


def _family(units: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in units.items() for name in names.split()}


def _prefixed(unit: str, prefixes: dict[str, float]) -> dict[str, float]:
    return {prefix + unit: size for prefix, size in prefixes.items()}


MULTIPLIERS = _family(_MULTIPLIERS)
DURATIONS = _prefixed("s", _PREFIXES) | _family(
    {"sec second": 1, "m min minute": 60, "h hr hour std": 3600, "d day": 86400, "w wk week": 604800}
    | {"mo month": 2629800, "y yr year": 31557600}
)
_LENGTHS = {"cm": 0.01, "meter metre": 1, "in inch inche \" '' ″": 0.0254, "ft foot feet ' ′": 0.3048, "yd": 0.9144}
_AREAS = {"cm² cm2": 1e-4, "m² m2 sqm": 1, "ha": 1e4, "km² km2": 1e6, "ft² sqft": 0.09290304, "ac acre": 4046.8564224}
# In order of preference: a column of "5 m" alone is in metres, and the house number "12b" is not twelve billion.
_FAMILIES = (
    _prefixed("m", _PREFIXES) | _family(_LENGTHS | {"mi mile": 1609.344}),
    _prefixed("g", _PREFIXES) | _family({"gr gram": 1, "kilo": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237}),
    _prefixed("l", _PREFIXES) | _family({"cl": 0.01, "dl": 0.1, "ltr liter litre": 1, "floz": 0.0295735296}),
    _prefixed("b", _LARGE_PREFIXES) | {"byte": 1, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40},
    _family(_AREAS),
    DURATIONS,
    *(_prefixed(unit, _LARGE_PREFIXES) for unit in ("w", "wh", "hz", "bp")),
    *(_prefixed(unit, _PREFIXES) for unit in ("v", "ah")),
    MULTIPLIERS,
    _family({"st nd rd th": 1}),
    _family({"b d e p r u ep bp": 1}),  # the flags of official statistics: "e" for estimated, "p" for provisional
)


def unit_key(unit: str, of_money: bool) -> str:
    """A unit without its case, spaces, points and plural."""
    if unit == "M" or (of_money and unit.lower() in ("m", "mm", "b", "t")):
        return f"{unit[0].lower()}n"
    key = unit.casefold().replace(" ", "").replace(".", "").rstrip("$€£")
    return key.removesuffix("s") if len(key) > 2 else key


def factors(units: Counter[str], bare: int) -> dict[str, float]:
    """What a number in each unit is multiplied by, given how often each is met and how many numbers have none.

    Units that convert are brought to the commonest. Any other counts only if most of the column has it.
    """
    if not units:
        return {}
    family = max(_FAMILIES, key=lambda family: sum(count for unit, count in units.items() if unit in family))
    known = Counter({unit: count for unit, count in units.items() if unit in family})
    if known.total() >= 0.8 * units.total():
        usual = 1 if family is MULTIPLIERS else family[known.most_common(1)[0][0]]
        return {unit: size / usual for unit, size in family.items()}
    unit, count = units.most_common(1)[0]
    return {unit: 1} if count >= max(3, bare, units.total() / 2) else {}
