"""Which rows an admin asks for, and how they mark them, from a page or the API."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlencode

from pydantic import AfterValidator, BaseModel, Field, model_validator

from outsift.base.fields import BlankIsNone, Id, Name, Prose
from outsift.sessions.forms import Votes
from outsift.sessions.workbench.marks import MOST_AT_ONCE

LASSO_CORNERS = 100
TESTS = {"is": "is", "not": "is not", "has": "contains", "min": "is at least", "max": "is at most"}
_CONDITION = re.compile(rf"([0-9]{{1,5}}):({'|'.join(TESTS)}):(.*)", re.DOTALL)


class View(StrEnum):
    ALL = "all"
    OUTLIERS = "outliers"
    SUSPECTS = "suspects"
    MARKED = "marked"
    TO_MARK = "to_mark"


class Condition(NamedTuple):
    column: int
    test: str
    value: str


def _is_a_condition(text: str) -> str:
    if not _CONDITION.fullmatch(text):
        raise ValueError(f"must be COLUMN:TEST:VALUE, with the column's number and one of {', '.join(TESTS)}")
    return text


Score = Annotated[Annotated[float, Field(ge=0, le=1)] | None, BlankIsNone]
Sort = Annotated[str, Field(pattern=r"^(kind|random|-?(row|score|[0-9]{1,5}))$")]
_CORNER = r"-?[0-9]{1,7}\.-?[0-9]{1,7}"
Lasso = Annotated[str, Field(pattern=rf"^{_CORNER}(_{_CORNER}){{2,{LASSO_CORNERS}}}$")]


class Selection(BaseModel, extra="forbid"):
    """A row must meet all that is given."""

    view: View = Field(
        default=View.ALL, description="`suspects` are the 100 unmarked, unflagged rows of the highest score."
    )
    search: Prose = Field(
        default="", description="Words that the row must all have. Double quotes keep a phrase together."
    )
    verdict: Annotated[Literal["outlier", "inlier", "undecided"] | None, BlankIsNone] = None
    decided_by: Annotated[Literal["annotators", "admin", "model"] | None, BlankIsNone] = None
    kind: Annotated[Annotated[int, Field(ge=-1, lt=2**31)] | None, BlankIsNone] = Field(
        default=None, description="-1: none."
    )
    group: Annotated[Prose | None, BlankIsNone] = None
    min_score: Score = None
    max_score: Score = None
    where: list[Annotated[Prose, AfterValidator(_is_a_condition)]] = Field(
        default=[], max_length=20, description="COLUMN:TEST:VALUE, such as `3:max:0`. Tests: is, not, has, min, max."
    )
    like: Annotated[Id | None, BlankIsNone] = Field(default=None, description="Only this row's 50 nearest neighbours.")
    lasso: Annotated[Lasso | None, BlankIsNone] = Field(default=None, description="A polygon on the map: X.Y_X.Y_X.Y")

    @property
    def conditions(self) -> list[Condition]:
        parts = (text.split(":", 2) for text in self.where)
        return [Condition(int(column), test, value) for column, test, value in parts]

    def query(self, **changes: Any) -> str:
        """As part of an address."""
        values = self.model_dump(include=set(Listing.model_fields)) | changes
        return urlencode({name: value for name, value in values.items() if value not in (None, "")}, doseq=True)


class Listing(Selection):
    sort: Annotated[Sort | None, BlankIsNone] = Field(
        default=None,
        description="`kind`, `random`, or else `row`, `score` or a column's number, reversed by a leading `-`.",
    )


class NewMarks(BaseModel, extra="forbid"):
    belongs: bool | None = Field(description="Null hands the rows back to the annotators and the model.")
    rows: list[Id] | None = Field(default=None, max_length=MOST_AT_ONCE)
    matching: Selection | None = Field(default=None, description="In place of `rows`.")
    expected: Id | None = Field(
        default=None, description="If another number of rows is `matching` by now, none is marked."
    )

    @model_validator(mode="after")
    def _rows_one_way(self) -> Self:
        if (self.rows is None) == (self.matching is None):
            raise ValueError("Give either “rows” or “matching”")
        return self


class Renaming(BaseModel, extra="forbid"):
    name: Annotated[Name | None, BlankIsNone] = Field(description="Null goes back to the suggested name.")


class WhoWorks(BaseModel, extra="forbid"):
    alone: bool
    votes: Votes | None = Field(default=None, description="For a session that has asked no question yet.")
