from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, false, text
from sqlalchemy.orm import Mapped, mapped_column

from outsift.sessions.models import session_key
from outsift.storage.db import NEVER_REUSE_IDS, Base, now


class QuestionStatus(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    WITHDRAWN = "withdrawn"


class Question(Base):
    __tablename__ = "questions"
    __table_args__ = (
        CheckConstraint("answers <= votes", "at_most_votes"),
        Index(None, "session_id", "status", "id"),
        Index(None, "session_id", "split", "frozen", "id"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    session_id: Mapped[int] = session_key()
    round: Mapped[int]
    stage: Mapped[str]
    target: Mapped[int]
    options: Mapped[list[int]]
    votes: Mapped[int]
    """The places on it. In a session that stops at agreement, disagreement adds places."""
    answers: Mapped[int] = mapped_column(default=0)
    """Those that count; one that is set aside does not."""
    ticks: Mapped[list[int]]
    """For each option, how many of those answers ticked it."""
    status: Mapped[QuestionStatus] = mapped_column(default=QuestionStatus.OPEN)
    split: Mapped[bool] = mapped_column(default=False)
    """It is closed, the annotators disagreed on a box, and the admin has not settled it."""
    one_off: Mapped[bool]
    frozen: Mapped[bool] = mapped_column(default=False)
    """A finished stage rests on its answers, so it can no longer reopen or change."""
    settled: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    """The options that are the same kind, where the admin has said so in place of the majority."""
    has_prior_judges: Mapped[bool] = mapped_column(default=False, server_default=false())

    @property
    def rows(self) -> list[int]:
        return [self.target, *self.options]


def question_key() -> Mapped[int]:
    return mapped_column(ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True)


class PriorJudge(Base):
    """An annotator who has judged this question's rows before, so that another's view is worth more."""

    __tablename__ = "prior_judges"

    question_id: Mapped[int] = question_key()
    annotator_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)


class Answer(Base):
    __tablename__ = "answers"
    __table_args__ = (
        Index(None, "session_id", "annotator_id", "at"),
        Index(
            None, "session_id", "annotator_id", sqlite_where=text("counted = 0"), postgresql_where=text("NOT counted")
        ),
    )

    question_id: Mapped[int] = question_key()
    annotator_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    session_id: Mapped[int] = session_key()
    same: Mapped[list[int]]
    """The rows ticked."""
    counted: Mapped[bool] = mapped_column(default=True)
    """False while its annotator is set aside, or if its question has all its votes from earlier answers."""
    seconds: Mapped[float | None]
    at: Mapped[datetime] = mapped_column(default=now)
    earlier: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON(none_as_null=True))
    """The `same` and `at` that each change replaced, oldest first, for Undo."""


class Skip(Base):
    __tablename__ = "skips"

    question_id: Mapped[int] = question_key()
    annotator_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    session_id: Mapped[int] = session_key(index=True)
    at: Mapped[datetime | None] = mapped_column(default=now)
    """None where the time was not recorded. Undo passes such a skip over."""


class PairLabel(Base):
    """The majority on one box of a closed question, or the admin's word on it."""

    __tablename__ = "pair_labels"
    __table_args__ = (Index(None, "session_id", "target"), Index(None, "session_id", "option"))

    question_id: Mapped[int] = question_key()
    option: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    session_id: Mapped[int] = session_key()
    target: Mapped[int]
    same: Mapped[bool]
    ticks: Mapped[int]
    answers: Mapped[int]
    by_admin: Mapped[bool]
