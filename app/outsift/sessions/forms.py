"""What an admin sends to start or change a session, from a page or the API."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from outsift.base.fields import BlankIsNone, Id, Name, Prose
from outsift.core.hod.detector_names import FURTHER, STANDARD
from outsift.core.step import Method, MethodSettings, Pruning

_DEFAULT = MethodSettings()

QuestionCount = Annotated[Annotated[int, Field(ge=1, le=10_000_000)] | None, BlankIsNone]
Recall = Annotated[Annotated[float, Field(ge=0.5, le=0.99)] | None, BlankIsNone]


def _not_just_spaces(text: Any) -> Any:
    if isinstance(text, str) and text.isspace():
        raise ValueError("must say what “the same kind” means, and holds only spaces")
    return text


Meaning = Annotated[Prose, BeforeValidator(_not_just_spaces)]


def _odd(votes: int) -> int:
    if votes % 2 == 0:
        raise ValueError("must be odd, so that every box has a majority")
    return votes


Votes = Annotated[int, Field(ge=1, le=15), AfterValidator(_odd)]


def _one_name_a_line(names: Any) -> Any:
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return [line for name in names for line in name.splitlines() if line.strip()]
    return names


def _further_detectors(names: list[str]) -> list[str]:
    """As PyOD spells them, once each, and without those that always run."""
    wanted = {name.strip().casefold() for name in names}
    if not wanted <= {name.casefold() for name in (*STANDARD, *FURTHER)}:
        raise ValueError(f"must each be one of {', '.join(FURTHER)}")
    return [name for name in FURTHER if name.casefold() in wanted]


class Team(BaseModel, extra="forbid"):
    annotators: list[Id] = Field(default=[], max_length=1000)
    new_annotators: Annotated[list[Name], BeforeValidator(_one_name_a_line)] = Field(default=[], max_length=1000)
    """People to add on the spot. A name that exists means that person."""
    crowd: bool = False
    """More will join by the session's link for a crowd, so the team may be too small for now."""


class NewSession(Team):
    dataset_id: Id
    based_on: Id | None = None
    """A finished session. This one starts from its lessons, and from its settings and team unless they are given."""
    name: Annotated[Name | None, BlankIsNone] = None
    meaning: Meaning = ""
    guidelines: Prose = ""
    shown_columns: list[str] = []
    """What annotators see; by default every column that is not an id or ignored."""
    group_column: Annotated[str | None, BlankIsNone] = None
    method: Method = _DEFAULT.method
    pruning: Pruning = _DEFAULT.pruning
    votes: Votes = _DEFAULT.votes
    stop_at_agreement: bool = False
    k: int = Field(default=_DEFAULT.k, ge=1, le=9)
    h: int = Field(default=_DEFAULT.h, ge=1, le=20)
    budget: QuestionCount = None
    recall: Recall = None
    """Go on until the audit shows that this share of the outliers is flagged."""
    check_every_outlier: bool = False
    alone: bool = False
    """The admin marks rows, and no question is asked. Adding enough annotators ends it."""
    neighbours: int = Field(default=_DEFAULT.neighbours, ge=2, le=100)
    beta: float = Field(default=_DEFAULT.beta, gt=1, le=100)
    candidate_share: float = Field(default=_DEFAULT.candidate_share, gt=0, le=0.5)
    detectors: Annotated[list[str], AfterValidator(_further_detectors)] = Field(default=[], max_length=100)
    """Further PyOD detectors for `hod`'s ensemble, by name."""
    seed: Id = _DEFAULT.seed

    @model_validator(mode="after")
    def _detectors_are_for_hod(self) -> Self:
        if self.detectors and self.method is not Method.HOD:
            raise ValueError("Further detectors are for the hod method only")
        if self.alone and (self.annotators or self.new_annotators or self.crowd or self.budget):
            raise ValueError("A session to work on alone starts with no annotators and no budget of questions")
        return self

    @property
    def detector_choices(self) -> dict[str, str]:
        return FURTHER

    def method_settings(self) -> MethodSettings:
        chosen = self.model_dump(include=set(MethodSettings.__dataclass_fields__))
        chosen["detectors"] = tuple(self.detectors)
        return MethodSettings(**chosen)


class NewSessionForm(NewSession):
    """The page always offers the meaning and the columns, so there an empty one is a slip and not the default."""

    @model_validator(mode="after")
    def _annotators_have_something_to_go_by(self) -> Self:
        if not self.meaning and not self.alone:
            raise ValueError("Say what “the same kind” means")
        if not self.shown_columns:
            raise ValueError("Tick at least one column to show")
        return self


class NextBatchForm(Team):
    """What the page for checking a new file offers to change."""

    name: Name
    meaning: Meaning = ""
    guidelines: Prose = ""
    votes: Votes = _DEFAULT.votes


class Budget(BaseModel, extra="forbid"):
    budget: QuestionCount = None


class Wording(BaseModel, extra="forbid"):
    """The settings page's form, where a field left empty means no text rather than no change."""

    name: Name
    meaning: Meaning = ""
    guidelines: Prose = ""


class SessionChange(BaseModel, extra="forbid"):
    name: Name | None = None
    meaning: Meaning | None = None
    guidelines: Prose | None = None
    paused: bool | None = None
    """While paused, no question is handed out. An answer to one already on someone's screen still counts."""
    budget: QuestionCount = None
    """For a running adaptive session. Null lifts the budget; leave the field out to keep it."""


class KeepLooking(BaseModel, extra="forbid"):
    more_questions: QuestionCount = None
    """A cap on the further questions. A session that had a budget gets as many again if this is left out."""
    recall: Recall = None
    """Audit until the bound shows this recall, in place of searching further."""
