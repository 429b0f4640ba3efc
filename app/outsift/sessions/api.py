from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from outsift.accounts.access import ADMIN, Admin
from outsift.base.fields import Id
from outsift.datasets import service as datasets
from outsift.datasets.schemas import Row
from outsift.sessions import ending, kind_names, kinds, origin, schemas, service, team
from outsift.sessions.forms import KeepLooking, NewSession, SessionChange, Team
from outsift.sessions.models import Session
from outsift.sessions.questions import quality, queue, review
from outsift.sessions.questions.models import Question
from outsift.sessions.schemas import SessionOut
from outsift.sessions.series import starting
from outsift.storage.db import Db, find, reading, total, writing
from outsift.storage.space import deleting

router = APIRouter(prefix="/sessions", dependencies=ADMIN)


def _all_described(db: Db, sessions: Sequence[Session]) -> list[SessionOut]:
    for session in sessions:
        origin.follow(db, session)
    return [
        SessionOut.model_validate(session).model_copy(update={"status": status})
        for session, status in zip(sessions, queue.statuses(db, sessions), strict=True)
    ]


def _described(db: Db, session_id: int) -> SessionOut:
    return _all_described(db, [find(db, Session, session_id)])[0]


def _rows(db: Db, session: Session, positions: list[int]) -> dict[int, Row]:
    return {
        row: Row(row=row, values=cells) for row, cells in datasets.rows_at(db, session.dataset_id, positions).items()
    }


@router.post("")
def start_session(new: NewSession) -> SessionOut:
    basis = starting.basis_for(new)
    with writing() as db:
        return _described(db, starting.create(db, new, basis).id)


@router.get("")
def list_sessions() -> schemas.SessionList:
    with reading() as db:
        return schemas.SessionList(sessions=_all_described(db, service.all_sessions(db)))


@router.get("/{session_id}")
def get_session(session_id: Id) -> SessionOut:
    with reading() as db:
        return _described(db, session_id)


@router.patch("/{session_id}")
def change_session(session_id: Id, changes: SessionChange) -> SessionOut:
    """Rename, reword, pause, resume or change the budget."""
    with writing() as db:
        service.change(db, session_id, changes)
        return _described(db, session_id)


@router.delete("/{session_id}", status_code=204)
def delete_session(session_id: Id) -> None:
    """Delete the session with all its answers. The dataset stays."""
    with deleting() as db:
        service.delete(db, session_id)


@router.post("/{session_id}/retry")
def retry_session(session_id: Id) -> SessionOut:
    with writing() as db:
        service.retry(db, session_id)
        return _described(db, session_id)


@router.post("/{session_id}/finish")
def finish_session(session_id: Id) -> SessionOut:
    """Ask no more, and give the verdicts on the answers so far."""
    with writing() as db:
        ending.finish(db, session_id)
        return _described(db, session_id)


@router.post("/{session_id}/keep-looking")
def keep_looking(session_id: Id, wish: KeepLooking | None = None) -> SessionOut:
    with writing() as db:
        ending.keep_looking(db, session_id, wish or KeepLooking())
        return _described(db, session_id)


@router.get("/{session_id}/kinds")
def list_kinds(session_id: Id, pending: bool | None = None) -> schemas.KindList:
    with reading() as db:
        session, listed = find(db, Session, session_id), kinds.listed(db, session_id, pending=pending)
        rows = _rows(db, session, [row for kind in listed for row in kind.examples])
        named = kind_names.described(db, session)
    return schemas.KindList(
        kinds=[
            schemas.KindOut(
                id=kind.id,
                **vars(named[kind.id]),
                examples=[rows[row] for row in kind.examples],
                size=kind.size,
                belongs=kind.belongs,
                pending=kind.pending,
                group=kind.group,
            )
            for kind in listed
        ]
    )


@router.post("/{session_id}/kinds")
def decide_kinds(admin: Admin, session_id: Id, given: schemas.KindDecisions) -> SessionOut:
    """Say which kinds belong. A decision can be changed at any time, and the verdicts follow."""
    belongs = {decision.id: decision.belongs for decision in given.decisions}
    exceptions = [(decision.id, row) for decision in given.decisions for row in decision.exceptions]
    with writing() as db:
        kinds.decide(db, admin, session_id, belongs, exceptions)
        return _described(db, session_id)


@router.put("/{session_id}/rows/{row}")
def overrule_row(admin: Admin, session_id: Id, row: Id, overruling: schemas.Overruling) -> SessionOut:
    with writing() as db:
        kinds.overrule(db, admin, session_id, row, overruling.belongs)
        return _described(db, session_id)


@router.get("/{session_id}/annotators")
def list_annotators(session_id: Id) -> schemas.AnnotatorList:
    with reading() as db:
        find(db, Session, session_id)
        records, awaited = quality.records(db, session_id), queue.awaited(db, session_id)
        annotators = [
            schemas.AnnotatorOut(
                id=member.user_id,
                name=member.user.name,
                removed=member.removed,
                set_aside=member.set_aside,
                awaited=member.user in awaited,
                answers=(record := records[member.user_id]).answers,
                median_seconds=record.median_seconds,
                agreement=record.agreement,
                carelessness=record.carelessness,
            )
            for member in team.members(db, session_id)
        ]
        return schemas.AnnotatorList(annotators=annotators, krippendorff_alpha=quality.alpha(db, session_id))


@router.post("/{session_id}/annotators")
def add_annotators(session_id: Id, added: Team) -> SessionOut:
    with writing() as db:
        team.add(db, session_id, added)
        return _described(db, session_id)


@router.patch("/{session_id}/annotators/{user_id}")
def set_annotator_aside(session_id: Id, user_id: Id, change: schemas.SettingAside) -> SessionOut:
    """Stop counting a person's answers, so that their questions reopen, or count them again."""
    with writing() as db:
        team.set_aside(db, session_id, user_id, change.set_aside)
        return _described(db, session_id)


@router.delete("/{session_id}/annotators/{user_id}")
def remove_annotator(session_id: Id, user_id: Id) -> SessionOut:
    """They get no more questions. Their answers still count."""
    with writing() as db:
        team.remove(db, session_id, user_id)
        return _described(db, session_id)


@router.get("/{session_id}/unsettled")
def list_unsettled(
    session_id: Id,
    why: Literal["split", "referred"] = "split",
    offset: Id = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> schemas.UnsettledList:
    """Split votes, or the open questions that too few annotators are left for."""
    with reading() as db:
        session = find(db, Session, session_id)
        query = review.split(session_id) if why == "split" else queue.referred(db, session)
        listed = db.scalars(query.order_by(Question.id).offset(offset).limit(limit)).all()
        rows = _rows(db, session, [row for question in listed for row in question.rows])
        questions = [
            schemas.Unsettled(
                id=question.id,
                target=rows[question.target],
                options=[rows[row] for row in question.options],
                ticks=question.ticks,
                answers=question.answers,
            )
            for question in listed
        ]
        return schemas.UnsettledList(total=total(db, query), questions=questions)
