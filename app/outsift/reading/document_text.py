"""The text of one document."""

import email
import email.header
import email.policy
import io
import logging
import re
import zipfile
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

from outsift.reading.archive import check_readable
from outsift.reading.source import MEGABYTE, ReadError
from outsift.reading.text import Decoder, declared_encoding, labelled_encoding

LARGEST_DOCUMENT = 100 * MEGABYTE
OLD_OFFICE = b"\xd0\xcf\x11\xe0"

_BLOCKS = "title, p, div, br, li, dt, dd, td, th, h1, h2, h3, h4, h5, h6, pre, blockquote, section, article"
_LINE_BREAKS = re.compile(r"\s*\n\s*")
_EXTENSION = re.compile(r"\.\d?[a-z][a-z\d]{0,5}")
_ODF = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODF_SPACES = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " "}

Reader = Callable[[bytes, Decoder], str]

# pypdf warns of every flaw that it reads past.
logging.getLogger("pypdf").setLevel(logging.ERROR)


def reader_for(path: PurePosixPath) -> Reader | None:
    """A name such as `10001` or `note.2024` has no extension, and is tried as text."""
    suffix = path.suffix.lower()
    return READERS.get(suffix) or (None if _EXTENSION.fullmatch(suffix) else _plain)


def _plain(content: bytes, decode: Decoder) -> str:
    return decode(content)


def _html(content: bytes, decode: Decoder) -> str:
    return _visible(decode(content, declared_encoding(content)))


def _visible(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup)
    page.strip_tags(["script", "style", "noscript", "template", "nav", "svg"])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return _LINE_BREAKS.sub("\n", page.root.text() if page.root else "").strip()


def _email(content: bytes, decode: Decoder) -> str:
    message = email.message_from_bytes(content, policy=email.policy.default)
    bodies = filter(None, (message.get_body((subtype,)) for subtype in ("plain", "html")))
    words = next((text for body in bodies if (text := _body_text(body, decode)).strip()), "")
    raw = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    # The package's own decoding of a subject takes the charset's label for a Python codec.
    subject = "".join(
        decode(part.encode(errors="surrogateescape") if isinstance(part, str) else part, labelled_encoding(label))
        for part, label in email.header.decode_header(" ".join(raw.split()))
    )
    return f"{subject}\n\n{words}".strip()


def _body_text(body: Any, decode: Decoder) -> str:
    content, encoding = body.get_payload(decode=True), labelled_encoding(body.get_content_charset())
    if body.get_content_subtype() == "html":
        return _visible(decode(content, encoding or declared_encoding(content)))
    return decode(content, encoding)


def _package(content: bytes) -> zipfile.ZipFile:
    parts = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in parts.infolist()) > 2 * LARGEST_DOCUMENT:
        raise ReadError(f"Unpacked, it is larger than the limit of {2 * LARGEST_DOCUMENT // MEGABYTE} MB.")
    for part in parts.infolist():
        check_readable(part)
    return parts


def _word(content: bytes, _: Decoder) -> str:
    import docx

    if content.startswith(OLD_OFFICE):
        encrypted = "EncryptedPackage".encode("utf-16-le") in content
        raise ReadError("It is protected by a password." if encrypted else "It is an old .doc file. Save it as .docx.")
    if b"purl.oclc.org/ooxml" in _package(content).read("_rels/.rels"):
        raise ReadError("It is saved as a Strict Open XML document. Save it as an ordinary Word document.")
    body = docx.Document(io.BytesIO(content)).element.body
    # A text box is stored twice, the second time for older programs; moved text is still at its old place too.
    for copy in body.xpath(".//*[local-name() = 'Fallback'] | .//w:moveFrom"):
        copy.getparent().remove(copy)
    # `paragraph.text` would leave out the runs inside tracked insertions and form fields.
    parts = body.xpath(".//w:p | .//w:r")
    return "".join("\n" if part.tag.endswith("}p") else part.text for part in parts).strip()


def _open_document(content: bytes, _: Decoder) -> str:
    def text(node: ElementTree.Element) -> str:
        name = node.tag.removeprefix(_ODF)
        if name == "tracked-changes" or name.endswith("}annotation"):
            return ""
        return _ODF_SPACES.get(name, "") + (node.text or "") + "".join(text(part) + (part.tail or "") for part in node)

    parts = _package(content)
    if "META-INF/manifest.xml" in parts.namelist() and b"encryption-data" in parts.read("META-INF/manifest.xml"):
        raise ReadError("It is protected by a password.")
    return "".join(map(text, ElementTree.fromstring(parts.read("content.xml")).iterfind("{*}body"))).strip()


def _rich_text(content: bytes, _: Decoder) -> str:
    from striprtf.striprtf import rtf_to_text

    words = rtf_to_text(content.decode("cp1252", "replace"), errors="replace")
    return words.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()  # an emoji comes in halves


def _pdf(content: bytes, _: Decoder) -> str:
    import pypdf

    try:
        words = "\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages).strip()
    except pypdf.errors.FileNotDecryptedError:
        raise ReadError("It is protected by a password.") from None
    if not words:
        raise ReadError("The PDF holds no text. If it is a scan, run text recognition on it first.")
    return words


# Each library is imported by its reader, so that the web process and an import of a table do not load them.
READERS: dict[str, Reader] = {
    ".txt": _plain,
    ".md": _plain,
    ".html": _html,
    ".htm": _html,
    ".eml": _email,
    ".docx": _word,
    ".odt": _open_document,
    ".rtf": _rich_text,
    ".pdf": _pdf,
}
