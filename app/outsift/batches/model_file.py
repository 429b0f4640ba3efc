"""The model file: a session's lessons as gzipped JSON. It is a stored format, which every later release must open."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import fields

import orjson
from pydantic import TypeAdapter

from outsift.base.errors import Refused
from outsift.core.lessons.lessons import Lessons

SUFFIX = ".outsift"
FORMAT = "outsift-model"
VERSION = 1
NOTICE = "This file holds rows of the data that the model was taught on. Share it only with those who may see them."
LARGEST_MEGABYTES = 1024

_OPENING = orjson.dumps({"format": FORMAT})[:-1]
_LESSONS = TypeAdapter(Lessons)


class BadModel(Refused, ValueError):
    """The message names the file and what is wrong with it."""


def write(lessons: Lessons) -> bytes:
    parts = {part.name: getattr(lessons, part.name) for part in fields(lessons)}
    return gzip.compress(orjson.dumps({"format": FORMAT, "version": VERSION, "notice": NOTICE, **parts}), 5, mtime=0)


def read(content: bytes, name: str = "The model") -> Lessons:
    damaged = BadModel(f"{name} is damaged or incomplete. Download it from its session again.")
    try:
        unpacked = gzip.open(io.BytesIO(content)).read if content.startswith(b"\x1f\x8b") else io.BytesIO().read
        if unpacked(len(_OPENING)) != _OPENING:
            raise BadModel(f"{name} is not an Outsift model. Download one from a finished session.")
        rest = b"".join(_within_limit(iter(lambda: unpacked(1 << 20), b""), name))
        saved = orjson.loads(_OPENING + rest)
    except (OSError, EOFError, zlib.error, orjson.JSONDecodeError):
        raise damaged from None
    if isinstance(version := saved.get("version"), int) and version > VERSION:
        raise BadModel(f"{name} comes from a newer release of Outsift. Upgrade to use it.")
    try:
        return _LESSONS.validate_python(saved)
    except ValueError:
        raise damaged from None


def _within_limit(megabytes: Iterable[bytes], name: str) -> Iterator[bytes]:
    for count, megabyte in enumerate(megabytes):
        if count == LARGEST_MEGABYTES:
            raise BadModel(f"Unpacked, {name} is larger than the limit of {LARGEST_MEGABYTES:,} MB.")
        yield megabyte
