"""When two spellings are the same word or name."""

import unicodedata


def fold(text: str) -> str:
    """The form in which words are compared: no case, and accents composed."""
    return unicodedata.normalize("NFC", text.casefold())


def name_key(name: str) -> str:
    """Names of people, groups and folders are the same whatever their case and spacing."""
    return " ".join(fold(name).split())
