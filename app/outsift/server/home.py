from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from outsift.accounts.access import SignedIn
from outsift.base.fields import Page
from outsift.crowd import service as crowd
from outsift.datasets.models import Dataset
from outsift.scans.models import Scan
from outsift.scans.standing import counts
from outsift.sessions import origin
from outsift.sessions.models import Session, Status
from outsift.sessions.questions import queue
from outsift.storage.db import reading, total
from outsift.web.templating import render

router = APIRouter()

PAGE_SIZE = 10


@router.get("/")
def home(request: Request, user: SignedIn, sessions_page: Page = 1, scans_page: Page = 1) -> Response:
    with reading() as db:
        assignments = sorted(queue.assignments(db, user), key=_urgency)
        if not user.is_admin:
            return render(request, "home/annotator.html", assignments=assignments, counted_up_to=queue.COUNTED_UP_TO)
        sessions = select(Session).order_by(Session.id.desc())
        listed = db.scalars(sessions.offset((sessions_page - 1) * PAGE_SIZE).limit(PAGE_SIZE)).all()
        scans = select(Scan).order_by(Scan.id.desc())
        listed_scans = db.scalars(scans.offset((scans_page - 1) * PAGE_SIZE).limit(PAGE_SIZE)).all()
        for session in listed:
            origin.follow(db, session)
        return render(
            request,
            "home/admin.html",
            assignments=[found for found in assignments if found.free],
            counted_up_to=queue.COUNTED_UP_TO,
            sessions=list(zip(listed, queue.statuses(db, listed), strict=True)),
            scans=[(scan, *counts(db, scan)) for scan in listed_scans],
            failed_workers=crowd.set_aside_counts(db, [session.id for session in listed]),
            session_count=total(db, sessions),
            scan_count=total(db, scans),
            unused=db.scalars(select(Dataset).filter_by(in_use=False).order_by(Dataset.id.desc()).limit(3)).all(),
            sessions_page=sessions_page,
            scans_page=scans_page,
            page_size=PAGE_SIZE,
        )


def _urgency(assignment: queue.Assignment) -> tuple[bool, bool]:
    return not assignment.free, assignment.session.status is Status.DONE
