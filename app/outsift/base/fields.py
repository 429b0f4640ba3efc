"""Types for what users send, bounded so that either database can store them."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not contain a NUL character")
    return text


Id = Annotated[int, Field(ge=0, lt=2**31)]
"""An id, a row's position or an offset."""

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(_without_nul)
]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000), AfterValidator(_without_nul)]

Page = Annotated[int, Field(ge=1, le=10_000_000)]

BlankIsNone = BeforeValidator(lambda value: None if value == "" else value)
"""For an optional field that a form sends empty."""
