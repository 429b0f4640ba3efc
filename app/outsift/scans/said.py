"""What people have said of a scan's documents: the admin on its pages, and anyone in its verification session."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from outsift.core.names import name_key
from outsift.core.scan.result import DocumentType
from outsift.core.search import verification
from outsift.core.search.verification import Finding
from outsift.core.step import Decider, Ending, Kind
from outsift.scans.models import Decision, Review, Scan
from outsift.scans.overview import Overview
from outsift.sessions import kinds, snapshots
from outsift.sessions.models import Decision as Overrule
from outsift.sessions.models import Session, Subject
from outsift.storage.db import Db


class Decided(NamedTuple):
    decision: Decision
    type: int
    """A `DocumentType`."""
    folder: str | None


def decisions(db: Db, scan: Scan, verdicts: Mapping[int, Finding]) -> dict[int, Decided]:
    """Without those that an admin has since gone against in the session: the latest word counts."""
    query = select(Review.row, Review.decision, Review.type, Review.folder).filter_by(scan_id=scan.id)
    if any(finding.by_admin for finding in verdicts.values()):
        overrule = select(Overrule.key).filter_by(session_id=scan.session_id, subject=Subject.ROW, key=Review.row)
        contrary = Overrule.belongs != (Review.decision == Decision.REJECTED)
        query = query.where(~overrule.where(Overrule.at > Review.at, contrary).exists())
    return {row: Decided(decision, type, folder) for row, decision, type, folder in db.connection().execute(query)}


def verdicts(db: Db, session: Session, overview: Overview) -> dict[int, Finding]:
    """What the session has found so far, with each folder spelt as the scan spells it."""
    saved = snapshots.verdicts(db, session)
    # From annotators who match next to nothing, "it fits no folder" is no finding.
    trusted = [Decider.ADMIN] if session.ending == Ending.NO_MATCHES else [Decider.ADMIN, Decider.ANNOTATORS]
    rows = np.flatnonzero(np.isin(saved.decided_by, trusted))
    known = [Kind(kind.id, (), kind.size, kind.belongs, False, *kind.groups) for kind in kinds.listed(db, session.id)]
    spellings = {name_key(name): name for name in overview.folder_names}

    def placed(row: int, finding: Finding) -> Finding:
        own = overview.name_of(overview.folder.item(row))
        if finding.type == DocumentType.NONE:
            return finding._replace(folder=own)
        folder = spellings.get(name_key(finding.folder or ""))
        if folder == own and overview.type.item(row) == DocumentType.M:
            # An admin said no to the annotators' "it belongs here", which leaves the scan's finding.
            folder = overview.name_of(overview.suggested.item(row))
        if folder in (None, own):
            return finding._replace(type=DocumentType.O, folder=None)
        return finding._replace(folder=folder)

    return {row: placed(row, finding) for row, finding in verification.findings(rows, saved, known).items()}
