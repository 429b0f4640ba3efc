from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from outsift.accounts.access import ADMIN, Claimed, SignedIn
from outsift.base.fields import Id
from outsift.datasets.schemas import Row
from outsift.sessions.questions import review, service
from outsift.sessions.questions.cells import cells_of
from outsift.storage.db import Db, writing

router = APIRouter()


class QuestionOut(BaseModel):
    id: int
    meaning: str
    target: Row
    options: list[Row]


class Ticks(BaseModel, extra="forbid"):
    same: list[Id] = Field(max_length=100)
    """The rows that are the same kind as the target."""


class Stored(BaseModel):
    id: int


def _json(reply: BaseModel) -> Response:
    """For the two routes of every answer. FastAPI would check a returned model again, in another thread."""
    return Response(reply.model_dump_json(), media_type="application/json")


def _shown(db: Db, handed: service.Handed) -> QuestionOut:
    shown = set(handed.session.shown_columns)
    target, *options = (
        Row(row=row, values=[cell if column in shown else "" for column, cell in enumerate(cells)])
        for row, cells in zip((handed.target, *handed.options), cells_of(db, handed), strict=True)
    )
    return QuestionOut(id=handed.id, meaning=handed.session.meaning, target=target, options=options)


@router.post("/sessions/{session_id}/next", response_model=QuestionOut, responses={204: {"description": "Nothing now"}})
def next_question(claim: Claimed, session_id: Id) -> Response:
    """Hold a place on a question. The same one comes back until it is answered or skipped, or the hold runs out."""
    with writing() as db:
        handed = service.next_question(db, claim.identify(db), session_id)
        return _json(_shown(db, handed)) if handed else Response(status_code=204)


@router.post("/questions/{question_id}/answer", response_model=Stored)
def answer(claim: Claimed, question_id: Id, ticks: Ticks) -> Response:
    """200 means durably stored. A repeat replaces the earlier answer; 409 means that it is no longer wanted."""
    with writing() as db:
        service.answer(db, claim.identify(db), question_id, ticks.same)
    return _json(Stored(id=question_id))


@router.post("/questions/{question_id}/skip")
def skip(user: SignedIn, question_id: Id) -> Stored:
    with writing() as db:
        service.skip(db, user, question_id)
    return Stored(id=question_id)


@router.post("/questions/{question_id}/undo")
def undo(user: SignedIn, question_id: Id) -> QuestionOut:
    """Take back an answer or a skip, and hold the question again."""
    with writing() as db:
        return _shown(db, service.undo(db, user, question_id))


@router.post("/questions/{question_id}/settle", dependencies=ADMIN)
def settle(question_id: Id, ticks: Ticks) -> Stored:
    """Put the admin's ticks in place of the majority."""
    with writing() as db:
        review.settle(db, question_id, ticks.same)
    return Stored(id=question_id)
