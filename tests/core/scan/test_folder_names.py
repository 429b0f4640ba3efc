from outsift.core.scan.collection import collect
from outsift.core.scan.result import NONE


def test_folder_names_that_differ_in_case_or_spacing_are_one_folder():
    folders = ["billing", "Billing", " Billing", "Billing", "Lost  CARDS", " "]
    collection = collect([f"text {number}" for number in range(6)], folders)
    assert collection.folder_names == ["Billing", "Lost  CARDS"]
    assert collection.folder.tolist() == [0, 0, 0, 0, 1, NONE]
