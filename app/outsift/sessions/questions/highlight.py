"""Marks what an option's cell shares with the target's."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from markupsafe import Markup, escape

from outsift.core.features.values import is_missing, split_tokens
from outsift.core.features.words import is_unspaced, word_spans
from outsift.core.names import fold
from outsift.core.table import ColumnType

Span = tuple[int, int]

# Any two long texts share short words. Length weeds those out in every language; English gets a list as well.
_LONG_TEXT = 200
_SHORTEST_WORD, _SHORTEST_WORD_OF_LONG_TEXT = 3, 4
_COMMON = frozenset(
    "about after all also and any are because been before being but can could does each for from had has have her "  # noqa: SIM905
    "his how into its just like more most not only other our out over said should some such than that the their them "
    "then there these they this those very was were what when where which while who will with would you your".split()
)


def highlighter(type: ColumnType, target: str) -> Callable[[str], Markup]:
    """A function from a cell to its HTML, in which whatever the target's cell has too is marked."""
    terms = {ColumnType.TEXT: _words, ColumnType.TOKENS: _tokens, ColumnType.CATEGORY: _whole}.get(type)
    if terms is None:
        return escape
    shared = {term for term, _ in terms(target)}
    return lambda cell: _marked(cell, sorted(span for term, span in terms(cell) if term in shared))


def _whole(cell: str) -> Iterator[tuple[str, Span]]:
    if not is_missing(cell):
        yield fold(cell.strip()), (0, len(cell))


def _tokens(cell: str) -> Iterator[tuple[str, Span]]:
    end = 0
    for token in split_tokens(cell):
        start = cell.index(token, end)
        end = start + len(token)
        yield fold(token), (start, end)


def _words(cell: str) -> Iterator[tuple[str, Span]]:
    """Telling words; and in scripts without spaces, where one character tells little, pairs of characters."""
    shortest = _SHORTEST_WORD_OF_LONG_TEXT if len(cell) > _LONG_TEXT else _SHORTEST_WORD
    found = list(word_spans(cell))
    for word, start, end in found:
        if (len(word) >= shortest and word not in _COMMON) or (len(word) > 1 and word.isalnum() and not word.isalpha()):
            yield word, (start, end)
    if not cell.isascii():
        for (first, start, middle), (second, next_start, end) in pairwise(found):
            if middle == next_start and is_unspaced(first) and is_unspaced(second):
                yield first + second, (start, end)


def _marked(cell: str, spans: Iterable[Span]) -> Markup:
    runs: list[Span] = []
    for start, end in spans:
        if runs and cell[runs[-1][1] : start] in ("", " ", "-"):
            start = runs.pop()[0]
        runs.append((start, end))
    parts, done = [], 0
    for start, end in runs:
        parts.append(f"{escape(cell[done:start])}<mark>{escape(cell[start:end])}</mark>")
        done = end
    return Markup("".join(parts) + str(escape(cell[done:])))
