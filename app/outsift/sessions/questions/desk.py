"""What the annotator's page needs of one person in one session. A crowd worker gets a desk of another kind."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select

from outsift.accounts.models import User
from outsift.base.errors import Conflict, NotFound
from outsift.sessions.models import Member, Session
from outsift.sessions.questions import history, queue, service
from outsift.sessions.questions.models import Answer, Question
from outsift.storage.db import Db, find, get


class Undoable(NamedTuple):
    question_id: int
    changes: int = 0


class Ending(NamedTuple):
    """Why there will be no more questions for this person."""

    title: str
    text: str
    code: str = ""
    onward: str = ""
    """An address to send them on to."""


DELETED = Ending("This session has been deleted", "Its questions and answers are gone, and it needs no more.")


@dataclass(frozen=True)
class Desk:
    user: User
    session_id: int
    path: str

    revisable = True
    """Answers and skips can be taken back."""

    def take(self, db: Db) -> service.Handed | None:
        return service.next_question(db, self.user, self.session_id)

    def answer(self, db: Db, question_id: int, same: Collection[int]) -> Undoable | None:
        """Returns what Undo now takes back, where that is plain without looking it up."""
        return Undoable(question_id) if service.answer(db, self.user, question_id, same) else None

    def skip(self, db: Db, question_id: int) -> Undoable | None:
        try:
            service.skip(db, self.user, question_id)
        except Conflict:  # their answer arrived but its reply did not, and they have since chosen to skip
            service.undo(db, self.user, question_id)
            service.skip(db, self.user, question_id)
        return Undoable(question_id)

    def undoable(self, db: Db, session: Session) -> Undoable | None:
        last = history.latest(db, self.user, session, 1)
        return next((Undoable(done.handed.id, done.changes) for done in last if done.reversible), None)

    def seen(self, db: Db, question_id: int) -> service.Handed:
        service.membership(db, self.user, self.session_id)
        question = find(db, Question, question_id)
        if question.session_id != self.session_id:
            raise NotFound(f"This session has no question {question_id}.")
        return service.hand(find(db, Session, self.session_id), question, self.user)

    def tally(self, db: Db) -> str:
        mine = select(func.count()).select_from(Answer).filter_by(session_id=self.session_id, annotator_id=self.user.id)
        waiting = queue.waiting(db, self.user, self.session_id)
        return f"{db.scalar(mine):,} answered · {waiting:,}{'+' if waiting >= queue.COUNTED_UP_TO else ''} waiting"

    def why_idle(self, db: Db, session: Session) -> queue.Idle | Ending:
        return queue.why_idle(queue.status(db, session))

    def ending(self, db: Db) -> Ending | None:
        member = get(db, Member, self.session_id, self.user.id)
        if member is None:
            return None if get(db, Session, self.session_id) else DELETED
        if member.takes_part:
            return None
        return Ending("You are no longer on this session", "The admin has taken you off it. Thank you for your work.")
