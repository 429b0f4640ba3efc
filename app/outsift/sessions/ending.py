"""Finishing a session as it stands, and resuming one that has ended."""

from dataclasses import replace

from sqlalchemy import select

from outsift.base.errors import Conflict, Refused
from outsift.core.step import Method, Outcome, Progress
from outsift.sessions.forms import KeepLooking
from outsift.sessions.models import STOPPED, Decision, Session, Status, Transition
from outsift.sessions.questions import rounds
from outsift.sessions.stepping import note_evidence
from outsift.storage.db import Db, find


def finish(db: Db, session_id: int) -> None:
    """Ask no more. One further step reads the answers given so far."""
    session = find(db, Session, session_id, lock=True)
    if session.finished and not session.open_questions:
        return
    if session.error:
        raise Conflict("This session has failed. Retry it first.")
    if not session.has_verdicts:
        raise Conflict("This session has no verdicts yet, so there is nothing to finish with. Pause or delete it.")
    session.ending, session.paused = STOPPED, False
    rounds.cut_short(db, session)
    note_evidence(db, session, step_now=True)


def as_it_stands(outcome: Outcome) -> Outcome:
    """The outcome of a step, for a session that the admin has finished: it waits for nobody."""
    return replace(
        outcome,
        stage="verdicts",
        progress=Progress.CONTINUE if outcome.progress is Progress.CONTINUE else Progress.FINISHED,
        log="Gave the verdicts on the answers so far, as an admin has finished the session.",
        kinds=[replace(kind, pending=False) for kind in outcome.kinds],
        ask=(),
        to_mark=(),
    )


def keep_looking(db: Db, session_id: int, wish: KeepLooking) -> None:
    session = find(db, Session, session_id, lock=True)
    before = session.settings
    adaptive = before.method is Method.ADAPTIVE
    if not session.finished or not (adaptive or session.stopped or session.advice):
        raise Conflict("Only a finished adaptive session can keep looking.")
    if not adaptive and (wish.more_questions or wish.recall):
        raise Refused("A budget and a recall are for the adaptive method only.")
    more = wish.more_questions or before.budget
    session.settings = replace(before, budget=more and session.questions + more, recall=wish.recall or before.recall)
    # A new recall needs only more of the audit, and a search that was cut short goes on as it was.
    fell_short = wish.recall and session.settings == before and (session.least_recall or 0) < wish.recall
    if not session.stopped and (not wish.recall or fell_short):
        session.extensions += 1
    session.finished, session.ending = False, None
    note_evidence(db, session, step_now=True)


def corrected(db: Db, session: Session) -> bool:
    """Whether the last thing to happen to a finished adaptive session was a decision made after its end."""
    if session.status is not Status.DONE or session.settings.method is not Method.ADAPTIVE:
        return False
    ended = select(Transition.version).filter_by(session_id=session.id, version=session.version - 1, stage="verdicts")
    latest = select(Decision.key).filter_by(session_id=session.id, evidence=session.evidence)
    return bool(db.scalar(select(ended.exists() & latest.exists())))
