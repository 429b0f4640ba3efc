"""The model file: a session's lessons as gzipped JSON. It is a stored format, which every later release must open."""

import gzip
import io
import zlib
from functools import partial
from itertools import islice

import orjson
from pydantic import TypeAdapter

from outsift.base.errors import Refused
from outsift.core.lessons.lessons import Lessons

EXTENSION = "outsift"
FORMAT = "outsift-model"
VERSION = 1
NOTICE = "This file holds rows of the data that the model was taught on. Share it only with those who may see them."
LARGEST_MEGABYTES = 1024

_OPENING = orjson.dumps({"format": FORMAT})[:-1]
_LESSONS = TypeAdapter(Lessons)


class BadModel(Refused, ValueError):
    """The message names the file and what is wrong with it."""


def write(lessons: Lessons) -> bytes:
    saved = {"format": FORMAT, "version": VERSION, "notice": NOTICE, **lessons.as_json()}
    return gzip.compress(orjson.dumps(saved), 5, mtime=0)


def read(content: bytes, name: str = "The model") -> Lessons:
    damaged = BadModel(f"{name} is damaged or incomplete. Download it from its session again.")
    try:
        with gzip.open(io.BytesIO(content)) as file:
            if not content.startswith(b"\x1f\x8b") or file.read(len(_OPENING)) != _OPENING:
                raise BadModel(f"{name} is not an Outsift model. Download one from a finished session.")
            megabytes = list(islice(iter(partial(file.read, 1 << 20), b""), LARGEST_MEGABYTES + 1))
        if len(megabytes) > LARGEST_MEGABYTES:
            raise BadModel(f"Unpacked, {name} is larger than the limit of {LARGEST_MEGABYTES:,} MB.")
        saved = orjson.loads(b"".join([_OPENING, *megabytes]))
    except OSError, EOFError, zlib.error, orjson.JSONDecodeError:
        raise damaged from None
    if isinstance(version := saved.get("version"), int) and version > VERSION:
        raise BadModel(f"{name} comes from a newer release of Outsift. Upgrade to use it.")
    try:
        return _LESSONS.validate_python(saved)
    except ValueError:
        raise damaged from None
