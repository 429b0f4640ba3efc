"""A crowd worker's desk: it mixes checks into their questions, and ends with their share."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from random import Random

from sqlalchemy import select

from outsift.base.errors import Conflict, NotFound
from outsift.base.settings import settings
from outsift.crowd import checks
from outsift.crowd.models import CrowdLink, CrowdWorker, Turn
from outsift.notifications import service as notifications
from outsift.notifications.models import Event
from outsift.sessions.models import Member, Session, Status
from outsift.sessions.questions import queue, review, service
from outsift.sessions.questions.desk import Desk, Ending
from outsift.storage.db import Db, find, get, now

LONGEST_WAIT_MINUTES = 5
"""Workers are paid for their time, so one who has had no question for this long has finished."""


class CrowdDesk(Desk):
    revisable = False

    def take(self, db: Db) -> service.Handed | None:
        session = find(db, Session, self.session_id, lock=True)
        if self.ending(db):
            return None
        member, (worker, link) = service.membership(db, self.user, session.id), self._terms(db)
        turns = self._turns(db)
        has_done = sum(turn.same is not None for turn in turns) >= link.share or session.status is Status.DONE
        turn = None if has_done or session.paused else self._next_turn(db, session, member, turns)
        worker.idle_since = None if turn else worker.idle_since or now()
        if has_done or (worker.idle_since and now() - worker.idle_since > timedelta(minutes=LONGEST_WAIT_MINUTES)):
            worker.finished_at, member.removed, member.held_until = now(), True, None
        return service.Handed(session, turn.id, turn.target, turn.options) if turn else None

    def _next_turn(self, db: Db, session: Session, member: Member, turns: list[Turn]) -> Turn | None:
        worker, link = self._terms(db)
        last = turns[-1] if turns and turns[-1].seconds is None else None
        if last and last.is_check:
            return last
        seed = worker.joined_at.isoformat()
        is_due = not last and link.pass_mark and session.open_questions and checks.is_due(turns, seed)
        chance = Random(f"{seed} turn {len(turns)}")
        if is_due and (check := checks.make(checks.known(db, session), session.settings.k, chance)):
            member.held_since = now()
            turn = Turn(
                target=check.target, options=check.options, known_same=check.same, known_different=check.different
            )
        elif (handed := service.next_question(db, self.user, session.id)) is None:
            return None
        elif last and last.question_id == handed.id:
            return last
        else:
            turn = Turn(question_id=handed.id, target=handed.target, options=handed.options)
        turn.session_id, turn.user_id = session.id, self.user.id
        db.add(turn)
        db.flush()
        return turn

    def answer(self, db: Db, question_id: int, same: Collection[int]) -> None:
        if turn := self._close_turn(db, question_id):
            turn.same = service.checked_ticks(self.seen(db, question_id), same)
            if turn.question_id is None:
                self._judge(db)
            else:
                with suppress(Conflict):  # others have finished the question, but the work was done, and is paid
                    service.answer(db, self.user, turn.question_id, turn.same)

    def skip(self, db: Db, question_id: int) -> None:
        if (turn := self._close_turn(db, question_id)) and turn.question_id is not None:
            service.skip(db, self.user, turn.question_id)

    def _close_turn(self, db: Db, turn_id: int) -> Turn | None:
        """Nothing if it is closed already: a worker's first word is final, so a request is safe to send again."""
        find(db, Session, self.session_id, lock=True)
        turn = self._turn(db, turn_id)
        if turn.seconds is not None:
            return None
        turn.seconds = min((now() - turn.handed_at).total_seconds(), settings().hold_seconds)
        return turn

    def _judge(self, db: Db) -> None:
        worker, link = self._terms(db)
        if not worker.failed_at and checks.fails(self._turns(db), link.pass_mark):
            session = find(db, Session, self.session_id)
            worker.failed_at = now()
            review.set_aside(db, session, service.membership(db, self.user, session.id), True)
            text = f"{self.user.name} failed the check questions, and was set aside."
            notifications.tell(db, Event.WORKER_FAILED, session, text, f"/sessions/{session.id}/crowd")

    def seen(self, db: Db, question_id: int) -> service.Handed:
        session = find(db, Session, self.session_id)
        turn = self._turn(db, question_id)
        return service.Handed(session, turn.id, turn.target, turn.options)

    def tally(self, db: Db) -> str:
        return f"Question {sum(turn.same is not None for turn in self._turns(db)) + 1} of {self._terms(db)[1].share}"

    def why_idle(self, db: Db, session: Session) -> queue.Idle | Ending:
        return self.ending(db) or super().why_idle(db, session)

    def ending(self, db: Db) -> Ending | None:
        member = get(db, Member, self.session_id, self.user.id)
        if member is None or member.takes_part:
            return super().ending(db)
        worker, link = self._terms(db)
        if worker.finished_at:
            text = "Your part is finished. Give this code where you found the link."
            return Ending("All done. Thank you!", text, link.completion_code, link.completion_url or "")
        if worker.failed_at and member.set_aside:
            text = "Too many of your answers to check questions were wrong, so there is no completion code."
            return Ending("There are no more questions for you", text)
        return super().ending(db)

    def _terms(self, db: Db) -> tuple[CrowdWorker, CrowdLink]:
        worker, link = get(db, CrowdWorker, self.user.id), get(db, CrowdLink, self.session_id)
        assert worker and link
        return worker, link

    def _turns(self, db: Db) -> list[Turn]:
        return list(
            db.scalars(select(Turn).filter_by(session_id=self.session_id, user_id=self.user.id).order_by(Turn.id))
        )

    def _turn(self, db: Db, turn_id: int) -> Turn:
        service.membership(db, self.user, self.session_id)
        turn = get(db, Turn, turn_id)
        if turn is None or turn.user_id != self.user.id:
            raise NotFound(f"You were not asked question {turn_id}.")
        return turn
