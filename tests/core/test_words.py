import pytest
from hypothesis import given
from hypothesis import strategies as st

from outsift.core.features.words import word_spans, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Crude-oil, 3D!", ["crude", "oil", "3d"]),
        ("snake_case", ["snake", "case"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("cafe\u0301 café", ["café", "café"]),
        ("佳能550D送", ["佳", "能", "550d", "送"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("한국어 문서", ["한국어", "문서"]),
        (" …!? ", []),
    ],
)
def test_words_are_folded_runs_of_letters_and_digits(text, expected):
    assert words(text) == expected


@given(st.text("aZ9_-. \nßÉİж中カ。"))
def test_each_span_is_the_place_of_its_word(text):
    spans = list(word_spans(text))
    assert [word for word, _, _ in spans] == words(text)
    assert all(words(text[start:end]) == [word] for word, start, end in spans)
