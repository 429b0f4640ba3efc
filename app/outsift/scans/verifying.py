"""Having annotators verify a scan's findings, in an ordinary grouped session."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from outsift.base.errors import Conflict
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.search import verification
from outsift.core.search.verification import Finding
from outsift.core.step import Kind
from outsift.scans import reviewing
from outsift.scans.forms import NewVerification
from outsift.scans.models import Scan
from outsift.scans.overview import Overview, load
from outsift.sessions import kinds, snapshots
from outsift.sessions import service as sessions
from outsift.sessions.forms import NewSession
from outsift.sessions.models import Session
from outsift.storage.db import Db, find


def suspects(db: Db, scan: Scan, overview: Overview, *types: DocumentType) -> list[int]:
    """The findings that the admin has not decided. One with no folder has nothing to be set against."""
    rows = overview.rows_of(*types)
    return np.setdiff1d(rows[overview.folder[rows] != NONE], reviewing.decided_rows(db, scan)).tolist()


def start(db: Db, scan_id: int, new: NewVerification) -> Session:
    scan = find(db, Scan, scan_id, lock=True)
    overview = load(db, scan)
    if scan.session_id is not None:
        raise Conflict("This scan has a verification session already. To start again, delete that session.")
    rows = suspects(db, scan, overview, *(DocumentType[letter] for letter in new.types))
    if not rows:
        raise Conflict("No finding is left to verify. Choose a type that has some which you have not decided.")
    request = NewSession(
        **new.model_dump(exclude={"types"}),
        dataset_id=scan.dataset_id,
        name=f"Verifying {scan.name}"[:200],
        shown_columns=[scan.text_column],  # the folder, or a path, would give the answer away
        group_column=scan.folder_column,
    )
    likely = np.column_stack([overview.folder, overview.suggested])
    chances = np.column_stack([overview.trust, (1 - overview.trust) * 0.8])
    suspect, settled = (np.isin(np.arange(len(likely)), some) for some in (rows, reviewing.decided_rows(db, scan)))
    state = verification.start(overview.folder_names, likely, chances, suspect, settled)
    session = sessions.create(db, request, state=state)
    scan.session_id = session.id
    return session


def verified(db: Db, scan: Scan, overview: Overview, rows: Iterable[int]) -> dict[int, Finding]:
    """What the session has found so far about those of the rows that the scan flagged."""
    if scan.session_id is None or (session := db.get(Session, scan.session_id)) is None:
        return {}
    flagged = np.intersect1d(overview.flagged(), np.fromiter(rows, int))
    known = [Kind(kind.id, (), kind.size, kind.belongs, False, *kind.groups) for kind in kinds.listed(db, session.id)]
    return verification.findings(flagged, snapshots.verdicts(db, session), known)


def tally(db: Db, scan: Scan, overview: Overview) -> Counter[tuple[int, int]]:
    """How many findings there are of each type by the scan and type by the annotators."""
    found = verified(db, scan, overview, overview.flagged())
    return Counter(zip(overview.type[list(found)].tolist(), (finding.type for finding in found.values()), strict=True))
