"""Finds a document's phrases in its text. Standard library only, since pages call it."""

from collections.abc import Iterable

from outsift.core.features.words import word_spans, words


def phrase_spans(text: str, phrases: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each stretch of the text that is one of the phrases: in order, and never overlapping."""
    wanted = {tuple(words(phrase)) for phrase in phrases} - {()}
    lengths = sorted({len(phrase) for phrase in wanted}, reverse=True)
    found = list(word_spans(text))
    sequence = tuple(word for word, _, _ in found)
    spans: list[tuple[int, int]] = []
    for first, (_, start, _) in enumerate(found):
        longest = next((run for n in lengths if (run := sequence[first : first + n]) in wanted), None)
        if longest is None:
            continue
        end = found[first + len(longest) - 1][2]
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
