"""What the API says of a session."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from outsift.base.fields import Id
from outsift.core.explain.kinds import Trait
from outsift.core.step import Ending, MethodSettings
from outsift.datasets.schemas import Row
from outsift.sessions.models import Status


class MissedOut(BaseModel, from_attributes=True):
    """Outliers among the rows that are not flagged."""

    estimate: int
    at_most: int
    """At 95% confidence, if annotators can tell an outlier when they see one."""


class RecallPrice(BaseModel):
    recall: float
    questions: int
    """The further questions that would show this recall, if they turn up no more outliers."""


class SessionOut(BaseModel, from_attributes=True):
    id: int
    dataset_id: int
    based_on: int | None
    name: str
    meaning: str
    status: Status
    stage: str
    round: int
    questions: int
    open_questions: int
    answers: int
    pending_kinds: int
    outliers: int
    missed: MissedOut | None
    audited_rows: int
    recall_prices: list[RecallPrice]
    ending: Ending | Literal["stopped"] | None
    error: str | None
    advice: str | None
    settings: MethodSettings
    created_at: datetime


class SessionList(BaseModel):
    sessions: list[SessionOut]


class KindOut(BaseModel):
    id: int
    name: str
    suggested_name: str
    traits: list[Trait]
    examples: list[Row]
    size: int
    belongs: bool
    pending: bool
    group: str | None


class KindList(BaseModel):
    kinds: list[KindOut]


class KindDecision(BaseModel, extra="forbid"):
    id: Id
    belongs: bool
    exceptions: list[Id] = Field(default=[], max_length=3)
    """Examples of a mixed card, by row, that get the opposite verdict."""


class KindDecisions(BaseModel, extra="forbid"):
    decisions: list[KindDecision] = Field(max_length=1000)


class Overruling(BaseModel, extra="forbid"):
    belongs: bool | None
    """Null hands the row back to the annotators and the model."""


class AnnotatorOut(BaseModel):
    id: int
    name: str
    removed: bool
    set_aside: bool
    awaited: bool
    answers: int
    median_seconds: float | None
    agreement: float | None
    carelessness: str | None


class AnnotatorList(BaseModel):
    annotators: list[AnnotatorOut]
    krippendorff_alpha: float | None


class SettingAside(BaseModel, extra="forbid"):
    set_aside: bool


class Unsettled(BaseModel):
    id: int
    target: Row
    options: list[Row]
    ticks: list[int]
    answers: int


class UnsettledList(BaseModel):
    total: int
    questions: list[Unsettled]
