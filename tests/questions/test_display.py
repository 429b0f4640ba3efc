import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outsift.core.table import ColumnType
from outsift.datasets.columns import describe
from outsift.sessions.questions.display import Shown, compare
from outsift.sessions.questions.highlight import highlighter


@pytest.mark.parametrize(
    ("type", "target", "cell", "marked"),
    [
        ("text", "Red kettle with a lid", "RED kettle, with a spout", "[RED kettle], with a spout"),
        ("text", "Galaxy S8 phone", "S8 case for phones", "[S8] case for phones"),
        ("text", "Straße", "STRASSE 5", "[STRASSE] 5"),
        ("text", "北京大学图书馆", "清华大学的书", "清华[大学]的书"),
        ("tokens", "Ann Lee, Bo Chen", "Ann Chen,bo chen", "Ann Chen,[bo chen]"),
        ("category", "New York", "new york", "[new york]"),
        ("category", "New York", "New Delhi", "New Delhi"),
        ("category", "n/a", "n/a", "n/a"),
        ("number", "120", "120", "120"),
    ],
)
def test_what_a_cell_shares_with_the_target_is_marked(type, target, cell, marked):
    assert highlighter(ColumnType(type), target)(cell) == marked.replace("[", "<mark>").replace("]", "</mark>")


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(ColumnType), st.lists(st.sampled_from([*"<>&\"', ;-大学\n", "<mark>", "amp", "word", "é1"])))
def test_marking_keeps_a_cell_as_it_was_typed_and_as_text(type, parts):
    cell = "".join(parts)
    unmarked = re.sub("</?mark>", "", str(highlighter(type, cell)(cell)))
    assert "<" not in unmarked
    assert html.unescape(unmarked) == cell


def numbers(count):
    return [Shown(at, describe(f"n{at}", ColumnType.NUMBER, list(map(str, range(101))))) for at in range(count)]


def test_a_bar_shows_where_a_number_and_the_target_s_lie_in_their_column():
    options = compare(numbers(1), ["25"], [["100"], ["n/a"]]).options
    assert [(row.cells[0].place, row.cells[0].target_place) for row in options] == [(100, 25), (None, 25)]


def test_a_column_widens_before_a_number_breaks_across_lines():
    widths = [compare(numbers(1), ["5"], [[cell]]).target.cells[0].width for cell in ("7", "11.14", "1,234,567.89")]
    assert widths == ["digits", "figure", "short"]


def test_sixteen_numbers_are_all_shown_and_outlined():
    comparison = compare(numbers(16), ["0"] * 15 + ["100"], [[""] * 16])
    assert (len(comparison.target.cells), comparison.left_out) == (16, "")
    assert re.fullmatch(r"M0 100 .* 1000 0", comparison.target.outline)
    assert comparison.options[0].outline == ""


def test_of_many_columns_the_words_are_kept_and_the_rest_offered():
    columns = [*numbers(199), Shown(199, describe("title", ColumnType.TEXT, ["a title"]))]
    comparison = compare(columns, ["1"] * 200, [["2"] * 200])
    assert comparison.target.cells[-1].name == "title"
    assert (comparison.outlined, comparison.left_out) == (199, "Show all 200 columns")
