"""What an admin sends, from a page, the API or the command line."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from outsift.base.fields import BlankIsNone, Id, Name, Prose
from outsift.core.scan.result import ScanMethod, ScanSettings
from outsift.scans.models import Decision
from outsift.sessions.forms import Meaning, Team, Votes

DEFAULT = ScanSettings()
MOST_NEIGHBOURS = 200

Letter = Literal["M", "O"]
VerdictName = Literal["M", "O", "inlier", "overruled", "none"]
OptionalId = Annotated[Id | None, BlankIsNone]


class MethodChoice(BaseModel, extra="forbid"):
    method: ScanMethod = DEFAULT.method
    k: int = Field(default=DEFAULT.k, ge=1, le=MOST_NEIGHBOURS, description="How many nearest documents vote.")
    j: int = Field(default=DEFAULT.j, ge=1, le=MOST_NEIGHBOURS, description="For kjnn: the phrases in each vote.")
    p_star: float = Field(default=DEFAULT.p_star, gt=0, le=1, description="For kjnn: the share that is not Type O.")


class NewScan(MethodChoice):
    dataset_id: Id
    text_column: str
    folder_column: str
    name: Annotated[Name | None, BlankIsNone] = None


class ScanChange(BaseModel, extra="forbid"):
    name: Name


class ListName(StrEnum):
    MISFILED = "misfiled"
    OUT_OF_PLACE = "out-of-place"
    UNFILED = "unfiled"
    EMPTY = "empty"


class Selection(BaseModel):
    """Folders and topics are given by their place in the overview's lists, from 0."""

    list: ListName = ListName.MISFILED
    folder: OptionalId = None
    suggested: OptionalId = None
    topic: OptionalId = None
    search: Annotated[Prose, Field(max_length=200, description="Words that must all occur, in any order.")] = ""
    decision: Annotated[Decision | Literal["none"] | None, BlankIsNone] = Field(
        default=None, description="The admin's decision."
    )
    verdict: Annotated[VerdictName | None, BlankIsNone] = Field(
        default=None, description="What annotators found. `overruled` is the admin's own word in their session."
    )
    flagged: bool | None = Field(default=None, description="Only what the scan flagged, or only what it did not.")
    standing: bool = Field(default=False, description="Leave out the findings that people overturned.")
    after: OptionalId = Field(default=None, description="Start after this row.")
    more: bool = Field(default=False, description="Continue past the threshold, with documents that are not flagged.")


class View(Selection):
    """What the admin has on the page."""

    rows: Sequence[Id] = Field(default=[], max_length=1000)


class NewDecision(BaseModel, extra="forbid"):
    decision: Decision
    type: Annotated[Letter | None, BlankIsNone] = Field(
        default=None, description="What to accept, if not what annotators or else the scan found."
    )
    folder: str = Field(
        default="", max_length=10_000, description="Where to redirect it. A new name means a new folder."
    )


class TopicMove(BaseModel, extra="forbid"):
    folder: str = Field(max_length=10_000, description="A new name means a new folder.")


class NewVerification(Team):
    types: list[Letter] = Field(default=["M", "O"], min_length=1)
    meaning: Meaning = "Documents are the same kind if they are about one subject, so belong in the same folder."
    votes: Votes = 3
