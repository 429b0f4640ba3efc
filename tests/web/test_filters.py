from datetime import timedelta

import pytest

from outsift.storage.db import now
from outsift.web import filters


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 s"), (4.24, "4.2 s"), (59.4, "59 s"), (59.6, "1 min"), (3590, "1 h"), (3900, "1 h 5 min"), (3e5, "3 days")],
)
def test_a_duration_is_as_exact_as_it_is_useful(seconds, text):
    assert filters.duration(seconds) == text


def test_a_share_is_none_or_all_only_when_it_is_exactly_so():
    assert list(map(filters.percent, (0, 0.001, 0.5, 0.999, 1))) == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(("hours", "text"), [(-0.001, "just now"), (-1.1, "1 hour ago"), (168, "in 7 days")])
def test_a_time_is_its_distance_from_now(hours, text):
    assert filters.when(now() + timedelta(hours=hours)).striptags() == text


def test_attributes_are_escaped_and_false_ones_left_out():
    assert (
        filters.attributes({"required": True, "hidden": False, "min": 0, "title": '"'})
        == ' required min="0" title="&#34;"'
    )
