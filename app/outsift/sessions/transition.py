"""The job that takes one step of a session: read, compute outside any transaction, then commit if nothing moved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import delete, insert, select, update

from outsift.core.methods import advance
from outsift.core.step import Decider, Ending, Evidence, Kind, Method, Outcome, Progress, State, Verdict
from outsift.sessions import ending, kind_names, kinds, labels, snapshots
from outsift.sessions.features import features_of
from outsift.sessions.models import Session, SessionKind, Snapshot, Subject, Transition
from outsift.sessions.questions import rounds
from outsift.sessions.series import learning
from outsift.sessions.stepping import prompt_simulated_annotators
from outsift.sessions.workbench import vectors
from outsift.sessions.workbench.models import RowsToMark
from outsift.storage.db import Db, reading, writing
from outsift.storage.jobs import Job, enqueue


@dataclass(frozen=True)
class Reading:
    """A session as a step found it."""

    session: Session
    state: State
    evidence: Evidence


def run(session_id: int) -> None:
    labels.seed(session_id)
    if found := read(session_id):
        outcome = compute(found)
        vectors.store(session_id, features_of(found.session).vectors)
        commit(found, outcome)


def fail(session_id: int, message: str) -> None:
    with writing() as db:
        db.execute(update(Session).filter_by(id=session_id, computing=True).values(computing=False, error=message))


def read(session_id: int) -> Reading | None:
    with reading() as db:
        # The counter is read before the evidence, so an answer that lands in between is read twice, never missed.
        session = db.get(Session, session_id)
        if session is None or not session.computing:
            return None
        evidence = Evidence(
            tallies=rounds.tallies(db, session),
            kinds=kinds.decisions(db, session_id, Subject.KIND),
            rows=kinds.decisions(db, session_id, Subject.ROW),
            extensions=session.extensions,
        )
        db.refresh(session, ["stored_columns"])
        return Reading(session, snapshots.state(db, session), evidence)


def compute(found: Reading) -> Outcome:
    settings = found.session.settings
    answered = all(tally.closed for tally in found.evidence.tallies)
    corrected = found.session.finished and answered and settings.method is Method.HOD
    if found.session.stopped or corrected:  # with its budget spent, the method plans nothing
        settings = replace(settings, budget=len(found.evidence.tallies))
    return advance(features_of(found.session), settings, found.state, found.evidence)


def commit(found: Reading, outcome: Outcome) -> None:
    """Store the outcome in one transaction, unless another run of this step got there first."""
    snapshot = snapshots.columns_of(outcome.state, outcome.verdicts)
    outliers = int(np.count_nonzero(outcome.verdicts.verdict == Verdict.OUTLIER))
    rows_seen = _count_seen(found.evidence, outcome)
    with reading() as db:
        suggestions = kind_names.suggest(db, found.session, outcome.verdicts, outcome.kinds)
    with writing() as db:
        unmoved = select(Session).filter_by(id=found.session.id, version=found.session.version)
        session = db.scalar(unmoved.with_for_update(key_share=True))
        if session is None:
            return
        if session.stopped:
            outcome = ending.as_it_stands(outcome)
        resumed = found.session.finished and not session.finished
        _note_ending(session, outcome)
        session.version += 1
        session.evidence_read = found.session.evidence
        session.stage, session.advice, session.error = outcome.stage, outcome.advice, None
        session.finished = outcome.progress is Progress.FINISHED and not resumed
        session.outliers, session.rows_seen = outliers, rows_seen
        db.execute(update(Snapshot).filter_by(session_id=session.id).values(snapshot))
        if all(tally.closed for tally in found.evidence.tallies):  # otherwise the stage has only waited
            rounds.freeze(db, session)
        rounds.withdraw(db, session, outcome.withdraw)
        rounds.ask(db, session, outcome.ask[: _room(session)])
        kind_names.store(db, session, outcome.verdicts, outcome.kinds, suggestions)
        _replace_kinds(db, session, outcome.kinds)
        if found.session.settings.alone or session.settings.alone:
            db.merge(RowsToMark(session_id=session.id, rows=list(map(int, outcome.to_mark))))
        _log(db, session, outcome.log)

        session.computing = _steps_again(session, outcome)
        if session.computing:
            enqueue(db, Job.STEP, session.id)
        learning.name_kinds(db, session, outcome)
        prompt_simulated_annotators(db, session)


def _note_ending(session: Session, outcome: Outcome) -> None:
    if session.finished and not session.ending and outcome.progress is Progress.FINISHED:
        return  # It ended with no audit, and a correction brings none.
    # Rows that cannot be compared are in no audit, so its bound would say nothing of them.
    session.missed = None if outcome.ending is Ending.NOTHING_TO_COMPARE else outcome.missed
    if not session.stopped:
        session.ending = outcome.ending


def _room(session: Session) -> int | None:
    """The questions that the budget still allows, which the admin may have lowered during the step."""
    if session.settings.alone:
        return 0
    budget = session.settings.budget
    return None if budget is None else max(0, budget - session.questions)


def _count_seen(evidence: Evidence, outcome: Outcome) -> int:
    """The rows that somebody has looked at: in a question, as a kind's examples, or to decide on them."""
    seen = outcome.verdicts.decided_by == Decider.ADMIN
    seen[[row for tally in evidence.tallies if tally.answers for row in (tally.target, *tally.options)]] = True
    seen[[row for kind in outcome.kinds if kind.id in evidence.kinds for row in kind.examples]] = True
    return int(np.count_nonzero(seen))


def _steps_again(session: Session, outcome: Outcome) -> bool:
    if outcome.progress is Progress.CONTINUE or session.evidence_due > session.evidence_read:
        return True
    if session.open_questions:
        return False
    if session.evidence > session.evidence_read:
        return True
    if not (session.finished or session.pending_kinds or outcome.to_mark):
        raise RuntimeError(f"The {outcome.stage} stage waits, but has no question open, and nothing for the admin.")
    return False


def _replace_kinds(db: Db, session: Session, described: Sequence[Kind]) -> None:
    # A decision that landed during the step must not show as pending again.
    decided = kinds.decisions(db, session.id, Subject.KIND)
    rows = [
        {
            "session_id": session.id,
            "id": int(kind.id),
            "examples": list(kind.examples),
            "size": int(kind.size),
            "belongs": decided.get(kind.id, bool(kind.belongs)),
            "pending": bool(kind.pending) and kind.id not in decided,
            "groups": [] if kind.group is None else [kind.group],
        }
        for kind in described
    ]
    db.execute(delete(SessionKind).filter_by(session_id=session.id))
    if rows:
        db.execute(insert(SessionKind), rows)
    session.pending_kinds = sum(bool(row["pending"]) for row in rows)
    session.highest_kind = max([session.highest_kind, *(int(kind.id) for kind in described)])


def _log(db: Db, session: Session, text: str) -> None:
    closed, missed = session.questions - session.open_questions, session.missed
    db.add(
        Transition(
            session_id=session.id,
            version=session.version,
            stage=session.stage,
            text=text,
            closed_questions=closed,
            outliers=session.outliers,
            missed_estimate=missed and missed.estimate,
            missed_at_most=missed and missed.at_most,
        )
    )
