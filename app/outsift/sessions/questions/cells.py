"""The cells of a question's rows. Its annotators take it at about the same time, so the latest are kept."""

from outsift.datasets import service as datasets
from outsift.sessions.questions.service import Handed
from outsift.storage.db import Db

_MOST_QUESTIONS = 200
_MOST_CELLS = 1000
_MOST_CHARACTERS = 50_000

_kept: dict[object, dict[int, list[str]]] = {}


def cells_of(db: Db, handed: Handed) -> list[list[str]]:
    """The target's, then each option's. Do not change them."""
    session, rows = handed.session, [handed.target, *handed.options]
    key = session.id, session.created_at, frozenset(rows)  # a dataset's rows cannot change while it has a session
    if (found := _kept.get(key)) is None:
        found = datasets.rows_at(db, session.dataset_id, rows)
        cells = [cell for row in found.values() for cell in row]
        if len(_kept) >= _MOST_QUESTIONS:
            _kept.clear()
        if len(cells) <= _MOST_CELLS and sum(map(len, cells)) <= _MOST_CHARACTERS:
            _kept[key] = found
    return [found[row] for row in rows]
