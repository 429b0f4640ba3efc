"""Having annotators verify a scan's findings, in a session whose groups are the folders."""

from collections import Counter
from dataclasses import replace

import numpy as np
from sqlalchemy import select

from outsift.base.errors import Conflict
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.search import verification
from outsift.core.step import NO_KIND, Decider, Missed, State, Verdict, Verdicts
from outsift.scans.forms import NewVerification
from outsift.scans.lists import verdict_name
from outsift.scans.models import Scan
from outsift.scans.standing import Standing, is_frozen, standing
from outsift.sessions import origin, snapshots
from outsift.sessions import service as sessions
from outsift.sessions.forms import NewSession
from outsift.sessions.models import Session
from outsift.storage.db import Db, find

JUDGED_TRUST = 0.9
"""The most trusted documents stand for their folder, which a rejected finding is too untypical to do."""


def suspects(now: Standing, *types: DocumentType) -> list[int]:
    """The findings that the admin has not decided. One with no folder has nothing to be set against."""
    return np.flatnonzero(np.isin(now.type, types) & (now.overview.folder != NONE) & ~now.judged).tolist()


def prior(now: Standing, rows: list[int]) -> State:
    """Annotators are to see these rows, and no other finding."""
    likely, chances, _ = now.posterior()
    chances = chances * np.where(now.judged, JUDGED_TRUST, 1)[:, None]
    chosen = np.isin(np.arange(len(likely)), rows)
    settled = now.judged | (np.isin(now.type, (DocumentType.M, DocumentType.O)) & ~chosen)
    return verification.start(now.folder_names, likely, chances, chosen, settled)


def start(db: Db, scan_id: int, new: NewVerification) -> Session:
    scan = find(db, Scan, scan_id, lock=True)
    now = standing(db, scan)
    if scan.session_id is not None:
        raise Conflict("This scan has a verification session already. To start again, delete that session.")
    rows = suspects(now, *(DocumentType[letter] for letter in new.types))
    if not rows:
        raise Conflict("No finding is left to verify. Choose a type that has some which you have not decided.")
    request = NewSession(
        **new.model_dump(exclude={"types"}),
        dataset_id=scan.dataset_id,
        name=f"Verifying {scan.name}"[:200],
        shown_columns=[scan.text_column],  # the folder, or a path, would give the answer away
        group_column=scan.folder_column,
    )
    session = sessions.create(db, request, state=prior(now, rows), text_column=scan.text_column)
    scan.session_id = session.id
    return session


@origin.register
def origin_of(db: Db, session: Session) -> origin.Origin | None:
    """If the session verifies a scan, its outliers are the scan's findings that stand."""
    scan = None if session.group_column is None else db.scalar(select(Scan).filter_by(session_id=session.id))
    if scan is None:
        return None
    own = snapshots.verdicts(db, session)
    if is_frozen(scan, session):
        return origin.Origin(scan.id, own, session.outliers, session.missed)
    now = standing(db, scan)
    verdict = np.where(now.outliers, Verdict.OUTLIER, Verdict.INLIER).astype(np.int8)
    scores = np.select(
        [now.decided_by == Decider.ADMIN, now.judged],
        [now.outliers, own.score],
        (now.belief.m + now.belief.o).clip(max=1),
    )
    kind = np.where((verdict == own.verdict) & (now.decided_by == own.decided_by), own.kind, NO_KIND)
    bound = session.missed and missed(now, own, session.missed)
    verdicts = Verdicts(verdict, now.decided_by, kind, scores.astype(np.float32))
    return origin.Origin(scan.id, verdicts, int(now.outliers.sum()), bound)


def missed(now: Standing, own: Verdicts, audited: Missed) -> Missed:
    """The audit leaves out the rows that the method suspects. Those that the scan does not flag may all be missed."""
    others = own.score[(own.verdict == Verdict.OUTLIER) & ~now.outliers & ~now.judged]
    return replace(audited, estimate=audited.estimate + round(others.sum()), at_most=audited.at_most + len(others))


def tally(now: Standing) -> Counter[tuple[int, str]]:
    """How many documents there are of each type by the scan and each `verdict` filter of the lists."""
    counts = Counter((now.type.item(row), verdict_name(finding)) for row, finding in now.verdicts.items())
    unverified = np.delete(now.type, list(now.verdicts))
    return counts + Counter({(type, "none"): int((unverified == type).sum()) for type in DocumentType})
