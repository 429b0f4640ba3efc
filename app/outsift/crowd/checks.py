"""Check questions: making one from what the admin has decided, saying when one is due, and marking the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from random import Random
from statistics import fmean, pvariance

from sqlalchemy import select

from outsift.crowd.models import Turn
from outsift.sessions.models import Decision, Session, SessionKind, Subject
from outsift.storage.db import Db

QUALIFYING = 4
"""A newcomer's first questions are checks, and nobody is judged on fewer."""
ONE_IN = 8
"""After those, a check comes at a random place among each so many of the session's questions."""


@dataclass(frozen=True)
class Known:
    """Rows of one kind, on which the admin has decided."""

    rows: Sequence[int]
    belongs: bool
    group: str | None


@dataclass(frozen=True)
class Check:
    target: int
    options: list[int]
    same: list[int]
    different: list[int]


def known(db: Db, session: Session) -> list[Known]:
    decided = select(Decision.key, Decision.belongs).filter_by(session_id=session.id, subject=Subject.ROW)
    overruled = dict(db.execute(decided.order_by(Decision.key)).all())
    kinds = (
        select(SessionKind, Decision.belongs)
        .join(Decision, (Decision.session_id == SessionKind.session_id) & (Decision.key == SessionKind.id))
        .where(SessionKind.session_id == session.id, Decision.subject == Subject.KIND, ~SessionKind.pending)
    )
    found = [
        Known([row for row in kind.examples if overruled.get(row, belongs) == belongs], belongs, kind.group)
        for kind, belongs in db.execute(kinds.order_by(SessionKind.id))
    ]
    if session.group_column is None:  # otherwise a row's verdict holds only within its group, which is not at hand
        shown = {row for kind in found for row in kind.rows}
        found += [Known([row], belongs, None) for row, belongs in overruled.items() if row not in shown]
    return found


def make(kinds: Sequence[Known], size: int, chance: Random) -> Check | None:
    """A kind's examples are alike, and what belongs differs from what does not.

    Two kinds that both belong, or both do not, may be one kind in two parts. So such rows are shown, but not marked.
    """
    sources = [kind for kind in kinds if len(kind.rows) > 1]
    if not sources:
        return None
    source = chance.choice(sources)
    target, *alike = chance.sample(source.rows, len(source.rows))
    same = alike[: chance.randint(1, max(1, size - 1))]
    others = [kind for kind in kinds if kind is not source and kind.group == source.group]
    opposite = {row for kind in others if kind.belongs != source.belongs for row in kind.rows} - set(source.rows)
    unsure = {row for kind in others for row in kind.rows} - opposite - set(source.rows)
    different = chance.sample(sorted(opposite), min(len(opposite), size - len(same)))
    options = same + different + chance.sample(sorted(unsure), min(len(unsure), size - len(same) - len(different)))
    return Check(target, chance.sample(options, len(options)), same, different)


def is_due(turns: Sequence[Turn], seed: str) -> bool:
    """A skipped check is still owed."""
    answered = [turn for turn in turns if turn.same is not None]
    checks = sum(turn.is_check for turn in answered)
    stretch, place = divmod(len(answered) - checks, ONE_IN)
    return checks < QUALIFYING + stretch + (place > Random(f"{seed} {stretch}").randrange(ONE_IN))


def marked(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.is_check and turn.same is not None]


def accuracy(turns: Sequence[Turn]) -> float | None:
    """Balanced accuracy, so that ticking nothing, everything or at random all come to about a half."""
    return fmean(map(fmean, sides)) if (sides := _right(turns)) else None


def fails(turns: Sequence[Turn], pass_mark: int) -> bool:
    """A few checks say little and a worker's pay is at stake, so they get the benefit of one standard error."""
    if len(marked(turns)) < QUALIFYING:
        return False
    sides = _right(turns)
    error = sqrt(sum(pvariance(side) / len(side) for side in sides)) / len(sides)
    return round(100 * (fmean(map(fmean, sides)) + error)) < pass_mark


def _right(turns: Sequence[Turn]) -> list[list[bool]]:
    """Whether each known match was ticked and, if there were any, whether each known non-match was left blank."""
    ticked = [row in (turn.same or ()) for turn in marked(turns) for row in turn.known_same]
    left = [row not in (turn.same or ()) for turn in marked(turns) for row in turn.known_different]
    return [side for side in (ticked, left) if side]
