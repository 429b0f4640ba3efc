"""When a session takes its next step. The caller holds the session's lock."""

from outsift.sessions.models import Session
from outsift.storage.db import Db
from outsift.storage.jobs import Job, enqueue


def note_evidence(db: Db, session: Session, *, step_now: bool = False) -> None:
    """People have said something. Answers wait for the rest of their round; the admin's decisions do not."""
    session.evidence += 1
    if step_now or not session.open_questions:
        request_step(db, session)


def prompt_simulated_annotators(db: Db, session: Session) -> None:
    """Call this when a sample session's questions or its team have changed."""
    if session.sample and session.open_questions:
        enqueue(db, Job.SIMULATED_VOTES, session.id)


def request_step(db: Db, session: Session) -> None:
    """Make sure that a step reads all the evidence so far. One that is under way finds this out when it commits."""
    session.evidence_due = session.evidence
    if not session.computing and not session.error:
        session.computing = True
        enqueue(db, Job.STEP, session.id)
