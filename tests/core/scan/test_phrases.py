import pytest

from outsift.core.scan.highlight import phrase_spans
from outsift.core.scan.phrases import mine_phrases


def phrases_of(texts, document=0):
    phrases = mine_phrases(texts)
    return {phrases.names[column] for column in phrases.counts[[document]].indices}


def test_a_recurring_run_of_words_is_one_phrase_in_its_usual_spelling():
    texts = ["NEW YORK is wet", "Rain in New York", "New York has a new mayor", "A new law for New York"]
    assert phrases_of(texts) == {"New York", "wet"}
    assert phrases_of(texts, 2) == {"New York", "new", "mayor"}


def test_a_phrase_does_not_cross_punctuation():
    assert phrases_of(["wheat. Prices", "wheat, prices", "wheat\nprices", "wheat", "prices"]) == {"wheat", "prices"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr Brown said that the war will end in 2004", {"Brown", "war", "end"}),
        ("Die Straße war gesperrt, sagte der Bürgermeister", {"Straße", "gesperrt", "Bürgermeister"}),
        ("我们的基金在北京分红", {"基金", "北京", "分红"}),
        ("これはコンピューターの問題です", {"コンピューター", "問題"}),
    ],
)
def test_phrases_are_whole_words_that_say_something(text, expected):
    assert phrases_of([text]) == expected


@pytest.mark.parametrize(
    ("text", "phrases", "marked"),
    [
        ("Crude-OIL prices spoil oil", ["crude oil", "oil prices", "oil"], ["Crude-OIL prices", "oil"]),
        ("Große Straße", ["strasse"], ["Straße"]),
        ("北京基金分红", ["基金"], ["基金"]),
        ("nothing here", ["oil", "", "!"], []),
    ],
)
def test_phrases_are_found_in_the_text_as_written(text, phrases, marked):
    assert [text[start:end] for start, end in phrase_spans(text, phrases)] == marked
