"""A row's neighbours, by the vectors that the method compares rows with. A job stores them, and pages read them."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select

from outsift.base.errors import Conflict
from outsift.sessions.models import Session
from outsift.sessions.workbench import index
from outsift.sessions.workbench.models import VectorChunk
from outsift.storage.db import Db, get, reading, writing

_CHUNK_ROWS = 16_384


class NotStored(Conflict):
    pass


def are_stored(db: Db, session_id: int, rows: int) -> bool:
    return db.scalar(select(func.sum(VectorChunk.rows)).filter_by(session_id=session_id)) == rows


def store(session_id: int, vectors: NDArray[np.float32]) -> None:
    """In short transactions. Doing it twice, or after being killed halfway, does no harm."""
    with reading() as db:
        if are_stored(db, session_id, len(vectors)):
            return
    scale = 127 / (max(float(vectors.max()), -float(vectors.min())) or 1)
    for start in range(0, len(vectors), _CHUNK_ROWS):
        chunk = np.round(vectors[start : start + _CHUNK_ROWS] * scale).astype(np.int8)
        with writing() as db:
            if get(db, Session, session_id, lock=True):
                db.merge(VectorChunk(session_id=session_id, start=start, rows=len(chunk), content=chunk.tobytes()))


def distances(db: Db, session: Session, rows: int, row: int) -> NDArray[np.float32]:
    """From this row to every row, squared."""

    def load() -> list[NDArray[np.int8]]:
        if not are_stored(db, session.id, rows):
            raise NotStored("Outsift is working out which rows are alike. Try again in a moment.")
        chunks = select(VectorChunk.rows, VectorChunk.content).filter_by(session_id=session.id)
        found = db.execute(chunks.order_by(VectorChunk.start))
        return [np.frombuffer(content, np.int8).reshape(size, -1) for size, content in found]

    chunks = index.of(session).part("vectors", load)
    own = chunks[row // _CHUNK_ROWS][row % _CHUNK_ROWS].astype(np.float32)
    return np.concatenate([np.einsum("ij,ij->i", gaps, gaps) for chunk in chunks for gaps in [chunk - own]])
