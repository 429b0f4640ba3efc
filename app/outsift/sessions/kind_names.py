"""What each kind is called, and what sets it apart."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from sqlalchemy import select

from outsift.core.explain.kinds import Describer, Description, Trait
from outsift.core.step import Kind, Verdicts
from outsift.datasets import service as datasets
from outsift.sessions import kinds, snapshots
from outsift.sessions.models import Session, SessionKind
from outsift.sessions.workbench.fields import compared_fields
from outsift.sessions.workbench.models import KindName
from outsift.storage.db import Db, find

TABLE_SAMPLE = 600
MEMBERS_OF_A_KIND = 80
MEMBERS_IN_ALL = 4000
DRIFT = 1.5
"""A kind is described anew once it has grown or shrunk by this factor, so that its name holds still until then."""

Suggestions = Mapping[int, tuple[Description, int]]
"""By kind, a description and how many rows the kind had."""

_never_stored: dict[object, Suggestions] = {}


@dataclass(frozen=True)
class Named:
    name: str
    """The admin's, or else the suggested one."""
    suggested_name: str
    traits: list[Trait]


def names(db: Db, session_id: int) -> dict[int, str]:
    return {id: named.name for id, named in described(db, find(db, Session, session_id)).items()}


def rename(db: Db, session: Session, kind_id: int, name: str | None) -> None:
    """None goes back to the suggested name. The kind need not have been listed yet. The caller holds the lock."""
    db.merge(KindName(session_id=session.id, kind_id=kind_id, given=name))


def described(db: Db, session: Session) -> dict[int, Named]:
    """The session's kinds, the largest first."""
    columns = (SessionKind.id, SessionKind.examples, KindName.given, KindName.suggested, KindName.traits)
    its_name = (KindName.session_id == SessionKind.session_id) & (KindName.kind_id == SessionKind.id)
    listed = db.execute(kinds.of_session(session.id).with_only_columns(*columns).outerjoin(KindName, its_name)).all()
    # A session that has taken no step since release 0.1 has no descriptions stored.
    key = session.id, session.created_at, session.version
    lacking = {kind.id: kind.examples for kind in listed if kind.suggested is None}
    if not lacking.keys() <= (late := _never_stored.get(key, {})).keys():
        _never_stored.clear()
        late = _never_stored[key] = _describe(db, session, snapshots.verdicts(db, session), lacking)
    found, taken = {}, set()
    for id, _, given, suggested, traits in sorted(listed, key=lambda kind: kind.id):
        description = late[id][0] if suggested is None else Description(suggested, [Trait(**trait) for trait in traits])
        suggested = description.name or f"Kind {id}"
        if suggested in taken:
            suggested = f"{suggested} (kind {id})"
        taken.add(suggested)
        found[id] = Named(given or suggested, suggested, description.traits)
    return {kind.id: found[kind.id] for kind in listed}


def suggest(db: Db, session: Session, verdicts: Verdicts, listed: Sequence[Kind]) -> Suggestions:
    """For the kinds of a step's outcome that are new, or have changed much."""
    stored = select(KindName.kind_id, KindName.members).filter_by(session_id=session.id)
    before = dict(db.execute(stored.where(KindName.suggested.is_not(None))).all())
    sizes = _sizes(verdicts, max((kind.id for kind in listed), default=0))
    due = {
        int(kind.id): kind.examples
        for kind in listed
        if kind.id not in before or not before[kind.id] / DRIFT <= sizes[kind.id] <= before[kind.id] * DRIFT
    }
    return _describe(db, session, verdicts, due) if due else {}


def store(db: Db, session: Session, verdicts: Verdicts, listed: Sequence[Kind], suggestions: Suggestions) -> None:
    """Call it before the kinds are replaced: one that comes back under a new number keeps the admin's name."""
    if not suggestions:
        return
    stored = {name.kind_id: name for name in db.scalars(select(KindName).filter_by(session_id=session.id))}
    staying = {kind.id for kind in listed}
    inherited = {
        verdicts.kind.item(kind.examples[0]): stored[kind.id].given
        for kind in reversed(kinds.listed(db, session.id))
        if kind.id not in staying and kind.id in stored and stored[kind.id].given
    }
    for id, (description, members) in suggestions.items():
        name = stored.get(id) or KindName(session_id=session.id, kind_id=id, given=inherited.get(id))
        name.suggested, name.traits, name.members = description.name, list(map(asdict, description.traits)), members
        db.add(name)


def _sizes(verdicts: Verdicts, highest: int) -> list[int]:
    return np.bincount(verdicts.kind + 1, minlength=highest + 2)[1:].tolist()


def _describe(db: Db, session: Session, verdicts: Verdicts, examples: Mapping[int, Sequence[int]]) -> Suggestions:
    shuffled = np.random.default_rng(0).permutation(len(verdicts.kind))
    sample, their_kinds = shuffled[:TABLE_SAMPLE], verdicts.kind[shuffled]
    most = int(np.clip(MEMBERS_IN_ALL // len(examples), 10, MEMBERS_OF_A_KIND))
    members = {id: list({*rows, *shuffled[their_kinds == id][:most].tolist()}) for id, rows in examples.items()}
    cells = datasets.rows_at(db, session.dataset_id, [*sample, *(row for rows in members.values() for row in rows)])
    describer = Describer(compared_fields(session), [cells[row] for row in sample.tolist()])
    sizes = _sizes(verdicts, max(examples))
    return {
        id: (describer.describe([cells[row] for row in rows], verdicts.kind[sample] == id), sizes[id])
        for id, rows in members.items()
    }
