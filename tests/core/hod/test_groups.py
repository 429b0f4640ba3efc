from outsift.core.features.vectors import Features
from outsift.core.hod.candidates import find_candidates
from outsift.core.step import MethodSettings
from tests.core.hod.made_up import table_of


def test_names_that_differ_in_case_or_spacing_are_one_group():
    shelves = ["Phones", "phones ", "PHONES", " Smart  TVs", "smart tvs", "", " "]
    table = table_of(shelf=shelves, price=[row + 0.5 for row in range(7)]).grouped_by("shelf")
    assert table.groups == ["Phones"] * 3 + ["Smart  TVs"] * 2 + [""] * 2
    assert find_candidates(Features(table), MethodSettings()).group.tolist() == [0, 0, 0, 1, 1, 2, 2]
