"""The admin's decisions on documents."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlalchemy import delete, insert

from outsift.accounts.models import User
from outsift.base.errors import Refused
from outsift.core.names import name_key
from outsift.core.scan.result import DocumentType
from outsift.scans import lists
from outsift.scans.forms import NewDecision, View
from outsift.scans.holding import Held
from outsift.scans.models import Decision, Review, Scan
from outsift.scans.said import Decided
from outsift.scans.standing import Standing, standing
from outsift.storage.db import Db, find
from outsift.storage.db import now as clock


def decide(
    db: Db, admin: User, scan_id: int, row: int, new: NewDecision, view: View | None = None, to: int | None = None
) -> None:
    """Replaces any earlier decision on the document. `to` is the folder that a page's Accept button named."""
    with _changing(db, scan_id, [row], view) as now:
        own = now.name_of(now.overview.folder[row])
        match new.decision:
            case Decision.ACCEPTED:
                word = _accepted(now, row, DocumentType[new.type] if new.type else None, to)
            case Decision.REJECTED:
                word = Decided(new.decision, DocumentType.NONE, own)
            case Decision.REDIRECTED:
                word = _redirected(now, new.folder)
                if word.folder == own:
                    raise Refused(f"It is in “{own}” already. To keep it there, reject the finding.")
        _record(db, admin, scan_id, {row: word})


def undo(db: Db, scan_id: int, row: int, view: View | None = None) -> None:
    with _changing(db, scan_id, [row], view):
        _forget(db, scan_id, [row])


def move_topic(db: Db, admin: User, scan_id: int, topic: int, folder: str) -> None:
    """Redirects those of its documents that are still without a place. One that is in that folder already stays."""
    scan = find(db, Scan, scan_id, lock=True)
    rows = unplaced(standing(db, scan), topic)
    with _changing(db, scan_id, rows) as now:
        word = _redirected(now, folder)
        stays = Decided(Decision.REJECTED, DocumentType.NONE, word.folder)
        words = {row: stays if now.name_of(now.overview.folder[row]) == word.folder else word for row in rows}
        if not words:
            raise Refused("Every document of this topic has a place already.")
        _record(db, admin, scan_id, words)


def undo_topic(db: Db, scan_id: int, topic: int) -> None:
    """Takes back every decision on its documents."""
    with _changing(db, scan_id, []) as now:
        _forget(db, scan_id, now.overview.topic(topic).documents)


def unplaced(now: Standing, topic: int) -> list[int]:
    """The topic's documents that stand as Type O, with no folder named for them."""
    waiting = now.stands(DocumentType.O) & ~now.moved
    return [row for row in now.overview.topic(topic).documents if waiting[row]]


@contextmanager
def _changing(db: Db, scan_id: int, rows: Sequence[int], view: View | None = None) -> Iterator[Standing]:
    """Gives the scan as it stands. Afterwards, holds what the admin has seen, and counts the findings again."""
    scan = find(db, Scan, scan_id, lock=True)
    before = standing(db, scan)
    before.overview.check_row(max(rows, default=0))
    yield before
    scan.held = _held(before, rows, view).packed()
    scan.decided_at, scan.frozen_at_answers = clock(), None
    scan.type_m, scan.type_o = standing(db, scan).counts()


def _held(now: Standing, rows: Sequence[int], view: View | None) -> Held:
    """Everything down to the end of the admin's page, or else of the page that has the findings decided."""
    held = now.held
    for name, type in lists.TYPES.items():
        if view and view.list is name:
            order = lists.ranked(now, view.model_copy(update={"after": None}))
            shown = np.array([row for row in view.rows if row < len(now.type)], np.intp)
            # The earlier pages of a search are not known without searching again.
            passed = order[:0] if view.search else _down_to(order, shown)
            held = held.extended(type, np.r_[passed[~np.isin(passed, shown)], shown], now.type)
        elif (findings := [row for row in rows if now.type[row] == type]) and not view:
            order = lists.ranked(now, View(list=name))
            pages = math.ceil(len(_down_to(order, findings)) / lists.PAGE_SIZE)
            held = held.extended(type, order[: pages * lists.PAGE_SIZE], now.type)
    return held


def _down_to(order: lists.Rows, rows: Sequence[int] | lists.Rows) -> lists.Rows:
    return order[: np.flatnonzero(np.isin(order, rows)).max(initial=-1) + 1]


def _record(db: Db, admin: User, scan_id: int, words: dict[int, Decided]) -> None:
    _forget(db, scan_id, list(words))
    shared = {"scan_id": scan_id, "admin_id": admin.id, "at": clock()}
    db.execute(insert(Review), [shared | word._asdict() | {"row": row} for row, word in words.items()])


def _forget(db: Db, scan_id: int, rows: Sequence[int]) -> None:
    db.execute(delete(Review).filter_by(scan_id=scan_id).where(Review.row.in_(rows)))


def _accepted(now: Standing, row: int, type: DocumentType | None, to: int | None) -> Decided:
    """What annotators found wrong with the document, or else what the scan did."""
    verdict = now.verdicts.get(row)
    type = type or (verdict.type if verdict else None) or DocumentType(now.type[row])
    if type is DocumentType.O:
        return Decided(Decision.ACCEPTED, type.value, None)
    if type is not DocumentType.M:
        raise Refused("The scan did not flag this document, so say which type to accept: M or O.")
    if to is not None:
        folder = now.name_of(to) if to < len(now.overview.folder_names) and to != now.overview.folder[row] else None
    else:
        folder = verdict.folder if verdict and verdict.type is type else now.name_of(now.overview.suggested[row])
    if folder is None:
        raise Refused("The scan suggests no other folder for this document. Redirect it to one.")
    return Decided(Decision.ACCEPTED, type.value, folder)


def _redirected(now: Standing, name: str) -> Decided:
    """A slip of case must not found a new folder."""
    if not name.strip():
        raise Refused("Name the folder that the document belongs in.")
    folder = next((known for known in now.folder_names if name_key(known) == name_key(name)), name.strip())
    type = DocumentType.M if folder in now.overview.folder_names else DocumentType.O
    return Decided(Decision.REDIRECTED, type.value, folder)
