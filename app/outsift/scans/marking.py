"""A document's text as HTML, with its phrases highlighted."""

from collections.abc import Sequence

from markupsafe import Markup, escape

from outsift.core.scan.highlight import phrase_spans


def marked(text: str, phrases: Sequence[str]) -> Markup:
    pieces, done = [], 0
    for start, end in phrase_spans(text, phrases):
        pieces += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
        done = end
    return Markup().join([*pieces, text[done:]])
