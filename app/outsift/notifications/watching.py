"""Finding what is worth a message, by setting the state of each session and scan against what was last announced.

A session comes to need someone in many ways: by a step, a skip, a deactivation, a link that expires. Looking at its
state catches them all, and costs an answer nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import load_only

from outsift.notifications import service
from outsift.notifications.models import Announcement, Event, Webhook
from outsift.scans.models import Scan
from outsift.scans.models import Status as ScanStatus
from outsift.scans.verifying import origin_of
from outsift.sessions.models import Session, Status
from outsift.sessions.questions import queue
from outsift.storage.db import Db, now, reading, writing
from outsift.web.filters import plural

QUIET_MINUTES = 30
"""Rounds can follow each other within seconds, so a further round is announced at most this often."""

Messages = dict[Event, tuple[str, str]]
"""The events that hold, each with its text and the path of its page."""


@dataclass(frozen=True)
class Change:
    about: Session | Scan
    announcement: Announcement
    news: Messages


def announce() -> None:
    with reading() as db:
        if not service.webhooks(db) or not any(_changes(db)):
            return
    with writing() as db:
        # With several workers, the one that waited here then finds nothing new.
        if db.scalars(select(Webhook.id).order_by(Webhook.id).with_for_update(key_share=True)).all():
            for change in list(_changes(db)):
                db.merge(change.announcement)
                for event, (text, path) in change.news.items():
                    service.tell(db, event, change.about, text, path)


def add_webhook(db: Db, new: service.NewWebhook, base_url: str) -> Webhook:
    """What happened before the first webhook is no news."""
    if not service.webhooks(db):
        for change in list(_changes(db)):
            db.merge(change.announcement)
    return service.add(db, new, base_url)


def _changes(db: Db) -> Iterator[Change]:
    announced = {found.subject: found for found in db.scalars(select(Announcement))}

    def compared(about: Session | Scan, holding: Messages, undecided: set[Event], round: int = 0) -> Iterator[Change]:
        """Of the `undecided` events it cannot be said just now whether they hold, so they stay as they were."""
        subject = f"{about.__tablename__} {about.id}"
        before = announced.get(subject) or Announcement(events=[], round=0, at=now())
        known = set(before.events)
        if round > before.round and now() - before.at > timedelta(minutes=QUIET_MINUTES):
            known.discard(Event.QUESTIONS_WAITING)
        news = {event: message for event, message in holding.items() if event not in known}
        events = sorted(holding.keys() | undecided.intersection(before.events))
        if news or events != before.events:
            round, at = (round, now()) if Event.QUESTIONS_WAITING in news else (before.round, before.at)
            yield Change(about, Announcement(subject=subject, events=events, round=round, at=at), news)

    sessions = db.scalars(select(Session).where(~Session.sample)).all()
    for session, status in zip(sessions, queue.statuses(db, sessions), strict=True):
        undecided = {
            Status.COMPUTING: {Event.QUESTIONS_WAITING, Event.FINISHED},
            Status.PAUSED: {Event.ADMIN_NEEDED, Event.FINISHED},
        }.get(status, set())
        if status is Status.COMPUTING and session.pending_kinds:
            undecided.add(Event.ADMIN_NEEDED)
        told = announced.get(f"{session.__tablename__} {session.id}")
        just_finished = status is Status.DONE and not (told and Event.FINISHED in told.events)
        if just_finished and (origin := origin_of(db, session)):
            origin.show_on(session)
        yield from compared(session, _of_session(session, status), undecided, session.round)
    for scan in db.scalars(select(Scan).options(load_only(Scan.name, Scan.status))).all():
        yield from compared(scan, _of_scan(scan), set())


def _of_session(session: Session, status: Status) -> Messages:
    """An error's own words stay out, as they may quote a cell."""
    page, holding = f"/sessions/{session.id}", Messages()
    if status is Status.DONE:
        holding[Event.FINISHED] = f"Finished, with {plural(session.outliers, 'outlier')}.", f"{page}/results"
    elif status is Status.FAILED:
        holding[Event.FAILED] = "A step failed. Its page has the cause, and Retry.", page
    elif status is Status.ASKING:
        waiting = plural(session.open_questions, "question is", "questions are")
        holding[Event.QUESTIONS_WAITING] = f"{waiting} waiting for annotators.", f"{page}/work"
    if session.pending_kinds and status in (Status.ASKING, Status.REVIEWING):
        pending = plural(session.pending_kinds, "kind awaits", "kinds await")
        holding[Event.ADMIN_NEEDED] = f"{pending} the admin’s decision.", f"{page}/kinds"
    elif status is Status.REVIEWING and session.settings.alone:
        holding[Event.ADMIN_NEEDED] = "Rows await the admin’s mark.", f"{page}/marking"
    elif status is Status.REVIEWING:
        holding[Event.ADMIN_NEEDED] = "No annotator is left for its open questions, so the admin is needed.", page
    return holding


def _of_scan(scan: Scan) -> Messages:
    page = f"/scans/{scan.id}"
    if scan.status is ScanStatus.FAILED:
        return {Event.FAILED: ("The scan failed. Its page has the cause, and Retry.", page)}
    return {Event.FINISHED: ("The scan has finished.", page)} if scan.status is ScanStatus.DONE else {}
