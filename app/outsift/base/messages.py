"""Errors in plain words, for pages, the API and the command line."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy import exc

from outsift.base.errors import Refused
from outsift.base.faults import passing_fault

_SOURCES = ("body", "query", "path", "header", "cookie")
_MOST_PROBLEMS = 5
_NOT_ALLOWED = "42501"  # Postgres's code for a missing privilege
_WORDING = {
    "missing": "is required",
    "too_short": "needs at least {min_length}",
    "too_long": "takes at most {max_length}",
    "string_too_long": "must be at most {max_length} characters long",
    "string_too_short": "must be at least {min_length} characters long",
    "string_pattern_mismatch": "is not in the expected form",
    "string_type": "must be text",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "int_from_float": "must be a whole number",
    "float_parsing": "must be a number",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "extra_forbidden": "is not a known field",
    "json_invalid": "is not valid JSON",
    "model_attributes_type": "must be a JSON object, sent as application/json",
}


def describe_problems(problems: Iterable[Mapping[str, Any]], prefix: str = "") -> str:
    """Pydantic's findings as sentences. They never repeat the input, which may be a password."""
    sentences = dict.fromkeys(_sentence(problem, prefix) for problem in problems)
    return " ".join(list(sentences)[:_MOST_PROBLEMS])


def _sentence(problem: Mapping[str, Any], prefix: str) -> str:
    names = [part for part in problem["loc"] if isinstance(part, str) and part not in _SOURCES]
    name = names[-1] if names else ""
    subject = f"{prefix}{name.upper()}" if prefix else f"“{name}”" if name else "The input"
    kind, details = problem["type"], problem.get("ctx", {})
    if kind == "string_too_short" and details["min_length"] == 1:
        return f"{subject} must not be empty."
    if kind in _WORDING:
        return f"{subject} {_WORDING[kind].format_map(details)}."
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "must").rstrip(".")
    return f"{subject} {message}." if message[:1].islower() else f"{subject}: {message}." if name else f"{message}."


def explain(error: Exception) -> str | None:
    """What to tell the person who ran a command, or None if the error is a fault in the program."""
    if isinstance(error, ValidationError):
        return describe_problems(error.errors(), "OUTSIFT_" if error.title == "Settings" else "")
    if isinstance(error, exc.DBAPIError) and (
        passing_fault(error) or getattr(error.orig, "sqlstate", None) == _NOT_ALLOWED
    ):
        return f"Cannot use the database: {' '.join(str(error.orig).split())}"
    return str(error) if isinstance(error, Refused | OSError) else passing_fault(error)
