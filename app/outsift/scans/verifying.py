"""Having annotators verify a scan's findings, in an ordinary grouped session."""

from collections import Counter

import numpy as np

from outsift.base.errors import Conflict
from outsift.core.scan.result import NONE, DocumentType
from outsift.core.search import verification
from outsift.scans.forms import NewVerification
from outsift.scans.lists import verdict_name
from outsift.scans.models import Scan
from outsift.scans.standing import Standing, standing
from outsift.sessions import service as sessions
from outsift.sessions.forms import NewSession
from outsift.sessions.models import Session
from outsift.storage.db import Db, find


def suspects(now: Standing, *types: DocumentType) -> list[int]:
    """The findings that the admin has not decided. One with no folder has nothing to be set against."""
    return np.flatnonzero(np.isin(now.type, types) & (now.overview.folder != NONE) & ~now.judged).tolist()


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
    likely, chances, _ = now.posterior()
    state = verification.start(now.folder_names, likely, chances, np.isin(np.arange(len(likely)), rows), now.judged)
    session = sessions.create(db, request, state=state)
    scan.session_id = session.id
    return session


def tally(now: Standing) -> Counter[tuple[int, str]]:
    """How many documents there are of each type by the scan and each `verdict` filter of the lists."""
    counts = Counter((now.type.item(row), verdict_name(finding)) for row, finding in now.verdicts.items())
    unverified = np.delete(now.type, list(now.verdicts))
    return counts + Counter({(type, "none"): int((unverified == type).sum()) for type in DocumentType})
