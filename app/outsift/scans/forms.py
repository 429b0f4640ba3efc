"""What an admin sends, from a page, the API or the command line."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from outsift.base.fields import BlankIsNone, Id, Name, Prose
from outsift.core.scan.result import ScanMethod, ScanSettings
from outsift.scans.models import Decision
from outsift.sessions.forms import Team, Votes

DEFAULT = ScanSettings()
MOST_NEIGHBOURS = 200

Letter = Literal["M", "O"]
OptionalId = Annotated[Id | None, BlankIsNone]


class MethodChoice(BaseModel):
    method: ScanMethod = DEFAULT.method
    k: int = Field(default=DEFAULT.k, ge=1, le=MOST_NEIGHBOURS, description="How many nearest documents vote.")
    j: int = Field(default=DEFAULT.j, ge=1, le=MOST_NEIGHBOURS, description="For kjnn: the phrases in each vote.")
    p_star: float = Field(default=DEFAULT.p_star, gt=0, le=1, description="For kjnn: the share that is not Type O.")


class NewScan(MethodChoice):
    dataset_id: Id
    text_column: str
    folder_column: str
    name: Annotated[Name | None, BlankIsNone] = None


class ScanChange(BaseModel):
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
    search: Annotated[Prose, Field(max_length=200)] = ""
    more: bool = Field(default=False, description="Continue past the threshold, with documents that are not flagged.")


class NewDecision(BaseModel):
    decision: Decision
    type: Annotated[Letter | None, BlankIsNone] = Field(
        default=None, description="What to accept, if not the scan's type."
    )
    folder: str = Field(
        default="", max_length=10_000, description="Where to redirect it. A new name means a new folder."
    )


class NewVerification(Team):
    types: list[Letter] = Field(default=["M", "O"], min_length=1)
    meaning: Prose = "Documents are the same kind if they are about one subject, so belong in the same folder."
    votes: Votes = 3
