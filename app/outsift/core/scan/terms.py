"""Cuts texts into the terms that phrases are made of, and knows which terms say nothing."""

import re
from collections import Counter

import stopwordsiso

from outsift.core.features.words import SPACED_WORD, UNSPACED_WORD, is_unspaced

_HAN = re.compile("[\u3400-\u9fff]+")
_HIRAGANA = "\u3041-\u3096"
# Hiragana mostly spells grammar, so like punctuation it comes out a character at a time and ends a phrase.
_TERM = re.compile(
    f"{SPACED_WORD}(?:[-'’]{SPACED_WORD})*|[\u30a1-\u30fc]+|(?:(?![{_HIRAGANA}\u30a1-\u30fc]){UNSPACED_WORD})+|[\\S\n]"
)
_LANGUAGE_SHARE = 0.03

# The library's English list holds topics such as "interest", "computer" and "world", so English has its own.
_ENGLISH = """
about above according across actually added after again against ago all almost along already also although always am
among an and another any anybody anyone anything are aren't around as ask asked at away be became because become been
before behind being below between both but by came can can't cannot cant come comes could couldn't dear despite did
didn't do does doesn't doing don't done dont down dr during each eight either else enough etc even ever every everyone
everything few five for four friday from further get gets getting give given go goes going gone got had hadn't has
hasn't have haven't having he he's hello her here hers herself hi him himself his how however http https i'd i'll i'm
i've if im in including instead into is isn't it it's its itself just know last later least less let like made make
makes making many may maybe me might monday more moreover most mr mrs ms much must my myself need needs neither never
next nine no none nor not nothing now of off often on once one only onto or other others our ours out over own per
perhaps please put quite rather re really regards said same saturday say saying says see seem seems seven several
shall she she's should shouldn't since six so some someone something soon still such sunday take taken tell ten than
thank thanks that that's the their theirs them themselves then there there's therefore these they they're thing things
think this those though three through thursday thus to today told too took toward towards tuesday two under unless
until up upon us use used uses using very via vs want was wasn't way we we'll we're we've wednesday well went were
weren't what what's when where whether which while who whom whose why will with within without won't would wouldn't
www yes yesterday yet you you'll you're you've your yours
"""


def terms(text: str) -> list[str]:
    """The words as written, with Chinese cut into dictionary words, and each punctuation mark or line break."""
    return _TERM.findall(text if text.isascii() else _HAN.sub(_cut, text))


def _cut(chinese: re.Match[str]) -> str:
    import rjieba  # it loads its dictionary on import

    return " ".join(rjieba.cut(chinese[0]))


def joined(parts: list[str]) -> str:
    """Terms put together as a phrase."""
    return ("" if any(map(is_unspaced, parts)) else " ").join(parts)


def is_fragment(term: str) -> bool:
    """Whether the term is a single character or mostly digits."""
    return len(term) < 2 or 2 * sum(map(str.isdigit, term)) > len(term)


def stop_words(frequency: Counter[str]) -> set[str]:
    """The stop words of the languages in a collection, given how often each folded term occurs in it."""
    lists = [set(_ENGLISH.split())]
    lists += [stopwordsiso.stopwords(language) for language in sorted(stopwordsiso.langs()) if language != "en"]
    chosen: set[str] = set()
    # One language after another, since a stop word of one ("die", "war") is a topic in the next.
    while True:
        covered = [sum(frequency[word] for word in words - chosen) for words in lists]
        if chosen and max(covered) <= _LANGUAGE_SHARE * frequency.total() + 10:
            return chosen
        chosen |= lists[covered.index(max(covered))]
