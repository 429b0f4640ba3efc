"""How templates write counts, shares, durations and times."""

from collections.abc import Mapping
from datetime import datetime

from markupsafe import Markup

from outsift.storage.db import now

MINUTE, HOUR, DAY = 60, 3600, 86_400


def number(value: float) -> str:
    return f"{value:,.0f}"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """A whole percentage that says 0% or 100% only when it is exactly so."""
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{round(seconds, 1):g} s"
    if round(seconds) < MINUTE:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    if hours >= 48:
        return plural(round(seconds / DAY), "day")
    return " ".join(f"{amount} {unit}" for amount, unit in ((hours, "h"), (minutes, "min")) if amount)


def when(moment: datetime) -> Markup:
    """A time, past or future, as its distance from now. That needs no time zone; the exact time shows on hover."""
    ahead = (moment - now()).total_seconds()
    distance = abs(ahead)
    if distance < MINUTE:
        text = "in a moment" if ahead > 0 else "just now"
    elif distance > 30 * DAY:
        text = f"{moment.day} {moment:%b %Y}"
    else:
        size, unit = next(step for step in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")) if distance >= step[0])
        amount = plural(round(distance / size), unit)
        text = f"in {amount}" if ahead > 0 else f"{amount} ago"
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(timespec="seconds"), text)


def attributes(values: Mapping[str, object]) -> Markup:
    """HTML attributes, where False and None leave one out. Jinja's `xmlattr` would write required="False"."""
    return Markup().join(
        Markup(" {}" if value is True else ' {}="{}"').format(name, value)
        for name, value in values.items()
        if value is not False and value is not None
    )


FILTERS = {function.__name__: function for function in (number, plural, percent, duration, when, attributes)}
