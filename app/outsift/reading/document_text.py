"""The text of one document."""

import email
import email.policy
import io
import logging
import re
import zipfile
from collections.abc import Callable
from typing import Any

from outsift.reading.source import MEGABYTE, ReadError
from outsift.reading.text import detect_encoding

LARGEST_DOCUMENT = 100 * MEGABYTE

_BLOCKS = "title, p, div, br, li, dt, dd, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article"
_LINE_BREAKS = re.compile(r"\s*\n\s*")

# pypdf warns of every flaw that it reads past.
logging.getLogger("pypdf").setLevel(logging.ERROR)


def _plain(content: bytes) -> str:
    return content.decode(detect_encoding(content), "replace").removeprefix("\ufeff")


def _html(markup: str | bytes) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup, encoding=True)
    page.strip_tags(["script", "style", "noscript", "template", "nav", "svg"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return _LINE_BREAKS.sub("\n", page.root.text() if page.root else "").strip()


def _email(content: bytes) -> str:
    message = email.message_from_bytes(content, policy=email.policy.default)
    bodies = filter(None, (message.get_body((subtype,)) for subtype in ("plain", "html")))
    words = next((text for text in map(_body_text, bodies) if text.strip()), "")
    return f"{message['subject'] or ''}\n\n{words}".strip()


def _body_text(body: Any) -> str:
    words = body.get_content() if body.get_content_charset() else _plain(body.get_payload(decode=True))
    return _html(words) if body.get_content_subtype() == "html" else words


def _word(content: bytes) -> str:
    import docx

    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        if sum(part.file_size for part in parts.infolist()) > 2 * LARGEST_DOCUMENT:
            raise ReadError(f"Unpacked, it is larger than the limit of {2 * LARGEST_DOCUMENT // MEGABYTE} MB.")
    body = docx.Document(io.BytesIO(content)).element.body
    # `paragraph.text` would leave out the runs inside tracked insertions and form fields.
    parts = body.xpath(".//w:p | .//w:r")
    return "".join("\n" if part.tag.endswith("}p") else part.text for part in parts).strip()


def _pdf(content: bytes) -> str:
    import pypdf

    try:
        words = "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages).strip()
    except pypdf.errors.FileNotDecryptedError:
        raise ReadError("It is protected by a password.") from None
    if not words:
        raise ReadError("The PDF holds no text. If it is a scan, run text recognition on it first.")
    return words


# Each library is imported by its reader, so that the web process and an import of a table do not load them.
READERS: dict[str, Callable[[bytes], str]] = {
    ".txt": _plain,
    ".md": _plain,
    ".html": _html,
    ".htm": _html,
    ".eml": _email,
    ".docx": _word,
    ".pdf": _pdf,
}
