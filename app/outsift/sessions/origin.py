"""A session that verifies a scan shows the scan's last word, so that the two never disagree.

The snapshot keeps the method's own verdicts, which the scan learns from. Scans build on sessions, so it is they who
`register` the way to find that word.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from sqlalchemy.orm.attributes import set_committed_value

from outsift.core.step import Missed, Verdicts
from outsift.sessions import snapshots
from outsift.sessions.models import Session
from outsift.storage.db import Db


@dataclass(frozen=True)
class Origin:
    scan_id: int
    verdicts: Verdicts
    outliers: int
    missed: Missed | None

    def show_on(self, session: Session) -> None:
        """On this object only: nothing is stored."""
        set_committed_value(session, "outliers", self.outliers)
        set_committed_value(session, "stored_missed", self.missed and asdict(self.missed))


Finder = Callable[[Db, Session], Origin | None]

_finders: list[Finder] = []


def register(finder: Finder) -> Finder:
    _finders.append(finder)
    return finder


def of(db: Db, session: Session) -> Origin | None:
    return next(filter(None, (finder(db, session) for finder in _finders)), None)


def follow(db: Db, session: Session) -> Origin | None:
    """Call it once, just before showing the session's count of outliers or its bound."""
    if found := of(db, session):
        found.show_on(session)
    return found


def verdicts(db: Db, session: Session) -> Verdicts:
    """The verdicts to show and export."""
    return found.verdicts if (found := of(db, session)) else snapshots.verdicts(db, session)
