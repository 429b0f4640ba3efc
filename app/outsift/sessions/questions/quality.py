"""How each annotator works: how much, how fast, and how close to the others."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from statistics import median

import numpy as np
import orjson
from sqlalchemy import Text, cast, func, select
from sqlalchemy.orm import aliased

from outsift.core.voting import krippendorff_alpha
from outsift.sessions.models import Member
from outsift.sessions.questions.models import Answer, Question
from outsift.storage.db import Db, UtcDateTime

LATEST_ANSWERS = 3000
"""Time, agreement and care are judged on about this many of the latest answers, shared equally among the team."""
FEWEST_CLEAR_BOXES = 20
CARELESS_MISS_RATE = 0.35
CARELESS_MARGIN = 0.2


@dataclass
class Record:
    """One annotator's work in one session."""

    answers: int = 0
    uncounted: int = 0
    times: list[float] = field(default_factory=list)
    agreements: int = 0
    comparisons: int = 0
    clear: Counter[bool] = field(default_factory=Counter)
    """Boxes on which two or more others all agreed, by whether they ticked."""
    missed: Counter[bool] = field(default_factory=Counter)
    """Those of the clear boxes on which this annotator went the other way."""
    carelessness: str | None = None

    @property
    def median_seconds(self) -> float | None:
        return median(self.times) if self.times else None

    @property
    def agreement(self) -> float | None:
        """The chance that another annotator treats a box as this one does."""
        return self.agreements / self.comparisons if self.comparisons else None

    def miss_rate(self, ticked: bool) -> float | None:
        return self.missed[ticked] / self.clear[ticked] if self.clear[ticked] >= FEWEST_CLEAR_BOXES else None

    def compare(self, ticked: bool, others_ticking: int, others: int) -> None:
        self.agreements += others_ticking if ticked else others - others_ticking
        self.comparisons += others
        if others >= 2 and others_ticking in (0, others):
            self.clear[bool(others_ticking)] += 1
            self.missed[bool(others_ticking)] += ticked != bool(others_ticking)


def records(db: Db, session_id: int) -> dict[int, Record]:
    """By annotator id, for everyone who is or was on the team."""
    given = select(func.count()).where(Answer.session_id == session_id, Answer.annotator_id == Member.user_id)
    counts = select(Member.user_id, given.scalar_subquery(), given.where(~Answer.counted).scalar_subquery())
    team = {
        user_id: Record(answers, uncounted)
        for user_id, answers, uncounted in db.execute(counts.filter_by(session_id=session_id))
    }

    earlier = aliased(Answer)
    theirs = select(earlier.at).where(earlier.session_id == session_id, earlier.annotator_id == Member.user_id)
    oldest = theirs.order_by(earlier.at.desc()).offset(max(100, LATEST_ANSWERS // max(len(team), 1))).limit(1)
    since = func.coalesce(oldest.scalar_subquery(), datetime.fromtimestamp(0, UTC), type_=UtcDateTime)
    cutoffs = (
        select(Member.user_id, since.label("since")).filter_by(session_id=session_id).cte().prefix_with("MATERIALIZED")
    )
    latest = (
        select(
            Answer.annotator_id,
            Answer.same,
            Answer.counted,
            Answer.seconds,
            Question.options,
            Question.ticks,
            Question.answers,
        )
        .join_from(cutoffs, Answer, (Answer.annotator_id == cutoffs.c.user_id) & (Answer.at > cutoffs.c.since))
        .join(Question)
        .where(Answer.session_id == session_id)
    )
    for user_id, same, counted, seconds, options, ticks, answers in db.execute(latest):
        record = team[user_id]
        if seconds is not None:
            record.times.append(seconds)
        for option, ticking in zip(options, ticks, strict=True):
            ticked = option in same
            record.compare(ticked, ticking - (ticked and counted), answers - counted)
    for record in team.values():
        record.carelessness = _carelessness(record, [other for other in team.values() if other is not record])
    return team


def _carelessness(record: Record, others: list[Record]) -> str | None:
    """Ticks and blanks are judged apart: where ticks are rare, someone who never ticks agrees on most boxes."""
    for ticked, wording in ((True, "Left {:.0%} of the boxes blank that"), (False, "Ticked {:.0%} of the boxes that")):
        usual = [rate for other in others if (rate := other.miss_rate(ticked)) is not None]
        rate = record.miss_rate(ticked)
        if rate is not None and rate >= max(CARELESS_MISS_RATE, median(usual or [0]) + CARELESS_MARGIN):
            return f"{wording.format(rate)} the others all {'ticked' if ticked else 'left blank'}."
    return None


def alpha(db: Db, session_id: int) -> float | None:
    """Krippendorff's alpha over every answer that counts."""
    pattern = cast(Question.ticks, Text)
    query = select(pattern, Question.answers, func.count()).where(
        Question.session_id == session_id, Question.answers > 1
    )
    boxes: Counter[tuple[int, int]] = Counter()
    for ticks, answers, questions in db.execute(query.group_by(pattern, Question.answers)):
        for ticking in orjson.loads(ticks):
            boxes[ticking, answers] += questions
    return krippendorff_alpha(*np.repeat(list(boxes), list(boxes.values()), axis=0).T) if boxes else None
