"""What the API gives, and the pages show."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from outsift.core.scan.result import DocumentType, Leak, ScanMethod, Topic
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
    type_m: int
    type_o: int
    session_id: int | None = Field(description="The verification session.")


class ScanList(BaseModel):
    scans: list[ScanOut]


class FolderOut(BaseModel):
    id: int
    name: str
    documents: int
    type_m: int
    type_o: int
    suggested: int = Field(description="Type M documents of other folders that suit this one.")
    phrases: list[str]


class OverviewOut(BaseModel):
    folders: list[FolderOut]
    leaks: list[Leak]
    topics: list[Topic]
    notes: list[str]


class Placement(BaseModel):
    """Where people say that a document belongs."""

    type: TypeName
    folder: str | None


class DecisionOut(Placement):
    decision: Decision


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
    phrases: list[str]
    decision: DecisionOut | None
    verified: Placement | None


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
