"""What the client gives back. The server's own schemas would bring the database layer along."""

from typing import Literal

from pydantic import BaseModel, Field


class Reply(BaseModel, extra="allow"):
    """The API's other fields are attributes too."""


class Row(Reply):
    row: int
    """The position in the table, from 0."""
    values: list[str]


class Person(Reply):
    id: int
    token: str = Field(repr=False)
    invite_url: str = Field(repr=False)


class Column(Reply):
    name: str
    type: str


class Dataset(Reply):
    id: int
    name: str
    rows: int
    columns: list[Column] = Field(repr=False)
    notes: list[str]
    library: Literal["pandas", "polars", "dict"] | None = None
    """Of the frame that was uploaded, and so of the results."""


class Question(Reply):
    id: int
    meaning: str
    target: Row
    options: list[Row]


class Kind(Reply):
    id: int
    examples: list[Row]
    size: int
    belongs: bool
    pending: bool


class Missed(Reply):
    estimate: int
    at_most: int


class SessionState(Reply):
    status: Literal["computing", "asking", "reviewing", "paused", "done", "failed"]
    questions: int
    open_questions: int
    pending_kinds: int
    outliers: int
    missed: Missed | None


class ScanState(Reply):
    status: Literal["computing", "done", "failed"]
    type_m: int
    type_o: int
