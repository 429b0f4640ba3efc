"""What the API gives, and the pages show."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from outsift.core.scan.result import DocumentType, FolderFinding, Leak, ScanMethod, Topic
from outsift.scans.models import Decision, Status

TypeName = Literal["M", "O", "inlier", "empty"]
TYPE_NAMES: dict[int, TypeName] = {
    DocumentType.NONE: "inlier",
    DocumentType.M: "M",
    DocumentType.O: "O",
    DocumentType.EMPTY: "empty",
}


class ScanOut(BaseModel, from_attributes=True):
    id: int
    dataset_id: int
    name: str
    created_at: datetime
    status: Status
    error: str | None
    progress: float
    activity: str
    text_column: str
    folder_column: str
    method: ScanMethod
    k: int
    j: int
    p_star: float
    embedding: str | None
    documents: int
    type_m: int = Field(description="The findings that stand: those that people overturned do not count.")
    type_o: int
    session_id: int | None = Field(description="The verification session.")


class ScanList(BaseModel):
    scans: list[ScanOut]


class FolderOut(BaseModel):
    id: int
    name: str
    documents: int
    after_moves: int = Field(description="Its documents after the moves that people made or confirmed.")
    type_m: int
    type_o: int
    suggested: int = Field(description="Type M documents of other folders that suit this one.")
    phrases: list[str]


class Remaining(BaseModel):
    """How many documents of each type are expected among those that nobody has judged, flagged or not."""

    type_m: int
    type_o: int


class OverviewOut(BaseModel):
    folders: list[FolderOut] = Field(description="The collection's own, then the new ones that the admin named.")
    folder_findings: list[FolderFinding]
    remaining: Remaining | None = Field(description="None for kjnn, whose scores are no probabilities.")
    leaks: list[Leak]
    topics: list[Topic]
    notes: list[str]


class Placement(BaseModel):
    """Where people say that a document belongs."""

    type: TypeName
    folder: str | None


class DecisionOut(Placement):
    decision: Decision


class Verified(Placement):
    by_admin: bool = Field(description="An admin overruled the row in the session.")


class Example(BaseModel):
    row: int
    folder: str
    text: str = Field(description="Only the opening.")


class Entry(BaseModel):
    """A document in a list."""

    row: int
    path: str | None = Field(description="Where the dataset is a ZIP of documents.")
    text: str = Field(description="In a list, only the opening.")
    folder: str | None
    type: TypeName
    suggested_folder: str | None = Field(description="The best other folder, flagged or not.")
    confidence: float = Field(description="How sure the scan is of the type.")
    m_score: float
    o_score: float
    phrases: list[str] = Field(description="For a suspect, those that speak for the suggested folder.")
    examples: list[Example] = Field(description="For a suspect, the nearest in the suggested folder and in its own.")
    decision: DecisionOut | None
    verified: Verified | None


class EntryList(BaseModel):
    documents: list[Entry]
    total: int | None = Field(description="Unknown while a search past the threshold has more matches to come.")


class Neighbour(BaseModel):
    similarity: float
    document: Entry


class FolderScore(BaseModel):
    folder: str
    score: float


class DocumentOut(Entry):
    nearest: list[Neighbour]
    folder_scores: list[FolderScore]
